"""Finds a target that still looks just as it did, for a twentieth of a network's cost."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2

from srrt_core.geometry import MEAN_COLOUR, Box, Image, crop
from srrt_core.runtime import Array

_SIZE = 24  # pixels across the target
_MARGIN = 6  # pixels that it may be from where it is expected
_LEAST_CORRELATION = 0.9  # raising it hands more frames to the network
# Less will do in the first frames after a sure sighting, if the forecast agrees to within this
# share of the target's size. Lowering them saves searches, and lets the box's size lag.
_LEAST_IF_FORESEEN, _FORESEEN = (0.65, 0.75, 0.8, 0.85), 0.08


def _grey(frame: Image, area: Box, size: int) -> Image:
    return cv2.cvtColor(crop(frame, area, size, MEAN_COLOUR), cv2.COLOR_BGR2GRAY)


def _summit(heights: Array) -> float:
    """Of the parabola through three heights, from the middle one."""
    before, middle, after = heights.tolist()
    return (after - before) / (4 * middle - 2 * (before + after) + 1e-9)


@dataclass(frozen=True)
class Anchor:
    """A small grey picture of a target. It is never renewed, so it cannot drift."""

    box: Box
    pixels: Image
    is_sure: bool
    """The box probably holds the target and little else, so a rough match may do."""
    age: int = 0
    """The frames that it has answered for."""

    @classmethod
    def of(cls, frame: Image, box: Box, is_sure: bool) -> Anchor:
        return cls(box, _grey(frame, box, _SIZE), is_sure)

    def aged(self) -> Anchor:
        return replace(self, age=self.age + 1)

    def find(self, frame: Image, expected: Box) -> Box | None:
        box, size = self.box.moved_to(*expected.centre), _SIZE + 2 * _MARGIN
        around = _grey(frame, box.scaled(size / _SIZE), size)
        fits = cv2.matchTemplate(around, self.pixels, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(fits)
        if min(x, y) == 0 or max(x, y) == 2 * _MARGIN:
            return None
        across = x - _MARGIN + _summit(fits[y, x - 1 : x + 2])
        down = y - _MARGIN + _summit(fits[y - 1 : y + 2, x])
        found = Box(across / _SIZE, down / _SIZE, 1.0, 1.0).placed_in(box)
        return found if best >= self._least_correlation(found, expected) else None

    def _least_correlation(self, found: Box, expected: Box) -> float:
        is_foreseen = math.dist(found.relative_to(expected).centre, (0.5, 0.5)) <= _FORESEEN
        is_fresh = self.is_sure and self.age < len(_LEAST_IF_FORESEEN)
        return _LEAST_IF_FORESEEN[self.age] if is_fresh and is_foreseen else _LEAST_CORRELATION
