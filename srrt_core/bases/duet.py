"""A base tracker made of two: a cheap scout does every search, and an expert checks on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from srrt_core.bases import BaseTracker, Candidate, Query, Sighting, gaze
from srrt_core.bases.fusion import FAINT, Evidence, fuse
from srrt_core.geometry import Box, Image, SearchRegion
from srrt_core.track import Silhouette

SCOUT_RADIUS = 2.5  # within a narrow search. It sees best so, and in doubt the expert sees it all.
# What the scout needs to answer alone, besides no rival: a score, no sudden drop in it, and an
# overlap with the expected box. Stricter ones cost time.
_SURE, _DROP, _STEADY = 0.65, 0.08, 0.4
_PROMISING = 0.3  # the scout's score for which a second look, or one in a loss, calls the expert
_SWELLING = 1.15  # of a side since the last check. A box that takes in a neighbour leaves with it.
# What leaves the scout alone for longer: both overlaps with the joined box, and the expert's score.
_HARMONY, _CONVINCED = 0.7, 0.5
# A mask's area, in the joined box's, beyond which it has spread to the whole, and is not learnt.
_SPREAD = 1.5


@dataclass(frozen=True)
class _Check:
    """What came of the expert's last sighting."""

    silhouette: Silhouette | None
    box: Box
    correction: Box = Box(0.0, 0.0, 1.0, 1.0)
    """The box to report, relative to the scout's own."""
    scout_score: float = 1.0


@dataclass(frozen=True)
class _Memory:
    scout: Any
    expert: Any
    grasp: float
    """How well the expert made out the marked target, from 0 to 1."""
    check: _Check
    leave: int = 0
    """The searches that the scout was then given to do alone."""
    done_alone: int = 0


class Duet:
    def __init__(self, scout: BaseTracker, expert: BaseTracker, longest_leave: int) -> None:
        self._scout, self._expert, self._longest_leave = scout, expert, longest_leave

    def start(self, frame: Image, box: Box, region: SearchRegion) -> tuple[_Memory, Candidate]:
        scout, _ = self._scout.start(frame, box, region)
        expert, first = self._expert.start(
            frame, box, gaze.close_on(region.expected, region.radius)
        )
        return _Memory(scout, expert, first.score, _Check(first.silhouette, box)), first

    def search(self, frame: Image, queries: Sequence[Query]) -> list[Sighting]:
        scouted = self._scout.search(frame, list(map(_errand, queries)))
        questions = list(map(_question, queries, scouted))
        answers = iter(self._expert.search(frame, list(filter(None, questions))))
        return [
            _joined(query, sighting, next(answers) if question else None)
            for query, sighting, question in zip(queries, scouted, questions, strict=True)
        ]

    def remember(
        self, memory: _Memory, frame: Image, candidate: Candidate, trusted: bool
    ) -> _Memory:
        scouted, mask, was_asked, instead = candidate.evidence
        scout = memory.scout
        if seen := scouted or instead:
            # Taught a corrected box that nobody checked, it would be corrected twice, and run away.
            taught = replace(seen, box=candidate.box, score=mask.score) if mask else seen
            scout = self._scout.remember(scout, frame, taught, trusted)
        if mask is None:
            leave = 0 if was_asked else memory.leave
            return replace(memory, scout=scout, leave=leave, done_alone=memory.done_alone + 1)
        is_true = trusted and mask.box.area <= _SPREAD * candidate.box.area
        expert = self._expert.remember(memory.expert, frame, mask, is_true)
        if scouted is None:
            return _Memory(scout, expert, memory.grasp, _Check(mask.silhouette, candidate.box))
        foreseen = memory.check.correction.placed_in(scouted.box)
        harmony = min(map(candidate.box.overlap, (foreseen, mask.box)))
        is_harmony = trusted and mask.score >= _CONVINCED and harmony >= _HARMONY
        leave = min(2 * memory.leave + 1, self._longest_leave) if is_harmony else 0
        correction = candidate.box.relative_to(scouted.box)
        check = _Check(mask.silhouette, candidate.box, correction, scouted.score)
        return _Memory(scout, expert, memory.grasp, check, leave)


def _errand(query: Query) -> Query:
    """For the scout."""
    region = query.region
    if SCOUT_RADIUS < region.radius <= gaze.WIDEST:
        region = replace(region, radius=SCOUT_RADIUS)
    return replace(query, memory=query.memory.scout, region=region)


def _is_plain(found: list[Candidate], query: Query) -> bool:
    best = found[0]
    check: _Check = query.memory.check
    growths = check.correction.placed_in(best.box).relative_to(check.box)[2:]
    return (
        best.score >= max(_SURE, check.scout_score - _DROP)
        and best.box.overlap(query.region.expected) >= _STEADY
        and all(1 / _SWELLING <= each <= _SWELLING for each in growths)
        and gaze.is_unrivalled(found)
    )


def _question(query: Query, scouted: Sighting) -> Query | None:
    """For the expert, if it is needed."""
    memory: _Memory = query.memory
    found = [each for each in scouted.candidates if each.score >= FAINT]
    is_routine = bool(not query.thorough and memory.leave and found and _is_plain(found, query))
    if query.rough or (is_routine and memory.done_alone < memory.leave):
        return None
    # In doubt, the expert alone would not be believed, unless the target may have turned.
    is_promising = found and found[0].score >= _PROMISING
    if query.thorough and not is_promising and not gaze.is_thin(query.region.expected):
        return None
    region = gaze.following(query.region, found)
    return Query(memory.expert, region, query.thorough, routine=is_routine)


def _joined(query: Query, scouted: Sighting, checked: Sighting | None) -> Sighting:
    check: _Check = query.memory.check

    def completed(candidate: Candidate) -> Candidate:
        """One that only the scout saw gets the last check's correction, and its mask."""
        if candidate.evidence.mask:
            return candidate
        box = check.correction.placed_in(candidate.box)
        silhouette = check.silhouette and check.silhouette.moved(check.box, box)
        return replace(candidate, box=box, silhouette=silhouette)

    if checked is None:
        alone = (
            replace(
                each, likeness=None, colours=None, evidence=Evidence(each, None, was_asked=False)
            )
            for each in scouted.candidates
        )
        return Sighting(query.region, tuple(map(completed, alone)))
    fused = fuse(scouted.candidates, checked.candidates, query.region.expected, query.memory.grasp)
    return Sighting(query.region, tuple(map(completed, fused)))
