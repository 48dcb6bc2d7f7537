"""Checks what callers hand to the tracker, before any state changes."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from srrt_core.geometry import Box, Image, Point

MIN_BOX_SIDE = 2
MAX_FRAME_SIDE = 16384
MAX_IMAGE_MEGABYTES = 1000  # of a file
_MOSTLY = 0.8  # of a box. Annotations overshoot the frame by less.


def checked_frame(frame: Image) -> Image:
    if not isinstance(frame, np.ndarray):
        raise ValueError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8:
        raise ValueError(f"a frame must be uint8, not {frame.dtype}")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,)):
        raise ValueError(
            f"a frame must be height x width x 3 (BGR) or height x width (grey), not {frame.shape}"
        )
    height, width = frame.shape[:2]
    if min(height, width) < MIN_BOX_SIDE or max(height, width) > MAX_FRAME_SIDE:
        raise ValueError(
            f"a frame's sides must be from {MIN_BOX_SIDE} to {MAX_FRAME_SIDE} pixels, "
            f"not {width}x{height}"
        )
    return frame


def checked_mark(mark: Iterable[float], frame: Image) -> Box | Point:
    """What an operator drew or clicked."""
    try:
        numbers = () if isinstance(mark, str | bytes) else tuple(map(float, mark))
    except (TypeError, ValueError):
        numbers = ()
    if len(numbers) != len(Point._fields):
        return checked_box(numbers if len(numbers) == len(Box._fields) else mark, frame)
    point, whole = Point(*numbers), Box.of_frame(frame)
    if not (0 <= point.x < whole.width and 0 <= point.y < whole.height):
        raise ValueError(
            f"the point ({point.x:g}, {point.y:g}) lies outside the "
            f"{whole.width:g}x{whole.height:g} frame"
        )
    return point


def checked_box(box: Iterable[float], frame: Image) -> Box:
    """The part of the box that lies in the frame."""
    try:
        if isinstance(box, str | bytes):
            raise TypeError
        drawn = Box(*map(float, box))
    except (TypeError, ValueError):
        raise ValueError(
            f"a box must be four numbers, x, y, width and height, not {box!r}"
        ) from None
    shown = ", ".join(f"{value:g}" for value in drawn)
    if not all(map(math.isfinite, drawn)):
        raise ValueError(f"the box ({shown}) must be finite")
    if min(drawn.width, drawn.height) < MIN_BOX_SIDE:
        raise ValueError(f"the box ({shown}) must be at least {MIN_BOX_SIDE} pixels wide and high")
    whole = Box.of_frame(frame)
    if min(drawn.x, drawn.y, whole.width - drawn.right, whole.height - drawn.bottom) >= 0:
        return drawn
    visible = drawn.intersection(whole)
    if min(visible.width, visible.height) < MIN_BOX_SIDE:
        raise ValueError(
            f"the box ({shown}) lies outside the {whole.width:g}x{whole.height:g} frame"
        )
    left, top, right, bottom = drawn
    could_be_corners = 0 <= left < right <= whole.width and 0 <= top < bottom <= whole.height
    if could_be_corners and visible.area < _MOSTLY * drawn.area:
        raise ValueError(
            f"much of the box ({shown}) lies outside the {whole.width:g}x{whole.height:g} frame; "
            "its last two numbers must be a width and a height, not a corner"
        )
    return visible


def checked_time(time: float | None) -> float | None:
    try:
        if time is None or math.isfinite(time):
            return time
    except TypeError:
        pass
    raise ValueError(f"time must be a finite number of seconds, not {time!r}")
