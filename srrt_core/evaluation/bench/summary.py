"""Turns measurements into figures and tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np

from srrt_core.datasets.sequence import Sequence
from srrt_core.evaluation.bench.measurement import Measurement
from srrt_core.evaluation.comparison import Comparison
from srrt_core.evaluation.metrics import mean, percentile, pool, score
from srrt_core.evaluation.results import RESULTS_FORMAT
from srrt_core.evaluation.tables import Cell, Table
from srrt_core.evaluation.trace import Array

_HEADINGS = ["Init ms", "Mean ms", "Median ms", "99% ms", "CPU ms", "Lost ms", "AUC"]


@dataclass(frozen=True)
class Timing:
    init_ms: float | None
    mean_ms: float | None
    """This and the next three leave out the frames that the truth marks as absent."""
    median_ms: float | None
    p99_ms: float | None
    cpu_ms: float | None
    lost_ms: float | None
    """The mean of the frames without a box."""
    auc: float | None
    """A time means little unless the tracker was following the target."""

    @classmethod
    def of(cls, runs: list[Comparison]) -> Timing:
        def in_view(run: Comparison) -> Array:
            return run.trace.updates & (run.visible | ~run.labelled)

        ms = 1000 * pool(runs, lambda run: run.trace.seconds[in_view(run)])
        return cls(
            percentile(1000 * np.array([run.trace.seconds[0] for run in runs]), 50),
            mean(ms),
            percentile(ms, 50),
            percentile(ms, 99),
            mean(1000 * pool(runs, lambda run: run.trace.cpu_seconds[in_view(run)])),
            mean(1000 * pool(runs, lambda run: run.trace.seconds[~run.trace.reported])),
            score(runs).auc,
        )


@dataclass(frozen=True)
class Summary:
    scenes: Mapping[str, list[Sequence]]
    """The sequences that are timed together, by a name for them."""
    measurements: Mapping[str, Measurement]

    def timing(self, label: str, scene: str) -> Timing:
        traces = self.measurements[label].outcome.traces
        finished = [sequence for sequence in self.scenes[scene] if sequence.name in traces]
        return Timing.of([Comparison(sequence, traces[sequence.name]) for sequence in finished])

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [label, own.device, own.startup_seconds, own.peak_mb, own.peak_gpu_mb]
            for label, own in self.measurements.items()
        ]
        headings = ["Model", "Device", "Start-up s", "Peak MB", "Peak GPU MB"]
        return [
            Table("Start-up and memory", headings, rows, decimals=2),
            *map(self._scene_table, self.scenes),
        ]

    def as_json(self) -> dict[str, dict[str, Any]]:
        return {
            label: {
                "format": RESULTS_FORMAT,
                **{name: value for name, value in vars(own).items() if name != "outcome"},
                "scenes": {scene: asdict(self.timing(label, scene)) for scene in self.scenes},
                "failures": own.outcome.failures,
            }
            for label, own in self.measurements.items()
        }

    def _scene_table(self, scene: str) -> Table:
        timings = {label: self.timing(label, scene) for label in self.measurements}
        first, yardstick = next(iter(timings.items()))
        rows: list[list[Cell]] = []
        for label, own in timings.items():
            ratio = own.mean_ms / yardstick.mean_ms if own.mean_ms and yardstick.mean_ms else None
            rows.append([label, *astuple(own), ratio])
        return Table(scene, ["Model", *_HEADINGS, f"Mean / {first}"], rows, decimals=2)
