"""Regulators pick the search radius."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from srrt_core.bases import Candidate
from srrt_core.geometry import Box, Image


def wide_enough(radii: Sequence[float], needed: float) -> float:
    """The first of these rising radii that reaches `needed`, or else the widest."""
    return next((radius for radius in radii if radius >= needed), radii[-1])


class Regulator(ABC):
    """Never changed, so that targets share it: one that learns of a target gives a new one."""

    @property
    @abstractmethod
    def narrowest(self) -> float:
        """The radius for a start, and for a close look at what a wide search found."""

    @property
    def widest(self) -> float | None:
        """The radius at which to review a weak track; None for no reviews."""
        return None

    def started(self, frame: Image, box: Box) -> Regulator:
        """The regulator for the target in `box`."""
        return self

    def choose(self, frame: Image, expected: Box) -> float:
        """The radius at which to search this frame first."""
        return self.narrowest

    def outreached(self, spread: float) -> bool:
        """Whether a narrow search leaves doubt of a target that strays so far, in its own size."""
        return False

    def glanced(self, frame: Image, expected: Box) -> Regulator:
        """The regulator for the rest of a frame whose first search left doubt."""
        return self

    def lead(self) -> Box | None:
        """Another place that is worth a narrow search, when the first found nothing."""
        return None

    def widen(self, radius: float, doubtful: bool) -> float | None:
        """The radius at which to search the same frame again, or None to leave it at that."""
        return None

    def after(self, frame: Image, accepted: Candidate | None, radius: float) -> Regulator:
        """The regulator for the next frame. `radius` is the widest that was searched."""
        return self
