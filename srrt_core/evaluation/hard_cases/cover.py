"""A patch of its own scene hides the target, while a look-alike shows beside it."""

from __future__ import annotations

import math
import random
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from srrt_core.datasets.sequence import Sequence
from srrt_core.datasets.source import Frame
from srrt_core.evaluation.hard_cases.excerpt import (
    LONG_ABSENCE,
    EditedFrames,
    Excerpt,
    Offset,
)
from srrt_core.evaluation.hard_cases.look_alike import Disguise
from srrt_core.evaluation.hard_cases.patches import cut_out, grown, paste_softly
from srrt_core.geometry import Box, Image

_LOOK_ALIKE_FRAMES = range(LONG_ABSENCE.start, LONG_ABSENCE.stop + 15)
# On each side, as shares of the target's size.
_COVER_MARGIN = 0.1
"""Hides what sticks out of the true box."""
_COVER_FADE = 0.2
_LOOK_ALIKE_FADE = 0.15
_PATCH_REACH = 2
"""In a crowd, the scenery right beside the target is often a neighbour."""


@dataclass(frozen=True)
class CoverFrames(EditedFrames):
    patch_offset: Offset
    """From the target to the scenery that is copied over it."""
    look_alike_offset: Offset
    disguise: Disguise

    def edit(self, indices: list[int]) -> Iterator[Frame]:
        for frame in self.excerpt.read(indices):
            box, image = self.excerpt.boxes[frame.index], frame.image.copy()
            if frame.index in self.absence:
                solid, whole = _cover_areas(box)
                scenery = cut_out(frame.image, whole.shifted(*self.patch_offset))
                paste_softly(image, scenery, whole, solid)
            if frame.index in _LOOK_ALIKE_FRAMES:
                solid, whole = _look_alike_areas(box)
                twin = self.disguise.look_alike(frame.image, box, whole)
                offset = self.look_alike_offset
                paste_softly(image, twin, whole.shifted(*offset), solid.shifted(*offset))
            yield replace(frame, image=image)


def plan_cover(
    excerpt: Excerpt, _: Collection[Sequence], lots: random.Random
) -> CoverFrames | None:
    hidden = [excerpt.boxes[index] for index in LONG_ABSENCE]
    copied = [excerpt.boxes[index] for index in _LOOK_ALIKE_FRAMES]
    patches = _offsets_beside(excerpt, hidden, map(_cover_areas, hidden), _PATCH_REACH)
    twins = _offsets_beside(excerpt, copied, map(_look_alike_areas, copied), reach=1)
    if not (patches and twins and all(map(excerpt.holds, copied))):
        return None
    [onset], target = excerpt.read([LONG_ABSENCE.start]), hidden[0]
    patch = min(patches, key=lambda offset: _mismatch(onset.image, target, offset))
    area = grown(target, _LOOK_ALIKE_FADE)
    disguise = Disguise.choose(onset.image, target, area, excerpt.is_grey, lots)
    return CoverFrames(excerpt, LONG_ABSENCE, patch, lots.choice(twins), disguise)


def _mismatch(image: Image, target: Box, offset: Offset) -> float:
    """How unlike the target's surroundings the scenery at `offset` is.

    The likest patch stands out least, and is seldom the rest of the object that was boxed.
    """
    _, area = _cover_areas(target)
    own, scenery = (cut_out(image, box) for box in (area, area.shifted(*offset)))
    rim = np.concatenate([own[0], own[-1], own[:, 0], own[:, -1]])
    return float(np.abs(scenery - np.median(rim, axis=0)).mean())


def _cover_areas(target: Box) -> tuple[Box, Box]:
    """The opaque part, and the whole with its soft edge."""
    solid = grown(target, _COVER_MARGIN)
    return solid, grown(solid, _COVER_FADE)


def _look_alike_areas(target: Box) -> tuple[Box, Box]:
    return target, grown(target, _LOOK_ALIKE_FADE)


def _offsets_beside(
    excerpt: Excerpt, targets: list[Box], areas: Iterable[tuple[Box, Box]], reach: int
) -> list[Offset]:
    """Those that keep each area's opaque part in view, up to `reach` steps from the target.

    One step takes an area just clear of what is hidden.
    """
    solids, wholes = zip(*areas, strict=True)
    pairs = list(zip(wholes, (grown(target, _COVER_MARGIN) for target in targets), strict=True))
    across = math.ceil(max(whole.width + target.width for whole, target in pairs) / 2)
    down = math.ceil(max(whole.height + target.height for whole, target in pairs) / 2)
    steps = range(-reach, reach + 1)
    offsets = [(x * across, y * down) for x in steps for y in steps if x or y]
    return [o for o in offsets if all(excerpt.holds(solid.shifted(*o)) for solid in solids)]
