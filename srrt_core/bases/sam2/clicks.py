"""Decides which object a click means, when nothing is known of its size."""

from __future__ import annotations

from collections.abc import Callable

from srrt_core.bases.sam2.masks import bounds, isolate
from srrt_core.geometry import Box, Point
from srrt_core.runtime import Array

# Of the frame's shorter side. At each, the network resolves objects from a tenth of it upward.
_VIEWS = (1.4, 0.6, 0.25, 0.1)
_LEAST_VIEW = 48.0  # pixels
_MARGIN = 0.03  # of the view. A mask that reaches into it is ground, sky, or too large to judge.
_LEAST_SHARE = 0.06  # of the view's side
# The predicted overlap that a mask needs. Raising it refuses more clicks on plain ground.
_LEAST_QUALITY = 0.3


def outline(
    whole: Box, point: Point, segment: Callable[[Box, Point], list[tuple[Array, float]]]
) -> Box | None:
    """The box that most views agree on. `segment` gives a view's masks and their qualities."""
    found: list[tuple[Box, float]] = []
    for share in _VIEWS:
        side = max(share * min(whole[2:]), _LEAST_VIEW)
        view = Box.centred(*point, side, side)
        for logits, quality in segment(view, point):
            box = bounds(isolate(logits, Box.centred(0.5, 0.5, 0.05, 0.05)))
            if box and quality >= _LEAST_QUALITY and _is_clear(box):
                found.append((box.placed_in(view).intersection(whole), quality))

    def support(box: Box) -> float:
        return sum(quality * box.overlap(other) ** 2 for other, quality in found)

    return max((box for box, _ in found if min(box[2:]) >= 2), key=support, default=None)


def _is_clear(box: Box) -> bool:
    """Whether it holds the click, lies well inside the view and is large enough to be seen."""
    return (
        _MARGIN < min(box.x, box.y, 1 - box.right, 1 - box.bottom) <= 0.5
        and max(box.x, box.y) <= 0.5 <= min(box.right, box.bottom)
        and max(box[2:]) >= _LEAST_SHARE
    )
