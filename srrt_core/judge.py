"""Accepts or rejects candidates. Nothing else decides that a target is lost."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from srrt_core.bases import Candidate
from srrt_core.geometry import SAME_OBJECT, Box
from srrt_core.neighbours import Neighbours
from srrt_core.overview import Pan
from srrt_core.thresholds import Thresholds

_NOTABLE = 0.1  # the score from which another object is remembered as a look-alike
_KNOWN_PENALTY = 0.3  # of a candidate where one is
# How quickly what is usual follows. Raising it suits changing looks, and slow handovers too.
_HABITUATION = 0.2
# How much less likeness is asked with each lost frame, and at most. It starts strict, so that the
# sweep reaches the target before a look-alike will do.
_RELENTING, _MOST_RELENTING = 0.002, 0.06
# Added to the measured ones. Raising them makes the judge less strict with a steady target.
_LEAST_WAVER, _LEAST_SPREAD = 0.02, 0.05
# Added to a distance once the target is lost: what hid it is right at the forecast too.
_LOST_SPREADS = 6.0
_CALMING = 0.97  # of the upset, each frame


def _distance(box: Box, expected: Box) -> float:
    """As a radius, whatever the shape of `box`: a long thing may turn on the spot."""
    around = expected.thickened(max(expected[2:]) / 2)
    return around.radius_to_hold(around.moved_to(*box.centre))


@dataclass(frozen=True)
class Judge:
    thresholds: Thresholds
    lost_frames: int = 0
    """In a row, up to now; 0 while tracking."""
    neighbours: Neighbours = field(default_factory=Neighbours)
    adrift: bool = False
    """The picture has cut to another scene since the last sighting, so no place is near."""
    spread: float = 0.0
    """Of the target's motion."""
    usual_likeness: float = 0.85
    waver: float = 0.05
    """How far the likeness typically is from the usual one."""
    upset: float = 0.0
    """From 0 to 1: how lately the track could have changed hands, in a loss or a weak sighting."""

    def entering(self, pan: Pan, spread: float) -> Judge:
        neighbours = Neighbours() if pan.is_cut else self.neighbours.entering(pan.shift)
        return replace(self, neighbours=neighbours, adrift=self.adrift or pan.is_cut, spread=spread)

    def _passes(self, candidate: Candidate, expected: Box) -> bool:
        limits = self.thresholds
        is_other = self.neighbours.explain(candidate.box, expected)
        strayed = _distance(candidate.box, expected)
        distance = strayed - limits.leeway * self.spread
        goes_on = self.lost_frames <= limits.grace and distance <= limits.close and not is_other
        if goes_on and limits.turn.is_met(candidate, expected):
            return True
        spreads = (strayed - 1) / (self.spread + _LEAST_SPREAD)
        spreads += _LOST_SPREADS if self.lost_frames else 0
        if is_other or self.adrift or self.lost_frames > limits.patience:
            bar, spreads = limits.rediscover, math.inf
        elif goes_on:
            bar = limits.steady if self.spread < limits.calm else limits.keep
        else:
            bar = limits.regain if distance <= limits.near else limits.rediscover
        is_like = self._dip(candidate) <= limits.dips.allowed(spreads)
        return is_like and bar.is_met(candidate, expected)

    def _dip(self, candidate: Candidate) -> float:
        """How far its likeness falls short of the usual one, in wavers."""
        if candidate.likeness is None:
            return -math.inf
        usual = self.usual_likeness - min(_RELENTING * self.lost_frames, _MOST_RELENTING)
        return (usual - candidate.likeness) / (self.waver + _LEAST_WAVER)

    def _best(self, candidates: list[Candidate], expected: Box) -> Candidate | None:
        limits = self.thresholds

        def merit(candidate: Candidate) -> float:
            return (
                candidate.score
                + limits.continuity * candidate.box.overlap(expected)
                - limits.cut_off_penalty * candidate.cut_off
                - _KNOWN_PENALTY * self.neighbours.explain(candidate.box, expected)
            )

        return max(candidates, key=merit, default=None)

    def accept(self, candidates: Iterable[Candidate], expected: Box) -> Candidate | None:
        return self._best([each for each in candidates if self._passes(each, expected)], expected)

    def suspect(
        self, glimpses: Iterable[Candidate], expected: Box, found: Candidate | None
    ) -> Candidate | None:
        """What a wide search saw that is worth a closer look, unless it was `found` already."""
        passing = [each for each in glimpses if self.thresholds.suspect.is_met(each, expected)]
        best = self._best(passing, expected)
        is_known = best and found and best.box.overlap(found.box) > SAME_OBJECT
        return None if is_known and not self.doubts(found) else best

    def doubts(self, accepted: Candidate | None) -> bool:
        return accepted is None or accepted.cut_off

    def trusts(self, accepted: Candidate) -> bool:
        return accepted.score >= self.thresholds.trust and not accepted.cut_off

    def after(self, accepted: Candidate | None, seen: Iterable[Candidate], expected: Box) -> Judge:
        notable = (each.box for each in seen if each.score >= _NOTABLE)
        sure = accepted.box if accepted and self.trusts(accepted) else None
        neighbours = self.neighbours.after(notable, sure, expected)
        if accepted is None:
            return replace(self, lost_frames=self.lost_frames + 1, neighbours=neighbours, upset=1.0)
        usual, waver = self.usual_likeness, self.waver
        if accepted.likeness is not None:
            waver += _HABITUATION * (abs(accepted.likeness - usual) - waver)
            usual += _HABITUATION * (accepted.likeness - usual)
        upset = max(_CALMING * self.upset, 1 - accepted.score, 1 - accepted.box.overlap(expected))
        return Judge(self.thresholds, 0, neighbours, usual_likeness=usual, waver=waver, upset=upset)

    def chance(self, accepted: Candidate) -> float:
        """That its box is on the target."""
        odds = self.thresholds.odds
        return odds.chance(accepted.score, self.upset) if odds else accepted.score

    def lost_score(self, rejected: Iterable[Candidate]) -> float:
        """Below any score while tracking, and higher the nearer a candidate came."""
        closest = max((each.score for each in rejected), default=0.0)
        odds, least = self.thresholds.odds, self.thresholds.keep.score
        return min(closest, 0.99) * (odds.chance(0.0, upset=1.0) if odds else least)
