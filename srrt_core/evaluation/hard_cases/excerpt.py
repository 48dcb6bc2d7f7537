"""The stretch of real footage that a hard case is made of, and what all the cases share."""

from __future__ import annotations

import itertools
import os
import random
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from srrt_core.datasets.sequence import Sequence
from srrt_core.datasets.source import Frame, FrameSource
from srrt_core.geometry import Box

LENGTH = 65
ONSET = 15
"""The first frame without the target. Those before it are untouched."""
LONG_ABSENCE = range(ONSET, ONSET + 15)

Offset = tuple[int, int]
"""Pixels right and down."""

_START_STEP = 5
_GREY_SPREAD = 2.0
"""How much compression can vary the colour of grey footage, which may also have an even cast."""


class UnsuitableError(Exception):
    """Says why a sequence cannot be made into a case."""


@dataclass(frozen=True)
class Excerpt:
    """`LENGTH` frames that all show the target."""

    name: str
    source: FrameSource
    first: int
    boxes: tuple[Box, ...]
    frame: Box
    is_grey: bool

    def holds(self, box: Box) -> bool:
        """Whether the box is in the frame, but for the sliver by which annotations overshoot."""
        return self.frame.intersection(box).area >= 0.98 * box.area

    def read(self, indices: list[int]) -> Iterator[Frame]:
        """Indices and times count from the excerpt's first frame."""
        origin = 0.0
        for frame in read_all(self.source, [self.first + i for i in sorted({0, *indices})]):
            index = frame.index - self.first
            if index == 0:
                origin = frame.time
            if index in indices:
                yield Frame(index, frame.time - origin, frame.image)


def excerpts(sequence: Sequence) -> list[Excerpt]:
    """The earliest first, since a video is decoded from its start."""
    stretches = {
        first: boxes
        for first in range(0, len(sequence.boxes) - LENGTH + 1, _START_STEP)
        if len(boxes := tuple(filter(None, sequence.boxes[first : first + LENGTH]))) == LENGTH
    }
    if not stretches:
        return []
    [opening] = read_all(sequence.frames, [0])
    frame = Box.of_frame(opening.image)
    channel_differences = np.diff(opening.image[::8, ::8].astype(int), axis=2)
    is_grey = bool(channel_differences.std(axis=(0, 1)).max() < _GREY_SPREAD)
    return [
        Excerpt(sequence.name, sequence.frames, first, boxes, frame, is_grey)
        for first, boxes in stretches.items()
    ]


def lots_for(name: str) -> random.Random:
    """The same draws in every process."""
    return random.Random(os.fsencode(name))


def read_all(source: FrameSource, indices: list[int]) -> Iterator[Frame]:
    """As `source.read`, but a missing frame is an error."""
    for index, frame in itertools.zip_longest(indices, source.read(indices)):
        if frame is None:
            raise ValueError(f"{', '.join(map(str, source.files[:1]))}: has no frame {index}")
        yield frame


@dataclass(frozen=True)
class EditedFrames(FrameSource):
    """An excerpt, edited as it is read. A frame is the same whichever others are read."""

    excerpt: Excerpt
    absence: range

    @property
    def rate(self) -> float:
        return self.excerpt.source.rate

    @property
    def count(self) -> int:
        return LENGTH

    @property
    def files(self) -> tuple[Path, ...]:
        return self.excerpt.source.files

    def truth(self) -> tuple[Box | None, ...]:
        boxes = enumerate(self.excerpt.boxes)
        return tuple(None if index in self.absence else box for index, box in boxes)

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        return self.edit(list(itertools.takewhile(lambda index: index < LENGTH, indices)))

    @abstractmethod
    def edit(self, indices: list[int]) -> Iterator[Frame]:
        """The excerpt's frames at `indices`, as the case shows them."""
