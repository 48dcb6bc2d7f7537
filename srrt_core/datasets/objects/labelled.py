"""What every kind of training data comes to: pictures, with the objects marked in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2

from srrt_core.files import at_most
from srrt_core.geometry import Box, Image
from srrt_core.inputs import MAX_IMAGE_MEGABYTES
from srrt_core.pixels import decode_file


class Mark(NamedTuple):
    box: Box
    mask: Image | None = None
    """At the picture's size, 1 on the object."""


class Picture(NamedTuple):
    number: int
    """Its place in the video."""
    image: Image
    marks: Mapping[int, Mark]
    """By the object's identity within the clip."""


@dataclass(frozen=True)
class Clip:
    """A video, or a single still. It is read only when asked."""

    name: str
    read: Callable[[], Iterable[Picture]]
    """Raises `ValueError` or `OSError`."""


# Neighbouring frames teach nearly the same, so a video is thinned to about this many.
_FRAMES_WANTED = 48
_LONGEST_STRIDE = 25  # so that three frames fit in the paper's interval of 100


def thinned(count: int) -> range:
    return range(0, count, min(max(count // _FRAMES_WANTED, 1), _LONGEST_STRIDE))


def read_image(file: Path, flags: int = cv2.IMREAD_COLOR) -> Image:
    """As stored: labels refer to the pixels, not to how a viewer would turn them."""
    data = at_most(MAX_IMAGE_MEGABYTES, file).read_bytes()
    try:
        return decode_file(data, flags | cv2.IMREAD_IGNORE_ORIENTATION)
    except ValueError as error:
        raise ValueError(f"{file}: not a readable image: {error}") from None
