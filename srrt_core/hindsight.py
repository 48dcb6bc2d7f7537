"""Takes back a track that has slid onto something else.

A memory learns whatever it follows, so it cannot tell. One from before the sightings grew weak can.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from srrt_core.bases import Candidate, Query, Searches
from srrt_core.geometry import SAME_OBJECT, Box, SearchRegion
from srrt_core.judge import Judge
from srrt_core.motion import roomy, squarer
from srrt_core.neighbours import is_apart
from srrt_core.regulators import Regulator

# Firm sightings from one recollection to the next. A slide begins before the sightings weaken.
_SPACING = 6
# After so many weak sightings. Any sooner, they may be a moment's blur; any later, the old memory
# is stale, and prefers look-alikes.
_REVIEWED = range(3, 26, 2)
# By how much the other object must outdo the followed one. Raising it mends fewer slides, and
# leaves fewer targets whose look has changed.
_MARGIN = 0.15


class Recollection(NamedTuple):
    memory: Any
    judge: Judge


@dataclass(frozen=True)
class Hindsight:
    older: Recollection
    newer: Recollection
    firm_since: int = 0
    """Firm sightings since the newer one."""
    weak: int = 0
    """Weak sightings in a row."""

    @classmethod
    def of(cls, only: Recollection) -> Hindsight:
        return cls(only, only)

    def after(self, now: Recollection, is_weak: bool) -> Hindsight:
        if is_weak:
            return replace(self, weak=self.weak + 1)
        if self.firm_since < _SPACING:
            return Hindsight(self.older, self.newer, self.firm_since + 1)
        return Hindsight(self.newer, now)

    def review(
        self, followed: Box, regulator: Regulator
    ) -> Searches[tuple[SearchRegion | None, Candidate | None]]:
        """For a weak sighting: any wide search, and what is plainly the target instead."""
        memory, judge = self.older
        bar = judge.thresholds.take_back
        if not (bar and regulator.widest) or self.weak not in _REVIEWED:
            return None, None
        look = partial(_close_look, memory, regulator.narrowest)
        wide = SearchRegion(squarer(roomy(followed)), regulator.widest)
        seen = yield Query(memory, wide, thorough=True, rough=True)
        others = (each for each in seen.candidates if is_apart(each.box, followed))
        suspect = judge.suspect(others, followed, None)
        other = (yield from look(suspect.box)) if suspect else None
        if not (other and is_apart(other.box, followed) and bar.is_met(other, followed)):
            return wide, None
        own = yield from look(followed)
        return wide, None if own and _merit(own) > _merit(other) - _MARGIN else other


def _merit(candidate: Candidate) -> float:
    return (candidate.score + (candidate.likeness or 0.0)) / 2


def _close_look(memory: Any, radius: float, box: Box) -> Searches[Candidate | None]:
    seen = yield Query(memory, SearchRegion(roomy(box), radius), thorough=True)
    there = (each for each in seen.candidates if each.box.overlap(box) > SAME_OBJECT)
    return max(there, key=lambda each: each.score, default=None)
