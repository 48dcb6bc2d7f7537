"""The conventional search region."""

from __future__ import annotations

from dataclasses import dataclass

from srrt_core.geometry import Box, Image


@dataclass(frozen=True)
class FixedRadius:
    radius: float

    def choose(self, frame: Image, expected: Box) -> float:
        return self.radius

    def widen(self, radius: float, doubtful: bool) -> float | None:
        return None
