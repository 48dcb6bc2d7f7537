"""A generated drone video with exact ground truth, for the demo and for tests."""

from __future__ import annotations

import math
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from srrt_core.datasets import landscape
from srrt_core.geometry import Box, Image
from srrt_core.rendering import VideoWriter

_LENGTH = 360
_START, _SPEED = 1100, 6  # scene units, and scene units a frame
_PAINT = (36, 40, 214)
_GROVE_FRAME = 150
# Of the whole car; any less in view counts as absent.
_MIN_VISIBLE = 0.25
# Where the camera holds the car: frame, then x and y as fractions of the picture.
_FRAMING = np.array(
    [
        (0, 0.36, 0.55),
        (59, 0.42, 0.48),
        (60, 0.51, 0.51),
        (120, 0.48, 0.52),
        (200, 0.58, 0.46),
        (262, 1.08, 0.50),
        (280, 1.08, 0.60),
        (340, 0.60, 0.55),
        (_LENGTH, 0.56, 0.54),
    ]
)


class Flyover:
    """A drone follows a red car along a country road for 12 seconds.

    A gust makes the picture jump at frame 60, trees hide the car around frame 150, and it leaves
    the picture on the right around frame 270 and comes back. `seed` changes the scenery only.
    """

    rate = 30.0

    def __init__(self, size: tuple[int, int] = (1280, 720), seed: int = 0) -> None:
        if min(size) < 1:
            raise ValueError(f"size must be a positive width and height, not {size}")
        self.size = size
        self._scale = math.sqrt(size[0] * size[1] / (1280 * 720))
        random = np.random.default_rng(seed)
        self._ground = landscape.paint_ground(self._scale, random)
        self._canopy = self._plant_grove(random)

    def __len__(self) -> int:
        return _LENGTH

    def frame(self, index: int) -> Image:
        if not 0 <= index < len(self):
            raise IndexError(f"frame {index} is outside 0 to {len(self) - 1}")
        camera = self._camera(index)
        image = _window(self._ground, camera, self.size)
        car, corner = self._car(index)
        shadow = np.zeros_like(car)
        shadow[..., 3] = car[..., 3] // 3
        _overlay(image, shadow, corner - camera + round(3 * self._scale))
        _overlay(image, car, corner - camera)
        _overlay(image, self._canopy[0], self._canopy[1] - camera)
        return image

    @cached_property
    def boxes(self) -> list[Box | None]:
        """The bounds of what can be seen of the car in each frame."""
        return [self._box(index) for index in range(len(self))]

    def save(self, folder: str | Path) -> None:
        """Write `video.mp4`, and `groundtruth.txt` with `nan` where the car is absent."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with VideoWriter(folder / "video.mp4", self.rate) as video:
            for index in range(len(self)):
                video.write(self.frame(index))
        rows = [box or (math.nan,) * 4 for box in self.boxes]
        np.savetxt(folder / "groundtruth.txt", rows, fmt="%g", delimiter=",")

    def _box(self, index: int) -> Box | None:
        car, corner = self._car(index)
        place = corner - self._camera(index)
        solid = car[..., 3] > 127
        visible = np.zeros_like(solid)
        in_view, _ = _shared(solid.shape, self.size[::-1], -place)
        visible[in_view] = solid[in_view]
        leaves, grove = self._canopy
        covered, covering = _shared(solid.shape, leaves.shape, grove - corner)
        visible[covered] &= leaves[covering][..., 3] <= 127
        if visible.sum() <= _MIN_VISIBLE * solid.sum():
            return None
        x, y, width, height = cv2.boundingRect(visible.astype(np.uint8))
        return Box(*map(float, (place[0] + x, place[1] + y, width, height)))

    def _camera(self, index: int) -> NDArray[Any]:
        """The ground pixel at the picture's top-left corner."""
        framing = [np.interp(index, _FRAMING[:, 0], _FRAMING[:, axis]) for axis in (1, 2)]
        sway = 5 * np.sin(index / np.array([9, 13]))
        corner = (_lane(index) + sway) * self._scale - np.multiply(framing, self.size)
        return corner.round().astype(int)

    def _car(self, index: int) -> tuple[Image, NDArray[Any]]:
        centre = _lane(index)
        canvas, corner = self._layer(centre, reach=36)
        landscape.paint_car(canvas, centre, landscape.heading(centre[0]), _PAINT)
        return canvas.pixels, corner

    def _plant_grove(self, random: np.random.Generator) -> tuple[Image, NDArray[Any]]:
        """Crowns that meet above the road. Their shadows go on the ground."""
        canvas, corner = self._layer(_lane(_GROVE_FRAME), reach=140)
        ground = landscape.Canvas(self._ground, self._scale)
        for aside in (-84, 50, -46, 4):
            for step in (-7, 0, 7):
                centre = _lane(_GROVE_FRAME + step) + np.array([aside % 13, aside])
                ground.disc(centre + 8, 36, (44, 58, 48))
                landscape.paint_tree(canvas, centre, 36, random)
        return canvas.pixels, corner

    def _layer(self, centre: NDArray[Any], reach: float) -> tuple[landscape.Canvas, NDArray[Any]]:
        """A transparent square about `centre`, and the ground pixel at its corner."""
        corner = ((centre - reach) * self._scale).astype(int)
        side = math.ceil(2 * reach * self._scale) + 1
        return landscape.Canvas(np.zeros((side, side, 4), np.uint8), self._scale, corner), corner


def _lane(index: int) -> NDArray[Any]:
    return landscape.road(_START + _SPEED * index) + np.array([0, 20])


def _window(ground: Image, corner: NDArray[Any], size: tuple[int, int]) -> Image:
    """A copy of part of the ground, mirrored where a very tall or wide picture overhangs it."""
    (rows, columns), source = _shared(size[::-1], ground.shape, -corner)
    borders = rows.start, size[1] - rows.stop, columns.start, size[0] - columns.stop
    return cv2.copyMakeBorder(ground[source], *borders, cv2.BORDER_REFLECT)


def _overlay(image: Image, layer: Image, corner: NDArray[Any]) -> None:
    """Lay premultiplied BGRA pixels over `image`."""
    below, above = _shared(image.shape, layer.shape, corner)
    if layer[above].size:
        clear = cv2.cvtColor(255 - layer[above][..., 3], cv2.COLOR_GRAY2BGR)
        showing = cv2.multiply(image[below], clear, scale=1 / 255)
        image[below] = cv2.add(showing, cv2.cvtColor(layer[above], cv2.COLOR_BGRA2BGR))


def _shared(
    shape: tuple[int, ...], other: tuple[int, ...], corner: NDArray[Any]
) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Where two arrays overlap, in each of them, when `other` starts at (x, y) `corner`."""
    start, size, other_size = corner[::-1], np.array(shape[:2]), np.array(other[:2])
    return (
        tuple(map(slice, np.clip(start, 0, size), np.clip(start + other_size, 0, size))),
        tuple(map(slice, np.clip(-start, 0, other_size), np.clip(size - start, 0, other_size))),
    )
