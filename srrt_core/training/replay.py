"""A small network's step is thousands of tiny kernels, which a CUDA graph launches as one."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from srrt_core.runtime.cuda import record

Tensors = dict[str, Tensor]


class Replayed:
    """Records `step` once for each shape of batch. It may not read a tensor's value on the host."""

    def __init__(self, step: Callable[[Tensors], Tensors], device: torch.device) -> None:
        self._step = step
        self._stream = torch.cuda.Stream(device)
        self._graphs: dict[object, tuple[Tensors, torch.cuda.CUDAGraph, Tensors]] = {}

    def __call__(self, batch: Tensors) -> Tensors:
        shapes = tuple(tensor.shape for tensor in batch.values())
        if shapes not in self._graphs:
            held = {key: tensor.clone() for key, tensor in batch.items()}
            self._graphs[shapes] = held, *record(lambda: self._step(held), self._stream)
        inputs, graph, figures = self._graphs[shapes]
        for key, tensor in batch.items():
            inputs[key].copy_(tensor)
        graph.replay()
        return {name: value.clone() for name, value in figures.items()}
