"""The paper's regulator at work: its two references, its verdict and the locking-state update."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from srrt_core.bases import Candidate
from srrt_core.geometry import Box, Image, network_input
from srrt_core.motion import roomy
from srrt_core.regulators import Regulator, wide_enough
from srrt_core.regulators.learned.settings import (
    CANDIDATE_RADIUS,
    CLASSES,
    REFERENCE_RADIUS,
    RegulatorSettings,
)
from srrt_core.runtime import Array, Program


class Verdict(NamedTuple):
    chosen: int
    """An index into `CLASSES`."""
    place: Box
    """Where the target most likely is."""
    certainty: float
    """The probability of that place."""


@dataclass(frozen=True, eq=False)
class _Reference:
    """Encoded only when a verdict needs it, since most are replaced before that."""

    pixels: Image
    refer: Program

    @cached_property
    def encoded(self) -> Array:
        return self.refer(self.pixels[None])[0]


@dataclass(frozen=True, eq=False)
class LearnedRegulator(Regulator):
    programs: Mapping[str, Program]
    settings: RegulatorSettings
    radii: tuple[float, ...] = CLASSES
    """The searches on offer. A class gets the narrowest that is wide enough, or else the widest."""
    locking: float = 2
    """K: the narrowest searches in a row that renew the dynamic reference. Raising it keeps the
    reference purer, and staler."""
    references: tuple[_Reference, ...] = ()
    """The initial one and the dynamic one."""
    locked: int = 0

    @property
    def narrowest(self) -> float:
        return self.radii[0]

    def _reference(self, frame: Image, box: Box) -> _Reference:
        pixels = network_input(frame, box.scaled(REFERENCE_RADIUS), self.settings.reference_size)
        return _Reference(pixels, self.programs["refer"])

    def started(self, frame: Image, box: Box) -> LearnedRegulator:
        return replace(self, references=(self._reference(frame, box),) * 2, locked=0)

    def verdict(self, frame: Image, expected: Box) -> Verdict:
        area = expected.scaled(CANDIDATE_RADIUS)
        pixels = network_input(frame, area, self.settings.candidate_size)
        references = (each.encoded for each in self.references)
        [classes], [places] = self.programs["classify"](pixels[None], *references)
        chosen = int(np.argmax(classes))
        if not self.settings.points:
            return Verdict(chosen, expected, 0.0)
        return Verdict(chosen, *_likeliest(places, expected))

    def serving(self, verdict: Verdict) -> float:
        return wide_enough(self.radii, CLASSES[verdict.chosen])

    def choose(self, frame: Image, expected: Box) -> float:
        return self.serving(self.verdict(frame, expected))

    def after(self, frame: Image, accepted: Candidate | None, radius: float) -> LearnedRegulator:
        if accepted is None or radius > self.narrowest:
            return replace(self, locked=0)
        if self.locked + 1 < self.locking:
            return replace(self, locked=self.locked + 1)
        dynamic = self._reference(frame, roomy(accepted.box))
        return replace(self, references=(self.references[0], dynamic), locked=0)


def _likeliest(logits: Array, expected: Box) -> tuple[Box, float]:
    """The peak of a map of places, and its probability. "Gone" is one more place, at logit 0."""
    top = max(logits.max(), 0)
    odds = np.pad(np.exp(logits - top), 1)
    row, column = np.unravel_index(logits.argmax(), logits.shape)
    near = odds[row : row + 3, column : column + 3] + 1e-30
    cell = np.array([column, row]) + np.array([near.sum(0), near.sum(1)]) @ (-1, 0, 1) / near.sum()
    shift = (cell / (len(logits) - 1) - 0.5) * (CANDIDATE_RADIUS - REFERENCE_RADIUS) * expected[2:]
    place = expected.moved_to(*(expected.centre + shift).tolist())
    return place, float(near.sum() / (odds.sum() + np.exp(-top)))
