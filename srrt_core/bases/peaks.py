"""Reads candidates from a network that gives a score and a box for every cell of its crop."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from srrt_core.geometry import Box
from srrt_core.runtime import Array

_MOST_PEAKS = 3
_FAINTEST = 0.1  # of the best score
# Overlaps with a peak's box: from which a cell votes on that box, and is about the same object.
_AGREEING, _SAME = 0.6, 0.25
_EDGE = 0.01  # of the crop's side


class Peak(NamedTuple):
    cell: int
    score: float
    box: Box
    """From 0 to 1 across the crop."""

    @property
    def cut_off(self) -> bool:
        return touches_edge(self.box)


def touches_edge(box: Box) -> bool:
    """For a box that is given from 0 to 1 across the crop."""
    return min(box.x, box.y, 1 - box.right, 1 - box.bottom) < _EDGE


def peaks(scores: Array, corners: Array) -> Iterator[Peak]:
    """The best first. `corners` is cells x 4: left, top, right and bottom."""
    sides = corners[:, 2:] - corners[:, :2]
    cells = np.flatnonzero((scores > _FAINTEST * scores.max()) & (sides.min(axis=1) > _EDGE))
    scores, corners, areas = scores[cells], corners[cells], sides[cells].prod(axis=1)
    for _ in range(_MOST_PEAKS):
        if not scores.any():
            return
        best = scores.argmax()
        start = np.maximum(corners[:, :2], corners[best, :2])
        shared = (np.minimum(corners[:, 2:], corners[best, 2:]) - start).clip(0).prod(axis=1)
        overlaps = shared / (areas + areas[best] - shared)
        votes = scores * (overlaps >= _AGREEING)
        x, y, right, bottom = (votes @ corners / votes.sum()).tolist()
        yield Peak(int(cells[best]), float(scores[best]), Box(x, y, right - x, bottom - y))
        scores = scores * (overlaps < _SAME)
