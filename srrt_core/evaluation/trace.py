"""The raw result of one tracker on one sequence, and how it is made."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from srrt_core.datasets.frames import Frame, FrameSource
from srrt_core.datasets.sequence import Sequence
from srrt_core.evaluation.contender import Loaded
from srrt_core.evaluation.peers import Answer
from srrt_core.geometry import Box

Array = NDArray[Any]

TRACE_FORMAT = 1
"""Raise it when `Trace` or `follow` changes what a stored trace would hold."""


@dataclass(frozen=True)
class Sampling:
    """Which frames of a sequence the tracker sees."""

    every: int = 1
    max_frames: int | None = None

    def indices(self, count: int) -> range:
        return range(0, count, self.every)[: self.max_frames]

    def frames(self, source: FrameSource) -> Iterator[Frame]:
        # Reading on to the end lets a video find that it has more frames than boxes.
        return itertools.islice(source.every(self.every), self.max_frames)


@dataclass(frozen=True, eq=False)
class Trace:
    """One row for each frame seen. The row of frame 0 is that of `init`."""

    indices: Array
    boxes: Array
    """n x 4; NaN while lost."""
    scores: Array
    radii: Array
    """NaN for a peer."""
    seconds: Array
    """Wall time in the tracker, without reading the frame; NaN if unknown."""
    cpu_seconds: Array
    frame_size: Array
    """Width and height; infinite if unknown."""
    device: str

    @classmethod
    def untimed(cls, indices: Iterable[int], answers: Iterable[Answer], device: str) -> Trace:
        rows = [_row(*pair, math.nan, math.nan) for pair in zip(indices, answers, strict=True)]
        return cls.of_rows(rows, (math.inf, math.inf), device)

    @classmethod
    def of_rows(cls, rows: list[list[float]], size: tuple[float, float], device: str) -> Trace:
        table = np.array(rows, float).reshape(-1, 9)
        scores, radii, seconds, cpu_seconds = table[:, 5:].T
        indices, boxes = table[:, 0].astype(int), table[:, 1:5]
        return cls(indices, boxes, scores, radii, seconds, cpu_seconds, np.array(size), device)

    @property
    def reported(self) -> Array:
        """Which rows have a box."""
        return ~np.isnan(self.boxes[:, 0])

    @property
    def updates(self) -> Array:
        """Which rows are the tracker's own work, rather than the box that it was given."""
        return self.indices > 0

    def held_boxes(self, start: Box) -> Array:
        """`start` in frame 0 and the last box while lost, as the benchmarks score a tracker."""
        fresh = self.reported & self.updates
        latest = np.maximum.accumulate(np.where(fresh, np.arange(1, len(fresh) + 1), 0))
        return np.vstack([start, self.boxes])[latest]


def follow(loaded: Loaded, sequence: Sequence, sampling: Sampling) -> Trace:
    """Run a tracker once through a sequence, from its first box and with no resets."""
    if loaded.oracle and not sequence.boxes:
        raise ValueError("the oracle needs the truth of every frame")
    rows = []
    for frame in sampling.frames(sequence.frames):
        if loaded.oracle:
            loaded.oracle.reveal(sequence.boxes[frame.index])
        began, cpu_began = time.perf_counter(), time.process_time()
        if frame.index == 0:
            answer = loaded.follower.init(frame.image, sequence.start)
        else:
            answer = loaded.follower.update(frame.image, frame.time)
        seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
        rows.append(_row(frame.index, answer, seconds, cpu_seconds))
    if not rows:
        raise ValueError("it has no frames")
    height, width = frame.image.shape[:2]
    return Trace.of_rows(rows, (width, height), loaded.follower.device)


def _row(index: int, answer: Answer, seconds: float, cpu_seconds: float) -> list[float]:
    box = answer.box or (math.nan,) * 4
    return [index, *box, answer.score, answer.radius, seconds, cpu_seconds]
