"""Half precision on CUDA. Each pass is one graph, with its uploads and downloads inside it."""

from __future__ import annotations

import threading
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from srrt_core.runtime import Array, Network, Pass, Program, in_parts

_WARM_UP_RUNS = 3  # cuDNN and cuBLAS choose kernels and allocate, which a capture may not do
_BATCHES = (1, 2, 4, 8)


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
        self._module = HalfPrecision(network_pass.module).to(device)
        self._inputs = [
            torch.tensor(array.repeat(rows, axis=0)).pin_memory() for array in network_pass.examples
        ]
        self._device = device
        self._stream = torch.cuda.Stream(device)
        self._graph = torch.cuda.CUDAGraph()
        self._lock = threading.Lock()
        with torch.cuda.device(device):
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                for _ in range(_WARM_UP_RUNS):
                    results = self._compute()
            self._outputs = [torch.empty(result.shape).pin_memory() for result in results]
            with torch.cuda.graph(
                self._graph, stream=self._stream, capture_error_mode="thread_local"
            ):
                for output, result in zip(self._outputs, self._compute(), strict=True):
                    output.copy_(result, non_blocking=True)

    def _compute(self) -> list[Tensor]:
        return self._module(*(host.to(self._device, non_blocking=True) for host in self._inputs))

    def __call__(self, *inputs: Array) -> list[Array]:
        with self._lock, torch.cuda.stream(self._stream):
            for host, array in zip(self._inputs, inputs, strict=True):
                host.numpy()[: len(array)] = array
            self._graph.replay()
            self._stream.synchronize()
            return [output.numpy()[: len(inputs[0])].copy() for output in self._outputs]


class _BatchedGraphs:
    """A batch runs on the smallest graph that holds it. Its spare rows are ignored."""

    def __init__(self, network_pass: Pass, device: torch.device) -> None:
        self._graphs = {rows: _Graph(network_pass, device, rows) for rows in _BATCHES}

    def __call__(self, *inputs: Array) -> list[Array]:
        rows = next((rows for rows in _BATCHES if rows >= len(inputs[0])), _BATCHES[-1])
        return in_parts(self._graphs[rows], inputs, rows)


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
