"""Short sequences with an absence or a fault of the camera, made out of annotated footage."""

from __future__ import annotations

import logging
import random
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from srrt_core.datasets.sequence import PLAIN, BrokenSequence, Sequence
from srrt_core.evaluation.hard_cases.camera import plan_blind, plan_jerk
from srrt_core.evaluation.hard_cases.cover import plan_cover
from srrt_core.evaluation.hard_cases.cut import plan_cut
from srrt_core.evaluation.hard_cases.excerpt import (
    LENGTH,
    EditedFrames,
    Excerpt,
    UnsuitableError,
    excerpts,
    lots_for,
)
from srrt_core.evaluation.hard_cases.jump import plan_jump
from srrt_core.runtime.cache import digest

logger = logging.getLogger(__name__)

_Planner = Callable[[Excerpt, Collection[Sequence], random.Random], EditedFrames | None]
_PLANNERS: dict[str, _Planner] = {
    "cut": plan_cut,
    "jump": plan_jump,
    "cover": plan_cover,
    "jerk": plan_jerk,
    "blind": plan_blind,
}
HARD_CASES = tuple(_PLANNERS)


@dataclass(frozen=True, kw_only=True)
class HardSequence(Sequence):
    case: str
    recipe: str
    """Changes with how its frames are made, which its files and truth do not show."""


def make_hard_cases(
    sequences: Collection[Sequence],
    cases: Iterable[str] = HARD_CASES,
    footage: Collection[Sequence] | None = None,
) -> tuple[list[HardSequence], list[BrokenSequence]]:
    """Each case of each sequence that suits it, named `NAME+CASE`, and those that were unreadable.

    Cuts go to one of `footage`, by default `sequences`. Pass the whole set to get the same cases
    whichever of its sequences are chosen.
    """
    cases = list(dict.fromkeys(cases))
    for case in cases:
        if case not in _PLANNERS:
            raise ValueError(f"no hard case {case!r}; there are {', '.join(HARD_CASES)}")
    made, broken = [], []
    for sequence in sequences:
        try:
            made += _cases_of(sequence, cases, footage or sequences)
        except (ValueError, OSError) as error:
            broken.append(BrokenSequence(sequence.name, str(error)))
    return made, broken


def _cases_of(
    sequence: Sequence, cases: list[str], footage: Collection[Sequence]
) -> list[HardSequence]:
    made, choices = [], excerpts(sequence)
    for case in cases:
        try:
            made.append(_make(sequence, case, choices, footage))
        except UnsuitableError as reason:
            logger.info("leaving %s out of %s: %s", sequence.name, case, reason)
    return made


def _make(
    sequence: Sequence, case: str, choices: list[Excerpt], footage: Collection[Sequence]
) -> HardSequence:
    if not choices:
        raise UnsuitableError(f"it has no {LENGTH} frames in a row with a true box")
    name = f"{sequence.name}+{case}"
    for excerpt in choices:
        if frames := _PLANNERS[case](excerpt, footage, lots_for(name)):
            return HardSequence(
                name,
                PLAIN,
                frames,
                excerpt.boxes[0],
                frames.truth(),
                annotation_files=sequence.annotation_files,
                case=case,
                recipe=f"{_code_digest()} {name} {excerpt.first}",
            )
    raise UnsuitableError("its target is too large, or too near the frame's edge")


@cache
def _code_digest() -> str:
    return digest(sorted(Path(__file__).parent.glob("*.py")))
