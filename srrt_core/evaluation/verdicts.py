"""How often the learned regulator names the right class, apart from any base tracker."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from srrt_core.bases import Candidate
from srrt_core.datasets.sequence import Sequence
from srrt_core.evaluation.trace import Array, Sampling
from srrt_core.motion import roomy
from srrt_core.regulators.learned.regulator import LearnedRegulator
from srrt_core.regulators.learned.settings import CLASSES, class_of


def confusion(
    unstarted: LearnedRegulator, sequences: Iterable[Sequence], sampling: Sampling
) -> Array:
    """True class x verdict, in frames. Each frame is glanced at around the last true box."""
    counts = np.zeros((len(CLASSES),) * 2, int)
    for sequence in sequences:
        expected = roomy(sequence.start)
        for frame in sampling.frames(sequence.frames):
            truth = sequence.boxes[frame.index]
            if frame.index == 0:
                regulator = unstarted.started(frame.image, expected)
            elif frame.index not in sequence.unlabelled:
                verdict = regulator.verdict(frame.image, expected).chosen
                counts[class_of(expected.radius_to_hold(truth) if truth else np.inf), verdict] += 1
                seen = Candidate(truth, 1.0) if truth else None
                regulator = regulator.after(frame.image, seen, CLASSES[verdict])
                expected = roomy(truth) if truth else expected
    return counts
