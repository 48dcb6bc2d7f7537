"""The conventional search region."""

from __future__ import annotations

from dataclasses import dataclass

from srrt_core.regulators import Regulator


@dataclass(frozen=True)
class FixedRadius(Regulator):
    radius: float

    @property
    def narrowest(self) -> float:
        return self.radius
