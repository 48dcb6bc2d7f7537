"""A continuous radius, foreseen by the base tracker's own pass over the frame before."""

from __future__ import annotations

from dataclasses import dataclass, replace

from srrt_core.bases import Candidate
from srrt_core.geometry import Box, Image
from srrt_core.regulators.confidence import ConfidenceRule


@dataclass(frozen=True)
class Foresight(ConfidenceRule):
    """In doubt it still widens as the rule does."""

    foreseen: float = 0.0

    def choose(self, frame: Image, expected: Box) -> float:
        return min(max(self.foreseen, self.narrowest), self.radii[1])

    def after(self, frame: Image, accepted: Candidate | None, radius: float) -> Foresight:
        return replace(self, foreseen=(accepted and accepted.next_radius) or 0.0)
