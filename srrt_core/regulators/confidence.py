"""The confidence rule: search narrowly, and widen when the sighting is weak or cut off."""

from __future__ import annotations

from dataclasses import dataclass

from srrt_core.regulators import Regulator


@dataclass(frozen=True)
class ConfidenceRule(Regulator):
    radii: tuple[float, ...]
    """From the narrowest to the widest."""

    @property
    def narrowest(self) -> float:
        return self.radii[0]

    def widen(self, radius: float, doubtful: bool) -> float | None:
        return next((wider for wider in self.radii if wider > radius), None) if doubtful else None
