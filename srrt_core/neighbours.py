"""Look-alikes that were seen where the target was not, and so are known not to be it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from srrt_core.geometry import SAME_OBJECT, Box, Point

# Frames that one is remembered unseen. Raising it bars places that the target may since have taken.
_MEMORY = 12
_MOST = 6
_APART = 0.3  # of the smaller box. Two that share less are on different objects.


@dataclass(frozen=True)
class Neighbours:
    boxes: tuple[tuple[Box, int], ...] = ()
    """With the frames since each was seen, the latest first."""

    def entering(self, pan: Point | None) -> Neighbours:
        x, y = pan or (0, 0)
        return Neighbours(
            tuple((box.shifted(x, y), age + 1) for box, age in self.boxes if age < _MEMORY)
        )

    def explain(self, box: Box, expected: Box) -> bool:
        """Whether one of them accounts for `box` better than the target does."""
        overlaps = (box.overlap(known) for known, _ in self.boxes)
        return any(each > SAME_OBJECT and each > box.overlap(expected) for each in overlaps)

    def after(self, seen: Iterable[Box], target: Box | None, expected: Box) -> Neighbours:
        """Without the target in sight no new one is noted, since it might be the target."""
        if target:
            return self.noting((box for box in seen if is_apart(box, target)), target)
        return self.noting(box for box in seen if self.explain(box, expected))

    def noting(self, others: Iterable[Box], target: Box | None = None) -> Neighbours:
        fresh: list[Box] = []
        for box in others:
            if all(is_apart(box, other) for other in fresh):
                fresh.append(box)
        present = (*fresh, *filter(None, [target]))
        kept = (
            (box, age)
            for box, age in self.boxes
            if all(box.overlap(other) < SAME_OBJECT for other in present)
        )
        return Neighbours((*((box, 0) for box in fresh), *kept)[:_MOST])


def is_apart(box: Box, other: Box) -> bool:
    """A part of an object, or a box around it, is not another object."""
    return box.intersection(other).area < _APART * min(box.area, other.area)
