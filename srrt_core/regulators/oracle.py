"""The paper's upper bound on regulation: a regulator that is told where the target is."""

from __future__ import annotations

from collections.abc import Iterable

from srrt_core.geometry import Box, Image
from srrt_core.regulators import Regulator, wide_enough


class Oracle(Regulator):
    """Picks the narrowest of `radii` that holds all of the target, or else the widest."""

    def __init__(self, radii: Iterable[float]) -> None:
        self._radii = sorted(radii)
        self._truth: Box | None = None

    @property
    def narrowest(self) -> float:
        return self._radii[0]

    def reveal(self, truth: Box | None) -> None:
        """Say where the target is in the next frame; None if it is absent."""
        self._truth = truth

    def choose(self, frame: Image, expected: Box) -> float:
        # With nothing to find, a wider search could only turn up a look-alike.
        needed = expected.radius_to_hold(self._truth) if self._truth else 0.0
        return wide_enough(self._radii, needed)
