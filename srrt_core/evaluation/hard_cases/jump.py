"""After a short cut the picture is back, rolled so that the target is far from where it was."""

from __future__ import annotations

import math
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from srrt_core.datasets.sequence import Sequence
from srrt_core.datasets.source import Frame
from srrt_core.evaluation.hard_cases.cut import CutFrames, other_footage
from srrt_core.evaluation.hard_cases.excerpt import ONSET, Excerpt, Offset
from srrt_core.geometry import Box

_ABSENCE = range(ONSET, ONSET + 5)
_LEAST_DISTANCE = 0.25
"""Of the frame's diagonal."""
_LEAST_RADIUS = 5.0
"""Of the search about the last box that would hold the returned target: two boxes away."""
_ATTEMPTS = 200


@dataclass(frozen=True)
class JumpFrames(CutFrames):
    shift: Offset
    """What leaves by one edge comes in by the other, so nothing shows twice."""

    def truth(self) -> tuple[Box | None, ...]:
        boxes, back = super().truth(), self.absence.stop
        return boxes[:back] + tuple(box.shifted(*self.shift) for box in self.excerpt.boxes[back:])

    def edit(self, indices: list[int]) -> Iterator[Frame]:
        for frame in super().edit(indices):
            if frame.index >= self.absence.stop:
                yield replace(frame, image=np.roll(frame.image, self.shift, axis=(1, 0)))
            else:
                yield frame


def plan_jump(
    excerpt: Excerpt, footage: Collection[Sequence], lots: random.Random
) -> JumpFrames | None:
    last_seen, later = excerpt.boxes[ONSET - 1], excerpt.boxes[_ABSENCE.stop :]
    width, height = excerpt.frame.width, excerpt.frame.height
    across = _shifts_within(width, min(box.x for box in later), max(box.right for box in later))
    down = _shifts_within(height, min(box.y for box in later), max(box.bottom for box in later))
    if not (across and down and all(map(excerpt.holds, later))):
        return None
    for _ in range(_ATTEMPTS):
        shift = lots.choice(across), lots.choice(down)
        back = later[0].shifted(*shift)
        distance = math.dist(back.centre, last_seen.centre) / math.hypot(width, height)
        if distance >= _LEAST_DISTANCE and last_seen.radius_to_hold(back) >= _LEAST_RADIUS:
            return JumpFrames(excerpt, _ABSENCE, other_footage(excerpt, footage), shift)
    return None


def _shifts_within(length: float, low: float, high: float) -> range:
    """Those that keep the stretch from `low` to `high` between 0 and `length`."""
    return range(math.ceil(-low), math.floor(length - high) + 1)
