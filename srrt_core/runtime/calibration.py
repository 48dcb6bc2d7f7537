"""Measures activation ranges: of any module, or of a model's passes while it tracks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from srrt_core.runtime import Array, Network, Program, Runtime

# Layers fed fewer tokens stay in float32: they cost little, and they decide the scores.
_FEWEST_TOKENS = 24
# Of the runs' extremes. Raising it clips less and rounds more coarsely.
_COVERAGE = 0.95


class RangeRecorder:
    def __init__(self) -> None:
        self.running = ""
        """The pass to record. Passes share layers, and each has ranges of its own."""
        self._seen: dict[str, list[Tensor]] = defaultdict(list)

    def watch(self, pass_name: str, layers: Mapping[str, nn.Module]) -> None:
        for name, layer in layers.items():
            if isinstance(layer, nn.Linear):
                layer.register_forward_pre_hook(partial(self._observe, pass_name, name))

    def _observe(self, pass_name: str, name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        tokens = inputs[0].flatten(0, -2).float()
        if pass_name == self.running and len(tokens) >= _FEWEST_TOKENS:
            summary = torch.stack([tokens.amin(0), tokens.mean(0), tokens.amax(0)])
            self._seen[f"{pass_name}/{name}"].append(summary.cpu())

    def forget(self) -> None:
        self._seen.clear()

    def ranges(self) -> dict[str, Array]:
        ranges = {}
        for key, summaries in self._seen.items():
            lows, means, highs = torch.stack(summaries).unbind(1)
            rows = [lows.quantile(1 - _COVERAGE, 0), means.mean(0), highs.quantile(_COVERAGE, 0)]
            ranges[key] = torch.stack(rows).half().numpy()
        return ranges


class CalibratingRuntime:
    def __init__(self, eager: Runtime) -> None:
        self._eager = eager
        self.recorder = RangeRecorder()

    def describe(self, network: Network) -> str:
        return self._eager.describe(network)

    def load(self, network: Network) -> Mapping[str, Program]:
        passes = network.passes()
        for pass_name, each in passes.items():
            self.recorder.watch(pass_name, dict(each.module.named_modules()))
        programs = self._eager.load(replace(network, passes=lambda: passes))
        return {name: partial(self._run, name, program) for name, program in programs.items()}

    def _run(self, pass_name: str, program: Program, *inputs: Array) -> list[Array]:
        self.recorder.running = pass_name
        return list(program(*inputs))
