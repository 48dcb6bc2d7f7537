"""A thumbnail of the whole frame, which tells how the camera moved."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from srrt_core.geometry import Box, Image, Point, thumbnail
from srrt_core.runtime import Array

_SIZE = (96, 54)
_WINDOW = np.sqrt(np.outer(*map(np.hanning, _SIZE[::-1])), dtype=np.float32)
# The phase correlation that a shift needs. Raising it ignores more true jerks, and chance peaks.
_LEAST_RESPONSE = 0.15
# What two views of one scene reach, in phase correlation or else in their colours' overlap.
_SURE_RESPONSE, _SAME_COLOURS = 0.3, 0.92
_BINS = 4


@dataclass(frozen=True, eq=False)
class Overview:
    frame: Box
    pixels: Image
    windowed: Array

    @classmethod
    def of(cls, frame: Image) -> Overview:
        pixels = np.atleast_3d(thumbnail(frame, *_SIZE))
        grey = cv2.extractChannel(pixels, pixels.shape[2] // 2)
        return cls(Box.of_frame(frame), pixels, (grey - np.float32(cv2.mean(grey)[0])) * _WINDOW)

    def colours(self) -> Array:
        """Roots of a histogram's shares, after evening out the exposure."""
        evened = self.pixels * np.float32(_BINS / 2 / (self.pixels.mean() + 1))
        levels = np.minimum(evened, _BINS - 1).astype(np.intp)
        bins = (levels * _BINS ** np.arange(3)).sum(axis=2)
        return np.sqrt(np.bincount(bins.ravel(), minlength=_BINS**3) / bins.size)


@dataclass(frozen=True)
class Pan:
    """What the camera did between two frames."""

    shift: Point | None
    """Of the scenery, in pixels; None if it cannot be told."""
    is_cut: bool = False
    """The two frames show different scenes."""


@lru_cache(maxsize=1)  # the targets of one camera ask in turn
def pan_between(before: Overview, after: Overview) -> Pan:
    (x, y), response = cv2.phaseCorrelate(before.windowed, after.windowed)
    if not response >= _SURE_RESPONSE and before.colours() @ after.colours() < _SAME_COLOURS:
        return Pan(None, is_cut=True)
    if not response >= _LEAST_RESPONSE:
        return Pan(None)
    return Pan(Point(x * after.frame.width / _SIZE[0], y * after.frame.height / _SIZE[1]))
