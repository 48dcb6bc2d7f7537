"""Accepts or rejects candidates. Nothing else decides that a target is lost."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from srrt_core.bases import Candidate
from srrt_core.geometry import Box


class Bar(NamedTuple):
    """What a candidate must reach. Raising one gives fewer wrong boxes, and more time lost."""

    score: float
    likeness: float
    size_change: float = math.inf
    """The most, as a factor on the square root of the area."""

    def is_met(self, candidate: Candidate, expected: Box) -> bool:
        growth = math.sqrt(candidate.box.area / expected.area)
        return (
            candidate.score >= self.score
            and candidate.likeness >= self.likeness
            and max(growth, 1 / growth) <= self.size_change
        )


@dataclass(frozen=True)
class Thresholds:
    keep: Bar = Bar(score=0.3, likeness=0.45)
    """To go on from the last frame, within `close`."""
    turn: Bar = Bar(score=0.8, likeness=0.0, size_change=1.4)
    """To do so whatever the look: a thing that turns shows new colours."""
    regain: Bar = Bar(score=0.5, likeness=0.62)
    """To jump, or to end a loss, within `near`."""
    rediscover: Bar = Bar(score=0.7, likeness=0.73, size_change=2.5)
    """Anywhere else."""
    close: float = 3.0
    near: float = 7.0
    """Radii around the expected box. Raising them follows faster targets, and more look-alikes."""
    grace: int = 2
    """Lost frames in which those two hold. Raising it mends longer blurs, and adopts covers."""
    patience: int = 30
    """Lost frames after which no place is near. Raising it favours whatever passes the spot."""
    trust: float = 0.5
    """The score to enter the memory. Raising it keeps the memory purer, and staler."""
    continuity: float = 0.2
    """The worth of overlapping the expected box. Raising it resists jumps, also true ones."""
    cut_off_penalty: float = 0.3
    """Raising it prefers a part of the target to a mask that spreads to the region's edge."""


@dataclass(frozen=True)
class Judge:
    thresholds: Thresholds
    lost_frames: int = 0
    """In a row, up to now; 0 while tracking."""

    def _bar(self, candidate: Candidate, expected: Box) -> Bar:
        limits = self.thresholds
        distance = expected.radius_to_hold(candidate.box)
        if self.lost_frames <= limits.grace and distance <= limits.close:
            return limits.turn if limits.turn.is_met(candidate, expected) else limits.keep
        if self.lost_frames <= limits.patience and distance <= limits.near:
            return limits.regain
        return limits.rediscover

    def _best(self, candidates: Iterable[Candidate], expected: Box) -> Candidate | None:
        def merit(candidate: Candidate) -> float:
            continuity = self.thresholds.continuity * candidate.box.overlap(expected)
            return (
                candidate.score + continuity - self.thresholds.cut_off_penalty * candidate.cut_off
            )

        return max(candidates, key=merit, default=None)

    def accept(self, candidates: Iterable[Candidate], expected: Box) -> Candidate | None:
        passing = (each for each in candidates if self._bar(each, expected).is_met(each, expected))
        return self._best(passing, expected)

    def suspect(self, candidates: Iterable[Candidate], expected: Box) -> Candidate | None:
        """The candidate of a wide search that is worth a closer look."""
        passing = (each for each in candidates if self.thresholds.keep.is_met(each, expected))
        return self._best(passing, expected)

    def doubts(self, accepted: Candidate | None) -> bool:
        return accepted is None or accepted.cut_off

    def trusts(self, accepted: Candidate) -> bool:
        return accepted.score >= self.thresholds.trust and not accepted.cut_off

    def after(self, accepted: Candidate | None) -> Judge:
        return replace(self, lost_frames=0 if accepted else self.lost_frames + 1)

    def lost_score(self, rejected: Iterable[Candidate]) -> float:
        """Below any score while tracking, and higher the nearer a candidate came."""
        closest = max((each.score * each.likeness for each in rejected), default=0.0)
        return min(closest, 0.99) * self.thresholds.keep.score
