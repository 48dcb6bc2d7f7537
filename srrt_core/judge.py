"""Accepts or rejects candidates. Nothing else decides that a target is lost."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from srrt_core.bases import Candidate
from srrt_core.geometry import SAME_OBJECT, Box
from srrt_core.neighbours import Neighbours
from srrt_core.overview import Pan
from srrt_core.palette import Palette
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
# For so many lost frames, what is over so many spreads away cannot be the target. Stricter ones
# refuse more twins, and delay finding a target that has really leapt.
_VIGIL, _REACH = 16, 20.0
_VIGIL_SECONDS = 0.8  # at most, since a slow or a busy tracker sees few frames
_LONG_VIGIL = 90  # nor, for so many, a known look-alike. It may be the target, if the track slid.
_CALMING = 0.97  # of the upset, each frame
_DEEPEST_DIP = 0.45  # in likeness, however much the target wavers
# From this many spreads away, the colours may be only so strange, and more with each lost frame.
_FAR, _STRANGEST, _COLOUR_RELENTING = 10.0, 1.35, 0.02
_STRANGEST_WEAK = 2.0  # and so strange nearer by, unless the sighting is firm
# The usual size follows a smaller one within these seconds, and a larger one by this each frame.
_RECEDING, _APPROACHING = 0.3, 0.3
# Under this share of the usual size, each part that is missing asks so much more of the score.
_MOST, _PER_MISSING = 0.8, 2.0
_PER_UNFAMILIAR = 6.0  # and so much for the usual likeness that is missing
_RESTLESS = 0.2  # the spread from which blur and quick turns explain a weak or shrunken sighting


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
    outliers: Neighbours = field(default_factory=Neighbours)
    """What was seen beyond the target's reach in this loss."""
    adrift: bool = False
    """The picture has cut to another scene since the last sighting, so no place is near."""
    has_bearings: bool = True
    """The camera's motion has been known in every frame since the last sighting."""
    spread: float = 0.0
    """Of the target's motion."""
    usual_likeness: float = 0.85
    waver: float = 0.05
    """How far the likeness typically is from the usual one."""
    upset: float = 0.0
    """From 0 to 1: how lately the track could have changed hands, in a loss or a weak sighting."""
    palette: Palette = field(default_factory=Palette)
    usual_size: float = 0.0
    """The square root of the area; 0 until it is known."""
    seconds: float = 0.0
    """Since the last frame."""
    seconds_lost: float = 0.0

    def entering(self, pan: Pan, spread: float, seconds: float = 0.0) -> Judge:
        neighbours = Neighbours() if pan.is_cut else self.neighbours.entering(pan.shift)
        return replace(
            self,
            neighbours=neighbours,
            outliers=self.outliers.entering(pan.shift),
            adrift=self.adrift or pan.is_cut,
            has_bearings=self.has_bearings and pan.shift is not None,
            spread=spread,
            seconds=seconds,
            seconds_lost=self.seconds_lost + seconds if self.lost_frames else 0.0,
        )

    def knowing(self, look_alike: Box) -> Judge:
        return replace(self, neighbours=self.neighbours.noting([look_alike]))

    def _spreads(self, box: Box, expected: Box) -> float:
        return (_distance(box, expected) - 1) / (self.spread + _LEAST_SPREAD)

    def _is_out_of_reach(self, box: Box, expected: Box) -> bool:
        return self._spreads(box, expected) > _REACH or self.outliers.explain(box, expected)

    def rules_out(self, box: Box, expected: Box) -> bool:
        """As the end of a loss, however alike it is."""
        if not (self.lost_frames and self.has_bearings):
            return False
        is_vigil = self.lost_frames < _VIGIL and self.seconds_lost < _VIGIL_SECONDS
        if is_vigil and self._is_out_of_reach(box, expected):
            return True
        return self.lost_frames < _LONG_VIGIL and self.neighbours.explain(box, expected)

    def _passes(self, candidate: Candidate, expected: Box) -> bool:
        limits = self.thresholds
        if self.rules_out(candidate.box, expected):
            return False
        is_other = self.neighbours.explain(candidate.box, expected)
        distance = _distance(candidate.box, expected) - limits.leeway * self.spread
        goes_on = self.lost_frames <= limits.grace and distance <= limits.close and not is_other
        spreads = self._spreads(candidate.box, expected)
        spreads += _LOST_SPREADS if self.lost_frames else 0
        if goes_on and spreads <= _FAR and limits.turn.is_met(candidate, expected):
            return True
        if is_other or self.adrift or self.lost_frames > limits.patience:
            bar, spreads = limits.rediscover, math.inf
        elif goes_on:
            bar = limits.steady if self.spread < limits.calm else limits.keep
        else:
            bar = limits.regain if distance <= limits.near else limits.rediscover
        return bar.is_met(candidate, expected) and self._is_like(candidate, spreads)

    def _is_like(self, candidate: Candidate, spreads: float) -> bool:
        if candidate.likeness is None:
            return True
        if candidate.colours is not None and (spreads > _FAR or self.finds_weak(candidate)):
            strangest = _STRANGEST if spreads > _FAR else _STRANGEST_WEAK
            strangest += _COLOUR_RELENTING * self.lost_frames
            if self.palette.strangeness(candidate.colours) > strangest:
                return False
        usual = self.usual_likeness - min(_RELENTING * self.lost_frames, _MOST_RELENTING)
        dip = self.thresholds.dips.allowed(spreads) * (self.waver + _LEAST_WAVER)
        return candidate.likeness >= usual - min(dip, _DEEPEST_DIP)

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
        possible = (each for each in glimpses if not self.rules_out(each.box, expected))
        passing = [each for each in possible if self.thresholds.suspect.is_met(each, expected)]
        best = self._best(passing, expected)
        is_known = best and found and best.box.overlap(found.box) > SAME_OBJECT
        return None if is_known and not self.doubts(found) else best

    def doubts(self, accepted: Candidate | None) -> bool:
        return accepted is None or accepted.cut_off

    def trusts(self, accepted: Candidate) -> bool:
        return accepted.score >= self.thresholds.trust and not accepted.cut_off

    def finds_weak(self, accepted: Candidate) -> bool:
        """One without a likeness was carried, which only an easy one is."""
        return accepted.likeness is not None and accepted.score < self.thresholds.firm

    def vouches_for(self, accepted: Candidate) -> bool:
        """Not for what may be its cover, nor for a last visible part, whose size would mislead."""
        least = self.thresholds.report
        if least is None or self.spread >= _RESTLESS:
            return True
        share = math.sqrt(accepted.box.area) / self.usual_size if self.usual_size else 1.0
        asked = least + _PER_MISSING * max(_MOST - share, 0.0)
        asked += _PER_UNFAMILIAR * max(self.thresholds.familiar - self.usual_likeness, 0.0)
        return accepted.score >= min(asked, self.thresholds.whole)

    def _size_after(self, accepted: Candidate) -> float:
        size = math.sqrt(accepted.box.area)
        is_whole = accepted.score >= self.thresholds.whole
        usual = min(self.usual_size or size, size if is_whole else math.inf)
        pace = _APPROACHING if size > usual else 1 - math.exp(-self.seconds / _RECEDING)
        return usual * (size / usual) ** pace

    def after(self, accepted: Candidate | None, seen: Iterable[Candidate], expected: Box) -> Judge:
        notable = [each.box for each in seen if each.score >= _NOTABLE]
        sure = accepted.box if accepted and self.trusts(accepted) else None
        neighbours = self.neighbours.after(notable, sure, expected)
        if accepted is None:
            far = (box for box in notable if self._is_out_of_reach(box, expected))
            return replace(
                self,
                lost_frames=self.lost_frames + 1,
                neighbours=neighbours,
                outliers=self.outliers.noting(far),
                upset=1.0,
            )
        usual, waver = self.usual_likeness, self.waver
        if accepted.likeness is not None:
            waver += _HABITUATION * (abs(accepted.likeness - usual) - waver)
            usual += _HABITUATION * (accepted.likeness - usual)
        upset = max(_CALMING * self.upset, 1 - accepted.score, 1 - accepted.box.overlap(expected))
        palette = self.palette
        if accepted.colours is not None and not self.finds_weak(accepted):
            palette = palette.after(accepted.colours)
        return Judge(
            self.thresholds,
            neighbours=neighbours,
            usual_likeness=usual,
            waver=waver,
            upset=upset,
            palette=palette,
            usual_size=self._size_after(accepted),
        )

    def chance(self, accepted: Candidate) -> float:
        """That its box is on the target."""
        odds = self.thresholds.odds
        return odds.chance(accepted.score, self.upset) if odds else accepted.score

    def lost_score(self, rejected: Iterable[Candidate]) -> float:
        """Below any score while tracking, and higher the nearer a candidate came."""
        closest = max((each.score for each in rejected), default=0.0)
        odds, least = self.thresholds.odds, self.thresholds.keep.score
        return min(closest, 0.99) * (odds.chance(0.0, upset=1.0) if odds else least)
