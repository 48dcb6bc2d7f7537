"""The picture cuts to other footage, and back to where its own has meanwhile got to."""

from __future__ import annotations

import random
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from srrt_core.datasets.sequence import Sequence
from srrt_core.datasets.source import Frame, FrameSource
from srrt_core.evaluation.hard_cases.excerpt import (
    LONG_ABSENCE,
    EditedFrames,
    Excerpt,
    UnsuitableError,
    lots_for,
    read_all,
)
from srrt_core.geometry import in_colour


@dataclass(frozen=True)
class CutFrames(EditedFrames):
    other: FrameSource
    """Its first frames are shown during the absence."""

    @property
    def files(self) -> tuple[Path, ...]:
        return super().files + self.other.files

    def edit(self, indices: list[int]) -> Iterator[Frame]:
        others = read_all(
            self.other, [i - self.absence.start for i in indices if i in self.absence]
        )
        for frame in self.excerpt.read(indices):
            if frame.index in self.absence:
                height, width = frame.image.shape[:2]
                image = cv2.resize(next(others).image, (width, height))
                if self.excerpt.is_grey:
                    image = in_colour(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
                yield replace(frame, image=image)
            else:
                yield frame


def plan_cut(excerpt: Excerpt, footage: Collection[Sequence], _: random.Random) -> CutFrames:
    return CutFrames(excerpt, LONG_ABSENCE, other_footage(excerpt, footage))


def other_footage(excerpt: Excerpt, footage: Collection[Sequence]) -> FrameSource:
    """Frames that should not show the target."""

    def preference(other: Sequence) -> tuple[int, float]:
        # `car1` and `BlurCar2` may show the same car. A lot for each pair keeps the choice when
        # other sequences come or go.
        shared_words = len(_words(other.name) & _words(excerpt.name))
        return shared_words, lots_for(f"{excerpt.name} {other.name}").random()

    own_files = set(excerpt.source.files)
    for other in sorted(footage, key=preference):
        if own_files.isdisjoint(other.frames.files) and _lasts_an_absence(other.frames):
            return other.frames
    raise UnsuitableError("there is no other footage to cut to")


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def _lasts_an_absence(frames: FrameSource) -> bool:
    try:
        return (frames.count or 0) >= len(LONG_ABSENCE) and any(frames.read([0]))
    except (ValueError, OSError):
        return False
