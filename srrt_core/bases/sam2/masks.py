"""Cleans and measures masks, which are square grids of logits, positive on the target."""

from __future__ import annotations

import cv2
import numpy as np

from srrt_core.geometry import Box
from srrt_core.runtime import Array

_FINE = 4  # the logits are smooth, so upsampling them places an edge within a cell
# Of the largest piece's area. Raising it drops more specks, and more of a partly hidden target.
_SMALLEST_PIECE = 0.1
# A spill, in the expected box's area: the least size, and the least of that box that it covers.
# Raising them lets real growth through sooner, and also a mask that joins a neighbour.
_SPILL_GROWTH, _SPILL_COVER = 1.6, 0.7
OFF = -4.0  # a logit that is plainly background


def cells_in(box: Box, side: int) -> Array:
    """side x side: which cells have their centres in a box that is given from 0 to 1."""
    centres = (np.arange(side) + 0.5) / side
    rows = (centres >= box.y) & (centres <= box.bottom)
    return np.outer(rows, (centres >= box.x) & (centres <= box.right))


def isolate(logits: Array, expected: Box) -> Array:
    """The mask without specks, or pieces on other things: those away from the expected box."""
    count, pieces = cv2.connectedComponents((logits > 0).view(np.uint8))
    if count <= 2:
        return logits
    labels = np.asarray(pieces, np.intp)
    areas = np.bincount(labels.ravel(), minlength=count)[1:]
    shared = np.bincount(labels[cells_in(expected, len(logits))], minlength=count)[1:]
    main = np.argmax(shared if shared.max() > _SMALLEST_PIECE * areas.max() else areas)
    kept = (areas >= _SMALLEST_PIECE * areas[main]) & (shared >= 0.5 * areas)
    kept[main] = True
    return np.where(np.append(True, kept)[labels], logits, np.float32(OFF))


def clipped(logits: Array, box: Box) -> Array:
    return np.where(cells_in(box, len(logits)), logits, np.minimum(logits, OFF))


def spills(logits: Array, expected: Box) -> bool:
    """Whether it swallows the expected box, as a mask does that has run into its surroundings."""
    found = bounds(logits)
    return (
        found is not None
        and found.area >= _SPILL_GROWTH * expected.area
        and found.intersection(expected).area > _SPILL_COVER * expected.area
    )


def bounds(logits: Array) -> Box | None:
    """From 0 to 1 across the mask; None if it is empty."""
    fine = cv2.resize(logits, None, fx=_FINE, fy=_FINE, interpolation=cv2.INTER_LINEAR)
    box = Box(*(value / len(fine) for value in cv2.boundingRect((fine > 0).view(np.uint8))))
    return box if box.area else None
