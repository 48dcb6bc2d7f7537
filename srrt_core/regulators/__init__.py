"""Regulators pick the search radius."""

from __future__ import annotations

from typing import Protocol

from srrt_core.geometry import Box, Image


class Regulator(Protocol):
    def choose(self, frame: Image, expected: Box) -> float:
        """The radius at which to search this frame first."""
        ...

    def widen(self, radius: float, doubtful: bool) -> float | None:
        """The radius at which to search the same frame again, or None to leave it at that."""
        ...
