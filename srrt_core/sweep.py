"""The whole-frame search for a lost target, one tile a frame."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from srrt_core.geometry import Box, SearchRegion

# A tile's radius. Raising it covers the frame sooner, and resolves the target less.
_RADIUS = 8.0
# Lost frames before the sweep begins: most losses are a moment's blur or occlusion.
_DELAY = 7
# Tiles between two looks at where the target was lost. Raising it favours targets that left.
_TILES_IN_A_ROW = 2


def _centres(length: float, side: float) -> NDArray[np.floating]:
    """Along one axis: tiles that overlap by a target, so that one of them holds it whole."""
    tile = _RADIUS * side
    if length <= tile:
        return np.array([length / 2])
    return np.linspace(tile / 2, length - tile / 2, math.ceil((length - tile) / (tile - side)) + 1)


def tile(frame: Box, last: Box, lost_frames: int) -> SearchRegion | None:
    """The tile whose turn it is, nearest first and round again; None if it is `last`'s turn."""
    rounds, turn = divmod(lost_frames - _DELAY, _TILES_IN_A_ROW + 1)
    if rounds < 0 or turn == _TILES_IN_A_ROW:
        return None
    grid = np.meshgrid(_centres(frame.width, last.width), _centres(frame.height, last.height))
    centres = np.stack(grid, axis=-1).reshape(-1, 2)
    order = np.argsort(np.linalg.norm(centres - last.centre, axis=1), kind="stable")
    x, y = centres[order[(rounds * _TILES_IN_A_ROW + turn) % len(order)]].tolist()
    return SearchRegion(last.moved_to(x, y), _RADIUS)
