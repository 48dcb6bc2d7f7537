"""The camera jerks, or is blinded for a moment and comes back with another exposure."""

from __future__ import annotations

import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from srrt_core.datasets.sequence import Sequence
from srrt_core.datasets.source import Frame
from srrt_core.evaluation.hard_cases.excerpt import ONSET, EditedFrames, Excerpt
from srrt_core.geometry import Box

_JERK = 1.6  # of the target's width: just out of a narrow search, where a neighbour may stand
_LEAST_JERK, _MOST_JERK = 0.04, 0.2  # of the frame's width
_BLINDED = range(ONSET, ONSET + 3)
_GAINS = {0: 0.6, 255: 1.4}  # after a black picture, and after a white one


@dataclass(frozen=True)
class JerkFrames(EditedFrames):
    shift: int
    """Pixels to the right. The edge that comes into view repeats its last column."""

    def truth(self) -> tuple[Box | None, ...]:
        boxes = self.excerpt.boxes
        return boxes[:ONSET] + tuple(box.shifted(self.shift, 0) for box in boxes[ONSET:])

    def edit(self, indices: list[int]) -> Iterator[Frame]:
        columns = np.arange(int(self.excerpt.frame.width)) - self.shift
        for frame in self.excerpt.read(indices):
            if frame.index < ONSET:
                yield frame
            else:
                yield replace(frame, image=frame.image.take(columns, axis=1, mode="clip"))


def plan_jerk(excerpt: Excerpt, _: Collection[Sequence], lots: random.Random) -> JerkFrames | None:
    width = excerpt.frame.width
    reach = min(max(_JERK * excerpt.boxes[ONSET].width, _LEAST_JERK * width), _MOST_JERK * width)
    for sign in lots.sample([-1, 1], 2):
        frames = JerkFrames(excerpt, range(0), sign * round(reach))
        if all(box and excerpt.holds(box) for box in frames.truth()[ONSET:]):
            return frames
    return None


@dataclass(frozen=True)
class BlindFrames(EditedFrames):
    level: int
    """Of every pixel during the absence."""

    def edit(self, indices: list[int]) -> Iterator[Frame]:
        for frame in self.excerpt.read(indices):
            image = frame.image
            if frame.index in self.absence:
                image = np.full_like(image, self.level)
            elif frame.index >= ONSET:
                image = cv2.convertScaleAbs(image, alpha=_GAINS[self.level])
            yield replace(frame, image=image)


def plan_blind(excerpt: Excerpt, _: Collection[Sequence], lots: random.Random) -> BlindFrames:
    return BlindFrames(excerpt, _BLINDED, lots.choice(list(_GAINS)))
