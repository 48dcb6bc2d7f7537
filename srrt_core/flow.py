"""Follows a target to the next frame by optical flow, at a fraction of a network's cost."""

from __future__ import annotations

import cv2
import numpy as np

from srrt_core.geometry import Box, Image, crop
from srrt_core.runtime import Array
from srrt_core.track import Silhouette

_RADIUS = 3.0
_SIZE = 120
_TARGET = slice(round(_SIZE * (1 - 1 / _RADIUS) / 2), round(_SIZE * (1 + 1 / _RADIUS) / 2))
_GRID = 8  # points along each side of the box
_FEWEST_POINTS = 8
_WINDOW = (11, 11)
_LEVELS = 2
_CONTRAST = 40
# In patch pixels, for a point followed there and back. Raising it admits points that slipped.
_ROUND_TRIP_ERROR = 1.0
_SPREAD = 3.0  # in patch pixels, how far a point's shift may be from the median and still agree
# Of the points, and of the box's pixels before and after. Raising them hands more frames back.
_LEAST_AGREEMENT = 0.4
_LEAST_CORRELATION = 0.75


def _grey(frame: Image, area: Box) -> Image:
    """At a standard brightness and contrast, since flow takes both to be constant."""
    grey = cv2.cvtColor(crop(frame, area, _SIZE, (128, 128, 128)), cv2.COLOR_BGR2GRAY)
    mean, deviation = (each.item() for each in cv2.meanStdDev(grey))
    gain = _CONTRAST / (deviation + 1)
    return cv2.addWeighted(grey, gain, grey, 0, 128 - gain * mean)


def _flow(before: Image, after: Image, points: Array) -> tuple[Array, Array]:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=_WINDOW, maxLevel=_LEVELS
    )
    return moved, found.ravel() == 1


def _points_on(box: Box, silhouette: Silhouette | None) -> Array:
    steps = (np.arange(_GRID) + 0.5) / _GRID
    in_box = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    if silhouette:
        on_target = in_box[silhouette.covers(box[:2] + in_box * box[2:])]
        in_box = on_target if len(on_target) >= _FEWEST_POINTS else in_box
    return (_SIZE * (0.5 + (in_box - 0.5) / _RADIUS) - 0.5).astype(np.float32)


def follow_by_flow(
    last: Image, box: Box, silhouette: Silhouette | None, frame: Image
) -> Box | None:
    """Where the target went since the `last` frame, or None unless it plainly just shifted."""
    area, points = box.scaled(_RADIUS), _points_on(box, silhouette)
    before, after = _grey(last, area), _grey(frame, area)
    moved, found = _flow(before, after, points)
    returned, found_back = _flow(after, before, moved)
    kept = found & found_back & (np.linalg.norm(returned - points, axis=1) < _ROUND_TRIP_ERROR)
    if kept.sum() < _FEWEST_POINTS:
        return None
    shifts = (moved - points)[kept]
    shift = np.median(shifts, axis=0)
    agreeing = np.count_nonzero(np.linalg.norm(shifts - shift, axis=1) < _SPREAD)
    target = before[_TARGET, _TARGET]
    arrived = cv2.getRectSubPix(after, target.shape, tuple(((_SIZE - 1) / 2 + shift).tolist()))
    correlation = cv2.matchTemplate(arrived, target, cv2.TM_CCOEFF_NORMED).item()
    if agreeing < _LEAST_AGREEMENT * len(points) or correlation < _LEAST_CORRELATION:
        return None
    across, down = (shift / _SIZE * area[2:]).tolist()
    return box.shifted(across, down)
