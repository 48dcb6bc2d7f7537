"""Where in the whole frame a lost target might be, by plain correlation with a picture of it.

It takes a sweep many frames to cover the frame for a small target, and this a few milliseconds.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from srrt_core.geometry import MEAN_COLOUR, Box, Image, crop, in_colour, thumbnail
from srrt_core.runtime import Array

_SIDE = 8  # pixels of the picture
# Pixels of the shrunk frame. Raising it costs time, and keeps the detail of smaller targets.
_MOST_PIXELS = 512 * 288
_LEAST_SIDE = 4


def squared_differences(image: Image, picture: Image) -> Array:
    """What `cv2.matchTemplate` gives, about two to six times sooner for so small a picture."""
    rows, columns = picture.shape[:2]
    total = np.full(image.shape[:2], cv2.norm(picture, cv2.NORM_L2SQR), np.float32)
    for plane, kernel in zip(cv2.split(image), cv2.split(picture.astype(np.float32)), strict=True):
        levels = plane.astype(np.float32)
        total += cv2.boxFilter(levels**2, -1, (columns, rows), anchor=(0, 0), normalize=False)
        total -= cv2.filter2D(levels, -1, 2 * kernel, anchor=(0, 0))
    return total[: len(total) - rows + 1, : total.shape[1] - columns + 1]


@dataclass(frozen=True, eq=False)
class Snapshot:
    box: Box
    pixels: Image

    @classmethod
    def of(cls, frame: Image, box: Box) -> Snapshot:
        return cls(box, crop(frame, box, 3 * _SIDE, MEAN_COLOUR))

    def hunches(self, frame: Image, count: int) -> list[Box]:
        """The likest places, the best first."""
        whole, area = Box.of_frame(frame), self.box
        side = min(_SIDE, math.floor(math.sqrt(_MOST_PIXELS * area.area / whole.area)))
        width, height = (round(side * whole[axis] / area[axis]) for axis in (2, 3))
        if side < _LEAST_SIDE or min(width, height) <= side:
            return []
        shrunk = in_colour(thumbnail(frame, width, height))
        picture = cv2.resize(self.pixels, (side, side), interpolation=cv2.INTER_AREA)
        unlike = squared_differences(shrunk, picture)
        places = []
        for _ in range(count):
            x, y = cv2.minMaxLoc(unlike)[2]
            centre = (x + side / 2) * whole.width / width, (y + side / 2) * whole.height / height
            places.append(self.box.moved_to(*centre))
            unlike[max(y - side, 0) : y + side, max(x - side, 0) : x + side] = np.finfo("f").max
        return places
