"""Where an expert looks. It sees few pixels, and best what fills much of them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from srrt_core.bases import Candidate
from srrt_core.geometry import Box, SearchRegion

# Its radii: around what is plainly the target, and in doubt. Beyond that, it follows the scout.
CLOSE, WIDEST = 2.2, 3.0
_LEAST_VIEW = 64.0  # pixels. A tiny target that is enlarged further has no outline to find.
# Its region is less elongated than this, and nearly square for a thin target that the scout has
# missed, which may have turned.
_MOST_ELONGATION, _THIN, _SQUARISH = 2.5, 3.0, 1.25
_MISSED = 0.4  # the scout's score
_RIVAL = 0.3  # the scout's score for another object, from which it may be mistaken


def is_thin(box: Box) -> bool:
    return max(box[2:]) >= _THIN * min(box[2:])


def is_unrivalled(found: Sequence[Candidate]) -> bool:
    """The first of what the scout has `found`."""
    return all(other.score < _RIVAL for other in found[1:])


def close_on(box: Box, widest: float) -> SearchRegion:
    return _around(box, min(CLOSE, widest), _MOST_ELONGATION)


def following(region: SearchRegion, found: Sequence[Candidate]) -> SearchRegion:
    """For a search of `region`, in which the scout has `found` these, the best first."""
    expected = region.expected
    is_missed = not found or found[0].score < _MISSED
    if found:
        best = found[0]
        if not (is_missed or best.cut_off) and is_unrivalled(found):
            return close_on(best.box.at_least(expected), region.radius)
        if (reach := expected.radius_to_hold(best.box)) > 0.8 * WIDEST:
            expected = expected.moved_to(*expected.towards(best.box, 1 - 1 / reach).centre)
    elongation = _SQUARISH if is_missed and is_thin(expected) else _MOST_ELONGATION
    return _around(expected, region.radius, elongation)


def _around(box: Box, radius: float, elongation: float) -> SearchRegion:
    short, long = sorted(box[2:])
    box = box.thickened(min(long / elongation, _THIN * short))
    return SearchRegion(box, min(max(radius, _LEAST_VIEW / math.sqrt(box.area)), WIDEST))
