"""What the judge asks of a candidate. Each model has its own, since their scores differ."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from srrt_core.bases import Candidate
from srrt_core.geometry import Box


class Bar(NamedTuple):
    """What a candidate must reach. A stricter one gives fewer wrong boxes, and more time lost."""

    score: float
    likeness: float = 0.0
    size_change: float = math.inf
    """The most, as a factor on the square root of the area."""

    def is_met(self, candidate: Candidate, expected: Box) -> bool:
        growth = math.sqrt(candidate.box.area / expected.area)
        return (
            candidate.score >= self.score
            and (candidate.likeness is None or candidate.likeness >= self.likeness)
            and max(growth, 1 / growth) <= self.size_change
        )


class Dips(NamedTuple):
    """How far a likeness may fall short of the target's usual one, in wavers.

    A waver is how far it typically does, so a target whose look never changed must keep it.
    """

    at_forecast: float = 9.0
    decline: float = 3.0
    """With the logarithm of the distance from there, in spreads of the target's motion."""
    anywhere: float = 1.0

    def allowed(self, spreads: float) -> float:
        return max(self.at_forecast - self.decline * math.log1p(spreads), self.anywhere)


class Odds(NamedTuple):
    """The log-odds that an accepted box is on the target; docs/how-it-works.md has their fit."""

    base: float
    per_score: float
    per_upset: float

    def chance(self, score: float, upset: float) -> float:
        return 1 / (1 + math.exp(-self.base - self.per_score * score - self.per_upset * upset))


@dataclass(frozen=True)
class Thresholds:
    keep: Bar = Bar(score=0.25, size_change=3.0)
    """To go on from the last frame, within `close`."""
    steady: Bar = Bar(score=0.45, size_change=2.5)
    """To do so in `calm` motion, where little but a cover spoils the view."""
    turn: Bar = Bar(score=0.88, likeness=0.35, size_change=2.0)
    """To do so with little likeness: a thing that turns, or comes very near, shows new colours."""
    regain: Bar = Bar(score=0.5)
    """To jump, or to end a loss, within `near`."""
    rediscover: Bar = Bar(score=0.7, size_change=2.5)
    """Anywhere else, or where a look-alike is known to be."""
    suspect: Bar = Bar(score=0.2, likeness=0.4, size_change=2.5)
    """For what a wide search saw to be looked at from close."""
    take_back: Bar | None = None
    """For another object to take over a weak track, by an older memory. None never reviews one."""
    close: float = 1.8
    near: float = 5.0
    """Radii around the expected box. Raising them follows faster targets, and more look-alikes."""
    leeway: float = 5.0
    """What those radii grow by, for each unit of the motion's spread."""
    calm: float = 0.0
    """The spread below which motion is calm. Raising it adopts fewer covers, and loses blurs."""
    dips: Dips = field(default_factory=Dips)
    grace: int = 2
    """Lost frames in which a track goes on. Raising it mends longer blurs, and adopts covers."""
    patience: int = 30
    """Lost frames after which no place is near. Raising it favours whatever passes the spot."""
    trust: float = 0.5
    """The score to enter the memory. Raising it keeps the memory purer, and staler."""
    firm: float = 0.5
    """The score under which a sighting is weak: it is reviewed, and teaches no new colours."""
    report: float | None = None
    """The score to report a sighting in calm motion, and more if it has suddenly shrunk. One that
    falls short is followed, but called lost. None reports every sighting."""
    familiar: float = 0.0
    """The usual likeness under which a report takes more: the track may have left the target."""
    whole: float = 0.92
    """The score from which a target that has shrunk is receding, and not partly hidden."""
    continuity: float = 0.5
    """The worth of overlapping the expected box. Raising it resists jumps, also true ones."""
    cut_off_penalty: float = 0.3
    """Raising it prefers a part of the target to a mask that spreads to the region's edge."""
    odds: Odds | None = None
    """Without them, a track has its candidate's own score."""
