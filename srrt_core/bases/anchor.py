"""Finds a target that still looks just as it did, for a twentieth of a network's cost."""

from __future__ import annotations

from dataclasses import dataclass

import cv2

from srrt_core.geometry import MEAN_COLOUR, Box, Image, crop
from srrt_core.runtime import Array

_SIZE = 24  # pixels across the target
_MARGIN = 6  # pixels that it may be from where it is expected
_LEAST_CORRELATION = 0.9  # raising it hands more frames to the network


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

    @classmethod
    def of(cls, frame: Image, box: Box) -> Anchor:
        return cls(box, _grey(frame, box, _SIZE))

    def find(self, frame: Image, expected: Box) -> Box | None:
        box, size = self.box.moved_to(*expected.centre), _SIZE + 2 * _MARGIN
        around = _grey(frame, box.scaled(size / _SIZE), size)
        fits = cv2.matchTemplate(around, self.pixels, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(fits)
        if best < _LEAST_CORRELATION or min(x, y) == 0 or max(x, y) == 2 * _MARGIN:
            return None
        across = x - _MARGIN + _summit(fits[y, x - 1 : x + 2])
        down = y - _MARGIN + _summit(fits[y - 1 : y + 2, x])
        return Box(across / _SIZE, down / _SIZE, 1.0, 1.0).placed_in(box)
