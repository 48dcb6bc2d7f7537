"""Joins what a scout and an expert saw in one region.

They go wrong in different ways, so what both see counts for more than what either sees alone. The
expert often denies a target that is there, so only its seeing the target elsewhere weighs heavily.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from srrt_core.bases import Candidate
from srrt_core.geometry import SAME_OBJECT, Box, has_turned
from srrt_core.neighbours import is_apart

FAINT = 0.15  # the score under which either has seen nothing
# The mask's area, in the scout's, beyond which it counts for less: it tends to spread from a part
# to the whole. Raising it follows quick growth better.
_ROOM = 1.15
# The expert's grasp at which the two boxes count alike, and how steeply its own gains beyond it.
# A target that it made out badly is often a part, or loosely marked, which the scout keeps better.
_EVEN_GRASP, _GRASP_POWER = 0.66, 6
# The scout's score and overlap from which a mask is on its object, though the expert denies it.
# The expert then learns a look that has changed.
_VOUCHING = 0.6
_SPILT = 0.15  # of the weight of a mask that runs to the region's edge
# Of a cut-off box's area. A smaller mask is a part of a target that has outgrown the search.
_PART = 0.6
_SCOUT_SAY = 0.5  # its share of a joint likeness
# Of the score of what only one of them saw. Raising them loses fewer targets, and more identities.
_SCOUT_ALONE, _EXPERT_ALONE = 0.85, 0.55
_UNSCOUTED = 0.5  # the scout's likeness that is assumed where it saw nothing
_UNCONFIRMED = (0.2, 0.85)  # the likeness of what only the scout saw, at its own of 0 and 1
# The likenesses between which the expert comes to be believed. It is often sure of a neighbour too.
_STRANGE, _FAMILIAR = 0.78, 0.92
# Of the best mask's score, what another of that object needs. A weak one leaves the scout's box
# as it is, and would win for being the steadier.
_RUNNER_UP = 0.7
_OBJECTION = 0.6  # the most of a score that its seeing the target elsewhere takes away
# Of a side: how far the joined box may lie beside a familiar mask. The scout learns the scenery in
# its box, and then lags behind the target. Lowering it follows each error of the mask.
_LEASH = 0.07


class Evidence(NamedTuple):
    scouted: Candidate | None
    mask: Candidate | None
    was_asked: bool = True
    """The expert looked too."""
    instead: Candidate | None = None
    """What the scout saw in a region where it missed the mask's object."""


def _mix(first: float, second: float, share: float) -> float:
    return first + share * (second - first)


def _familiarity(mask: Candidate) -> float:
    return min(max(((mask.likeness or 0) - _STRANGE) / (_FAMILIAR - _STRANGE), 0.0), 1.0)


def _likeness(mask: Candidate, scouts: float) -> float:
    return _mix(mask.likeness or 0, scouts, _SCOUT_SAY)


def _are_one(found: Candidate, mask: Candidate) -> bool:
    overlap = mask.box.overlap(found.box)
    is_seen_by_both = min(found.score, mask.score) >= FAINT and overlap >= SAME_OBJECT
    return is_seen_by_both or min(found.score, overlap) >= _VOUCHING


def _lag(start: float, end: float) -> float:
    """Beyond the leash, from the shifts of two opposite edges. A part within a whole has none."""
    shift = sorted((start, end, 0.0))[1]
    return math.copysign(max(abs(shift) - _LEASH, 0.0), shift)


def _leashed(box: Box, mask: Candidate) -> Box:
    pull = 0.0 if mask.cut_off else mask.score * _familiarity(mask)
    seen = mask.box.relative_to(box)
    across, down = _lag(seen.x, seen.right - 1), _lag(seen.y, seen.bottom - 1)
    return Box(pull * across, pull * down, 1.0, 1.0).placed_in(box)


def fuse(
    scouted: Sequence[Candidate], masks: Sequence[Candidate], expected: Box, grasp: float
) -> Iterator[Candidate]:
    for found in scouted:
        own = [mask for mask in masks if _are_one(found, mask)]
        # A mask on a part of the scout's object, such as a hand before a face, is not elsewhere.
        elsewhere = (mask for mask in masks if is_apart(found.box, mask.box))
        against = (mask.score * _familiarity(mask) for mask in elsewhere)
        support = max((mask.score for mask in own), default=0.0)
        standing = 1 - _OBJECTION * max(max(against, default=0.0) - support, 0.0)
        agreed = [_agreed(found, mask, grasp) for mask in own if mask.score >= _RUNNER_UP * support]
        for each in agreed or [_unconfirmed(found)]:
            yield replace(each, score=standing * each.score)
    for mask in masks:
        alone = replace(mask, evidence=Evidence(None, mask, instead=next(iter(scouted), None)))
        if has_turned(expected, mask.box):
            # The scout's crop is stretched to the old shape, so what it sees says nothing.
            yield alone
        elif not any(_are_one(found, mask) for found in scouted):
            score = mask.score * _mix(_EXPERT_ALONE, 1, _familiarity(mask))
            yield replace(alone, score=score, likeness=_likeness(mask, _UNSCOUTED))


def _unconfirmed(found: Candidate) -> Candidate:
    score, likeness = _SCOUT_ALONE * found.score, _mix(*_UNCONFIRMED, found.likeness or 0)
    return replace(found, score=score, likeness=likeness, evidence=Evidence(found, None))


def _agreed(found: Candidate, mask: Candidate, grasp: float) -> Candidate:
    weight = mask.score**2 * (grasp / _EVEN_GRASP) ** _GRASP_POWER
    weight *= min(_ROOM * found.box.area / mask.box.area, 1) ** 4
    weight *= _SPILT if mask.cut_off else 1
    share = weight / (weight + found.score**2)
    overlap = found.box.overlap(mask.box)
    low, high = sorted((found.score, mask.score))
    return replace(
        found,
        box=mask.box if found.cut_off else _leashed(found.box.towards(mask.box, share), mask),
        cut_off=found.cut_off and (mask.cut_off or mask.box.area < _PART * found.box.area),
        score=_mix(0.75 * high, high + (1 - high) * low, overlap),
        likeness=_likeness(mask, found.likeness or 0),
        silhouette=mask.silhouette,
        evidence=Evidence(found, mask),
    )
