"""Paints the countryside and the cars of the generated fly-over, as seen from above.

Lengths are in scene units, which are pixels when the frame is 1280x720.
"""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from srrt_core.geometry import Image

Colour = tuple[int, int, int]

EXTENT = (4400, 1500)
_CROPS = [(62, 128, 88), (84, 150, 122), (104, 172, 188), (78, 110, 134), (58, 112, 70)]
_ROOFS = [(84, 104, 150), (112, 108, 104), (170, 172, 176)]
_PARKED = [(226, 226, 222), (150, 96, 44), (60, 58, 56)]
_SUN = np.array([5.0, 6.0])  # where the shadow of a tree's top falls


def road(x: ArrayLike) -> NDArray[Any]:
    """The points of the road's centre line at `x`."""
    x = np.asarray(x, float)
    return np.stack([x, 750 + 110 * np.sin(x / 330) + 30 * np.sin(x / 140)], axis=-1)


def heading(x: float) -> float:
    """The road's direction at `x`, in radians clockwise from the right."""
    across, down = road(x + 1) - road(x - 1)
    return math.atan2(down, across)


class Canvas:
    """Draws in scene units on BGR or BGRA pixels whose top-left corner lies at `origin`."""

    def __init__(self, pixels: Image, scale: float, origin: ArrayLike = (0, 0)) -> None:
        self.pixels, self.scale, self._origin = pixels, scale, np.asarray(origin)

    def polygon(self, corners: ArrayLike, colour: ArrayLike) -> None:
        cv2.fillPoly(self.pixels, [self._fixed(corners)], _opaque(colour), cv2.LINE_AA, 4)

    def line(self, points: ArrayLike, colour: ArrayLike, width: float) -> None:
        thickness = max(round(width * self.scale), 1)
        path = [self._fixed(points)]
        cv2.polylines(self.pixels, path, False, _opaque(colour), thickness, cv2.LINE_AA, 4)

    def disc(self, centre: ArrayLike, radius: float, colour: ArrayLike) -> None:
        middle, size = self._fixed(centre).tolist(), round(16 * radius * self.scale)
        cv2.circle(self.pixels, middle, size, _opaque(colour), cv2.FILLED, cv2.LINE_AA, 4)

    def _fixed(self, points: ArrayLike) -> NDArray[np.int32]:
        """Pixel coordinates with four fractional bits."""
        return (16 * (np.asarray(points) * self.scale - self._origin - 0.5)).astype(np.int32)


