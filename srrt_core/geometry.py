"""Boxes, search regions and cropping. Pixel (0, 0) covers the square from 0 to 1."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""uint8, height x width x 3 in BGR order, or height x width (x 1) in grey."""

MEAN_COLOUR = (104, 116, 124)
"""Of ImageNet, in BGR order: what networks are shown beyond the frame's edge."""
SAME_OBJECT = 0.3
"""The overlap from which two boxes are taken to be about one object."""
# A thing this elongated has turned, if its short and long sides have changed by these factors.
_LONG, _WIDENED, _SHORTENED = 2.0, 1.5, 0.9


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    """An upright rectangle: its top-left corner and size, in pixels."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def centred(cls, x: float, y: float, width: float, height: float) -> Box:
        return cls(x - width / 2, y - height / 2, width, height)

    @classmethod
    def of_frame(cls, frame: Image) -> Box:
        return cls(0.0, 0.0, float(frame.shape[1]), float(frame.shape[0]))

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def moved_to(self, x: float, y: float) -> Box:
        """A box of this size with that centre."""
        return Box.centred(x, y, self.width, self.height)

    def shifted(self, across: float, down: float) -> Box:
        return self._replace(x=self.x + across, y=self.y + down)

    def scaled(self, factor: float) -> Box:
        """The box grown about its centre."""
        return Box.centred(*self.centre, self.width * factor, self.height * factor)

    def thickened(self, least: float) -> Box:
        """The box grown about its centre, until neither side is under `least`."""
        return Box.centred(*self.centre, max(self.width, least), max(self.height, least))

    def at_least(self, other: Box) -> Box:
        """The box grown about its centre, until neither side is under that of `other`."""
        return Box.centred(*self.centre, *map(max, self[2:], other[2:]))

    def towards(self, other: Box, share: float) -> Box:
        """The box that lies this share of the way to `other`."""
        return Box(*(own + share * (its - own) for own, its in zip(self, other, strict=True)))

    def intersection(self, other: Box) -> Box:
        """The shared part, which has no area if the boxes are apart."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def relative_to(self, outer: Box) -> Box:
        """This box in units in which `outer` runs from 0 to 1."""
        return Box(
            (self.x - outer.x) / outer.width,
            (self.y - outer.y) / outer.height,
            self.width / outer.width,
            self.height / outer.height,
        )

    def placed_in(self, outer: Box) -> Box:
        """The inverse of `relative_to`."""
        return Box(
            outer.x + self.x * outer.width,
            outer.y + self.y * outer.height,
            self.width * outer.width,
            self.height * outer.height,
        )

    def radius_to_hold(self, other: Box) -> float:
        """The radius of the smallest search region around this box that holds all of `other`."""
        x, y = self.centre
        return 2 * max(
            max(x - other.x, other.right - x) / self.width,
            max(y - other.y, other.bottom - y) / self.height,
        )


def has_turned(before: Box, after: Box) -> bool:
    """A long thing's box then changes at once, as it otherwise does only by mistake."""
    (short, across), (long, along) = sorted(zip(before[2:], after[2:], strict=True))
    return long >= _LONG * short and across >= _WIDENED * short and along <= _SHORTENED * long


@dataclass(frozen=True)
class SearchRegion:
    """`radius` times the expected box's width by `radius` times its height, about its centre."""

    expected: Box
    radius: float

    @property
    def box(self) -> Box:
        return self.expected.scaled(self.radius)


def in_colour(image: Image) -> Image:
    """A BGR image as it is; a grey one converted."""
    is_grey = image.ndim == 2 or image.shape[2] == 1
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if is_grey else image


def _sampling(shrinkage: float) -> int:
    """Where pixels are skipped anyway, interpolating would only read twice as many rows."""
    return cv2.INTER_NEAREST if shrinkage > 4 else cv2.INTER_LINEAR


def crop(frame: Image, area: Box, size: int, padding: tuple[int, int, int]) -> Image:
    """Stretch `area` to size x size BGR pixels, filling what lies outside the frame.

    The work is bounded by `size`, however large the frame or the area.
    """
    # Sampling a finer grid and averaging it down keeps a large area from aliasing.
    across, down = (2 if side >= 2 * size else 1 for side in (area.width, area.height))
    step_x, step_y = area.width / (size * across), area.height / (size * down)
    left, top = max(math.floor(area.x) - 1, 0), max(math.floor(area.y) - 1, 0)
    right, bottom = max(math.ceil(area.right) + 1, 0), max(math.ceil(area.bottom) + 1, 0)
    window = frame[top:bottom, left:right]
    if window.size == 0:
        return np.full((size, size, 3), padding, np.uint8)
    to_window = np.array(
        [
            [step_x, 0, area.x - left + (step_x - 1) / 2],
            [0, step_y, area.y - top + (step_y - 1) / 2],
        ]
    )
    pixels = cv2.warpAffine(
        window,
        to_window,
        (size * across, size * down),
        flags=_sampling(min(area[2:]) / size) | cv2.WARP_INVERSE_MAP,
        borderValue=padding,
    )
    if across * down > 1:
        pixels = cv2.resize(pixels, (size, size), interpolation=cv2.INTER_AREA)
    return in_colour(pixels)


def thumbnail(frame: Image, width: int, height: int) -> Image:
    """Sampled before it is averaged, so that a large frame costs no more than a small one."""
    shrinkage, most = sorted((frame.shape[1] / width, frame.shape[0] / height))
    if most <= 2:
        return cv2.resize(frame, (width, height))
    sampled = cv2.resize(frame, (2 * width, 2 * height), interpolation=_sampling(shrinkage))
    return cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA)


def network_input(frame: Image, area: Box, size: int) -> Image:
    """The crop as our networks take it: RGB, with the mean colour beyond the frame."""
    return cv2.cvtColor(crop(frame, area, size, MEAN_COLOUR), cv2.COLOR_BGR2RGB)
