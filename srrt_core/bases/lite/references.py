"""A reference is a target's features on a small grid that is fitted to its box."""

from __future__ import annotations

import numpy as np

from srrt_core.runtime import Array

# In the box's size, from its centre: four steps across the target, and a ring of its surroundings.
_STEPS = np.array([-0.85, -0.375, -0.125, 0.125, 0.375, 0.85], np.float32)
CELLS = len(_STEPS) ** 2


def sampling(boxes: Array, side: int) -> Array:
    """... x CELLS x side², which interpolates a crop's cells onto the grids of `boxes`.

    `boxes` is ... x 4, as x, y, width and height from 0 to 1 across the crop.
    """
    places = boxes[..., :2, None] + boxes[..., 2:, None] * (0.5 + _STEPS)
    in_cells = np.clip(places * side - 0.5, 0, side - 1)
    shares = np.maximum(1 - abs(in_cells[..., None] - np.arange(side)), 0).astype(np.float32)
    grid = np.einsum("...ay,...bx->...abyx", shares[..., 1, :, :], shares[..., 0, :, :])
    return grid.reshape(*boxes.shape[:-1], CELLS, side * side)