def paint_ground(scale: float, random: np.random.Generator) -> Image:
    width, height = (math.ceil(side * scale) for side in EXTENT)
    canvas = Canvas(np.zeros((height, width, 3), np.uint8), scale)
    hedges = _paint_fields(canvas, random)
    _paint_road(canvas)
    for x in np.arange(250, EXTENT[0], 430) + random.uniform(-90, 90):
        _paint_farm(canvas, x, random)
    for tree in hedges[np.abs(hedges[:, 1] - road(hedges[:, 0])[:, 1]) > 165]:
        radius = random.uniform(9, 20)
        canvas.disc(tree + _SUN, radius, (34, 58, 40))
        paint_tree(canvas, tree, radius, random)
    for grain, strength in ((90, 22), (11, 10), (2, 12)):
        coarse = random.integers(0, 256, (EXTENT[1] // grain, EXTENT[0] // grain), np.uint8)
        mottle = cv2.cvtColor(cv2.resize(coarse, (width, height)), cv2.COLOR_GRAY2BGR)
        cv2.addWeighted(canvas.pixels, 1, mottle, strength / 256, -strength / 2, dst=canvas.pixels)
    return canvas.pixels


def paint_tree(
    canvas: Canvas, centre: NDArray[Any], radius: float, random: np.random.Generator
) -> None:
    leaves = np.array([40, 84, 48]) + random.uniform(0, 14, 3)
    canvas.disc(centre, radius, 0.8 * leaves)
    for light in np.linspace(0.9, 1.45, 12):
        towards_sun = (1 - light) * radius / 2
        tuft = centre + towards_sun + random.uniform(-0.45, 0.45, 2) * radius
        canvas.disc(tuft, radius * random.uniform(0.2, 0.5) / light, light * leaves)


def paint_car(canvas: Canvas, centre: NDArray[Any], angle: float, paint: Colour) -> None:
    """A car 60 units long and 26 wide."""
    glass, body = (58, 46, 36), np.array(paint)
    # Each part's left half, from back to front.
    parts: list[tuple[list[tuple[float, float]], ArrayLike]] = [
        ([(-30, 9), (-27, 13), (24, 13), (30, 8)], 0.6 * body),
        ([(-29, 8), (-26, 11.5), (23, 11.5), (29, 7)], body),
        ([(-22, 9), (-12, 10.5), (8, 10.5), (14, 9), (15.5, 0)], glass),
        ([(-15, 8), (5, 8)], np.minimum(1.1 * body + 14, 255)),
        ([(-9, 4), (-2, 4)], glass),
    ]
    for half, colour in parts:
        outline = half + [(along, -aside) for along, aside in reversed(half)]
        canvas.polygon(_place(outline, centre, angle), colour)
    for lamp in _place([(26, 8), (26, -8)], centre, angle):
        canvas.disc(lamp, 1.8, (220, 245, 250))


def _paint_fields(canvas: Canvas, random: np.random.Generator) -> NDArray[Any]:
    """Returns places for trees along the fields' edges."""
    grid = np.mgrid[-200 : EXTENT[0] + 600 : 380, -150 : EXTENT[1] + 450 : 290].T
    corners = grid + random.uniform(-70, 70, grid.shape)
    hedges = []
    for upper, lower in pairwise(corners):
        for (a, b), (d, c) in zip(pairwise(upper), pairwise(lower), strict=True):
            crop = _CROPS[random.integers(len(_CROPS))] + random.uniform(-6, 6, 3)
            canvas.polygon([a, b, c, d], crop)
            first, last = ([a, d], [b, c]) if random.random() < 0.5 else ([a, b], [d, c])
            for furrow in np.linspace(first, last, random.integers(18, 36)):
                canvas.line(furrow, crop * random.uniform(0.86, 0.96), 2)
            canvas.line([d, a, b], (70, 112, 96), 6)
            hedge = np.linspace(a, b if random.random() < 0.5 else d, 16)
            hedges.append(hedge[random.random(16) < 0.7])
    trees = np.concatenate(hedges)
    return trees + random.uniform(-6, 6, trees.shape)


def _paint_road(canvas: Canvas) -> None:
    centre_line = road(np.arange(-20, EXTENT[0] + 40, 10))
    for colour, width in (
        ((80, 132, 108), 116),
        ((140, 158, 164), 90),
        ((208, 210, 208), 80),
        ((98, 96, 94), 76),
    ):
        canvas.line(centre_line, colour, width)
    for start in range(0, len(centre_line), 6):
        canvas.line(centre_line[start : start + 3], (214, 216, 214), 2)


def _paint_farm(canvas: Canvas, x: float, random: np.random.Generator) -> None:
    side, angle = random.choice([-1, 1]), heading(x)
    roof = np.array(_ROOFS[random.integers(len(_ROOFS))])

    def plot(left: float, near: float, right: float, far: float) -> NDArray[Any]:
        corners = np.array([(left, near), (right, near), (right, far), (left, far)])
        return _place(corners * (1, side), road(x), angle)

    canvas.polygon(plot(22, 42, 62, 70), (140, 158, 164))
    canvas.polygon(plot(-78, 66, 72, 150), (140, 158, 164))
    canvas.polygon(plot(-68, 80, 16, 138) + _SUN, (72, 80, 84))
    canvas.polygon(plot(-68, 80, 16, 109), roof * (1 + 0.12 * side))
    canvas.polygon(plot(-68, 109, 16, 138), roof * (1 - 0.12 * side))
    parking = plot(28, 76, 64, 142).mean(axis=0)
    paint_car(canvas, parking, angle + math.pi / 2, _PARKED[random.integers(len(_PARKED))])


def _place(points: ArrayLike, centre: NDArray[Any], angle: float) -> NDArray[Any]:
    cos, sin = math.cos(angle), math.sin(angle)
    return centre + np.asarray(points) @ [[cos, sin], [-sin, cos]]


def _opaque(colour: ArrayLike) -> list[float]:
    return [*np.asarray(colour, float).tolist(), 255]
