"""The confidence rule with the learned regulator's foresight."""

from __future__ import annotations

from dataclasses import dataclass, replace

from srrt_core.bases import Candidate
from srrt_core.geometry import Box, Image
from srrt_core.regulators import Regulator
from srrt_core.regulators.confidence import ConfidenceRule
from srrt_core.regulators.learned.regulator import LearnedRegulator, Verdict

_SURE = 0.6
_HOPEFUL = 0.2
_AGREEMENT = 0.2
_BY_VERDICT = False


@dataclass(frozen=True)
class JoinedRegulator(Regulator):
    rule: ConfidenceRule
    learned: LearnedRegulator
    verdict: Verdict | None = None

    @property
    def narrowest(self) -> float:
        return self.rule.narrowest

    def started(self, frame: Image, box: Box) -> JoinedRegulator:
        return replace(self, learned=self.learned.started(frame, box))

    def glanced(self, frame: Image, expected: Box) -> JoinedRegulator:
        return replace(self, verdict=self.learned.verdict(frame, expected))

    def lead(self, accepted: Candidate | None) -> Box | None:
        if self.verdict is None or self.verdict.certainty < (_SURE if accepted else _HOPEFUL):
            return None
        place = self.verdict.place
        agrees = accepted and not accepted.cut_off and accepted.box.overlap(place) > _AGREEMENT
        return None if agrees else place

    def widen(self, radius: float, doubtful: bool) -> float | None:
        if not _BY_VERDICT:
            return self.rule.widen(radius, doubtful)
        if not doubtful or radius > self.narrowest or self.verdict is None:
            return None
        return max(self.learned.serving(self.verdict), self.rule.radii[1])

    def after(self, frame: Image, accepted: Candidate | None, radius: float) -> JoinedRegulator:
        return replace(self, learned=self.learned.after(frame, accepted, radius))
