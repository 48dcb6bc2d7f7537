"""A reference is a target's features on a small grid that is fitted to its box."""

from __future__ import annotations

import math

import numpy as np

from srrt_core.geometry import Box
from srrt_core.runtime import Array

# In the box's size, from its centre: four steps across the target, and a ring of its surroundings.
_STEPS = np.array([-0.85, -0.375, -0.125, 0.125, 0.375, 0.85], np.float32)
CELLS = len(_STEPS) ** 2


def _shares(boxes: Array, side: int) -> tuple[Array, Array]:
    """Of each row of cells in each row of the grid, and the same for columns."""
    places = boxes[..., :2, None] + boxes[..., 2:, None] * (0.5 + _STEPS)
    in_cells = (places * side - 0.5).clip(0, side - 1)
    shares = np.maximum(1 - abs(in_cells[..., None] - np.arange(side)), 0, dtype=np.float32)
    return shares[..., 1, :, :], shares[..., 0, :, :]


def sampling(boxes: Array, side: int) -> Array:
    """... x CELLS x side², which interpolates a crop's cells onto the grids of `boxes`.

    `boxes` is ... x 4, as x, y, width and height from 0 to 1 across the crop.
    """
    grid = np.einsum("...ay,...bx->...abyx", *_shares(boxes, side))
    return grid.reshape(*boxes.shape[:-1], CELLS, side * side)


def reference(features: Array, box: Box) -> Array:
    """`sampling(box) @ features`, in products too small to wake BLAS's threads, which then spin."""
    side = math.isqrt(len(features))
    rows, columns = _shares(np.array(box), side)
    narrowed = columns @ features.reshape(side, side, -1)
    return (rows @ narrowed.swapaxes(0, 1)).swapaxes(0, 1).reshape(CELLS, -1)
