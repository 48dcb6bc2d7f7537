"""Generated footage for timing: the same flight at any frame size, then a cut to no target."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from srrt_core.datasets.flyover import Flyover
from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.sequence import PLAIN, Sequence
from srrt_core.geometry import Box

SIZES = {"360p": (640, 360), "720p": (1280, 720), "1080p": (1920, 1080), "4k": (3840, 2160)}
TARGETS = {"small": 1, "large": 5}
"""How far the camera zooms in. Without zoom the target is about 4% of the frame's width."""

_CALM_FRAMES = 55
"""The fly-over's opening, before its first jump."""
_LOST_SHARE = 0.3


def write_scenes(
    folder: Path, sizes: Iterable[str], targets: Iterable[str], frames: int
) -> list[Sequence]:
    """Frames go to files, so that drawing them counts in no tracker's time or memory."""
    flyover = Flyover()
    gone = max(index for index, box in enumerate(flyover.boxes) if box is None) - 5
    # Back and forth, so that any length is smooth.
    flight = [
        abs((step + _CALM_FRAMES) % (2 * _CALM_FRAMES) - _CALM_FRAMES) for step in range(frames)
    ]
    flight += [gone] * round(_LOST_SHARE * frames)
    return [
        _write_scene(folder / f"{size}, {target} target", flyover, flight, size, target)
        for size in sizes
        for target in targets
    ]


def _write_scene(
    folder: Path, flyover: Flyover, flight: list[int], size: str, target: str
) -> Sequence:
    folder.mkdir()
    view = _view(flyover, TARGETS[target])
    whole = Box(0, 0, *SIZES[size])
    for index in set(flight):
        seen = flyover.frame(index)[int(view.y) : int(view.bottom), int(view.x) : int(view.right)]
        _, jpeg = cv2.imencode(".jpg", cv2.resize(seen, SIZES[size]))
        (folder / f"{index}.jpg").write_bytes(jpeg.tobytes())
    boxes = tuple(
        box.relative_to(view).placed_in(whole) if (box := flyover.boxes[index]) else None
        for index in flight
    )
    files = ImageFiles(folder, tuple(f"{index}.jpg" for index in flight))
    return Sequence(folder.name, PLAIN, files, next(filter(None, boxes)), boxes)


def _view(flyover: Flyover, zoom: int) -> Box:
    """The part of the picture that a zoomed camera sees, about the target's calm path."""
    path = [box.centre for box in flyover.boxes[: _CALM_FRAMES + 1] if box]
    size = np.array(flyover.size) // zoom
    corner = np.clip(np.mean(path, axis=0) - size / 2, 0, flyover.size - size).round()
    return Box(*corner.tolist(), *size.tolist())
