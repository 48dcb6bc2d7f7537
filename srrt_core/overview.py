"""A thumbnail of the whole frame, which tells how the camera moved and its exposure changed."""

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
_MOST = 70  # percent of the picture, which must have gained at least so much
_BLACK, _WHITE = 4, 250  # levels beyond which a pixel no longer follows the exposure
_STEADY_LIGHT = 0.01  # of the mean brightness. A smaller change is not worth measuring.


@dataclass(frozen=True, eq=False)
class Overview:
    frame: Box
    pixels: Image
    grey: Image
    brightness: float
    windowed: Array

    @classmethod
    def of(cls, frame: Image) -> Overview:
        pixels = np.atleast_3d(thumbnail(frame, *_SIZE))
        grey = cv2.extractChannel(pixels, pixels.shape[2] // 2)
        brightness = cv2.mean(grey)[0]
        windowed = (grey - np.float32(brightness)) * _WINDOW
        return cls(Box.of_frame(frame), pixels, grey, brightness, windowed)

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
    gain: float = 1.0
    """How much brighter the same scenery has become."""


def _gain(before: Overview, after: Overview, x: int, y: int) -> float:
    """What most of the picture shares, so that a large object that comes into view is none."""
    if abs(after.brightness - before.brightness) < _STEADY_LIGHT * before.brightness:
        return 1.0
    was, now = _shared(before.grey, -x, -y), _shared(after.grey, x, y)
    telling = (np.minimum(was, now) > _BLACK) & (np.maximum(was, now) < _WHITE)
    ratios = np.sort(now[telling] / was[telling])
    most = _MOST * len(ratios) // 100
    return float(sorted((ratios[-most], 1.0, ratios[most]))[1]) if most else 1.0


def _shared(grey: Image, x: int, y: int) -> Image:
    """Samples of what was in view too, before the scenery moved by this much."""
    return grey[max(y, 0) : _SIZE[1] + min(y, 0) : 2, max(x, 0) : _SIZE[0] + min(x, 0) : 2]


@lru_cache(maxsize=2)  # the targets of one camera ask in turn
def pan_between(before: Overview, after: Overview) -> Pan:
    (x, y), response = cv2.phaseCorrelate(before.windowed, after.windowed)
    if not response >= _SURE_RESPONSE and before.colours() @ after.colours() < _SAME_COLOURS:
        return Pan(None, is_cut=True)
    if not response >= _LEAST_RESPONSE:
        return Pan(None)
    shift = Point(x * after.frame.width / _SIZE[0], y * after.frame.height / _SIZE[1])
    return Pan(shift, gain=_gain(before, after, round(x), round(y)))
