"""Plain PyTorch in float32: the reference that the tuned runtimes are measured against."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import torch
from torch import nn

from srrt_core.runtime import Array, Network, Program


@dataclass(frozen=True)
class EagerRuntime:
    device: str
    threads: int

    def describe(self, network: Network) -> str:
        return f"{self.device} float32 (plain torch)"

    def load(self, network: Network) -> dict[str, Program]:
        torch.set_num_threads(self.threads)
        return {
            name: partial(self._run, each.module.to(self.device))
            for name, each in network.passes().items()
        }

    @torch.inference_mode()
    def _run(self, module: nn.Module, *inputs: Array) -> list[Array]:
        outputs = module(*(torch.tensor(array, device=self.device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]
