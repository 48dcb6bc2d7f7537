"""Half precision on CUDA. Each pass is one graph, with its uploads and downloads inside it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from srrt_core.runtime import Array, Network, Pass, Program, in_parts
from srrt_core.runtime.convolutions import as_products

Result = TypeVar("Result")

_WARM_UP_RUNS = 2  # cuDNN and cuBLAS choose kernels and allocate, which a capture may not do
_BATCHES = (1, 2, 4, 8)
# Not cuDNN's, which is planned for each shape.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def record(
    work: Callable[[], Result], stream: torch.cuda.Stream
) -> tuple[torch.cuda.CUDAGraph, Result]:
    """A graph of `work`, and the tensors that each replay fills. `work` is also run for real."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.device(stream.device), sdpa_kernel(_ATTENTION):
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for _ in range(_WARM_UP_RUNS):
                work()
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            return graph, work()


class HalfPrecision(nn.Module):
    """Runs a module in float16, behind inputs and outputs that stay float32."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module.half()

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        halves = (tensor.half() if tensor.is_floating_point() else tensor for tensor in inputs)
        return [output.float().contiguous() for output in self.module(*halves)]


class _Graph:
    """A run costs one launch and one synchronisation."""

    @torch.no_grad()
    def __init__(self, network_pass: Pass, device: torch.device, rows: int = 1) -> None:
        # The graph holds only addresses, so the weights and host buffers are kept alive here.
        self._module = module = HalfPrecision(as_products(network_pass.module)).to(device)
        inputs = [
            torch.tensor(each.repeat(rows, axis=0)).pin_memory() for each in network_pass.examples
        ]
        outputs: list[Tensor] = []

        def run() -> None:
            results = module(*(host.to(device, non_blocking=True) for host in inputs))
            if not outputs:
                outputs.extend(torch.empty(result.shape).pin_memory() for result in results)
            for output, result in zip(outputs, results, strict=True):
                output.copy_(result, non_blocking=True)

        self._stream = torch.cuda.Stream(device)
        # cuDNN plans each shape of convolution: 25 s at start-up, to save a tenth of a frame.
        with torch.backends.cudnn.flags(enabled=False):
            self._graph, _ = record(run, self._stream)
        self._inputs = [host.numpy() for host in inputs]
        self._outputs = [host.numpy() for host in outputs]
        self._lock = threading.Lock()

    def __call__(self, *inputs: Array) -> list[Array]:
        with self._lock, torch.cuda.stream(self._stream):
            for host, array in zip(self._inputs, inputs, strict=True):
                host[: len(array)] = array
            self._graph.replay()
            self._stream.synchronize()
            return [output[: len(inputs[0])].copy() for output in self._outputs]


class _BatchedGraphs:
    """A batch runs on the smallest graph that holds it. Its spare rows are ignored."""

    def __init__(self, network_pass: Pass, device: torch.device) -> None:
        self._graphs = {rows: _Graph(network_pass, device, rows) for rows in _BATCHES}

    def __call__(self, *inputs: Array) -> list[Array]:
        for rows, graph in self._graphs.items():
            if rows >= len(inputs[0]):
                return graph(*inputs)
        return in_parts(self, inputs, _BATCHES[-1])


@dataclass(frozen=True)
class CudaRuntime:
    device: str

    def describe(self, network: Network) -> str:
        return f"{self.device} float16"

    def load(self, network: Network) -> dict[str, Program]:
        device = torch.device(self.device)
        return {
            name: _BatchedGraphs(each, device) if each.batched else _Graph(each, device)
            for name, each in network.passes().items()
        }
