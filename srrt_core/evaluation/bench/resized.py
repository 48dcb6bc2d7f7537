"""Real footage as a camera with more or fewer pixels would give it, for timing."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from srrt_core.datasets.sequence import BrokenSequence, Sequence
from srrt_core.datasets.source import Frame, FrameSource
from srrt_core.evaluation.bench.scenes import SIZES
from srrt_core.geometry import Box


@dataclass(frozen=True)
class _ResizedFrames(FrameSource):
    original: FrameSource
    size: tuple[int, int]

    @property
    def rate(self) -> float:
        return self.original.rate

    @property
    def count(self) -> int | None:
        return self.original.count

    @property
    def files(self) -> tuple[Path, ...]:
        return self.original.files

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        for frame in self.original.read(indices):
            yield replace(frame, image=cv2.resize(frame.image, self.size))


def at_sizes(
    sequences: Iterable[Sequence], sizes: Iterable[str]
) -> tuple[dict[str, list[Sequence]], list[BrokenSequence]]:
    """The sequences at each size, and those whose first frame is unreadable."""
    sized: dict[str, list[Sequence]] = {size: [] for size in sizes}
    broken = []
    for sequence in sequences:
        try:
            [first] = sequence.frames.read([0])
        except (ValueError, OSError) as error:
            broken.append(BrokenSequence(sequence.name, str(error)))
            continue
        for size, own in sized.items():
            own.append(_resized(sequence, Box.of_frame(first.image), size))
    return sized, broken


def _resized(sequence: Sequence, before: Box, size: str) -> Sequence:
    """With about as many pixels as the size has, in frames that keep their shape."""
    scale = math.sqrt(math.prod(SIZES[size]) / before.area)
    width, height = round(scale * before.width), round(scale * before.height)

    def moved(box: Box) -> Box:
        return box.relative_to(before).placed_in(Box(0, 0, width, height))

    return replace(
        sequence,
        name=f"{sequence.name} at {size}",
        frames=_ResizedFrames(sequence.frames, (width, height)),
        start=moved(sequence.start),
        boxes=tuple(box and moved(box) for box in sequence.boxes),
    )
