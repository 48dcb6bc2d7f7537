"""An object that was already there while the target was seen elsewhere is not the target.

This needs no difference in looks, so it also rules out an exact twin that keeps its place.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2

from srrt_core.geometry import MEAN_COLOUR, Box, Image, Point, SearchRegion, crop
from srrt_core.motion import roomy
from srrt_core.neighbours import is_apart

_RADIUS, _SIZE = 11.0, 176  # of the picture, in which the target then spans 16 pixels
_MARGIN = 10  # pixels of it by which the object may have moved, or the camera's motion be off
# Squared, from what was there, in the object's own variance. Raising it rules out more twins, and
# also a target that is faint against its background.
_MOST_DIFFERENCE = 0.35
_WHOLE = 0.85  # of the expected area. A half-hidden target would give the picture a wrong scale.
_RENEWAL = 8  # frames after which a new picture is due
_LIFETIME = 90  # frames. It bounds the harm of a picture that was taken on a wrong track.


@dataclass(frozen=True, eq=False)
class Alibis:
    """A picture of the target's surroundings."""

    pixels: Image
    target: Box
    """Where the target then stood, moved with the scenery since."""
    age: int = 0
    is_placed: bool = True
    """The camera's motion has been known ever since."""

    @classmethod
    def of(cls, frame: Image, target: Box) -> Alibis:
        return cls(_picture(frame, _area(target), _SIZE), target)

    def after(self, frame: Image, firm: Box, expected: Box) -> Alibis:
        is_whole = roomy(firm).area >= _WHOLE * expected.area
        return Alibis.of(frame, firm) if is_whole and self.age >= _RENEWAL else self

    def entering(self, pan: Point | None) -> Alibis:
        moved = self.target.shifted(*pan) if pan else self.target
        return Alibis(self.pixels, moved, self.age + 1, self.is_placed and pan is not None)

    def has_one(self, frame: Image, box: Box) -> bool:
        """Whether the object in `box` is in the picture too, apart from the target."""
        area = _area(self.target)
        seen = roomy(self.target).moved_to(*box.centre)
        side = round(_SIZE / _RADIUS)
        left, top = (round(_SIZE * each) - _MARGIN for each in seen.relative_to(area)[:2])
        end = side + 2 * _MARGIN
        is_pictured = min(left, top) >= 0 and max(left, top) + end <= _SIZE
        if not (is_pictured and self.is_placed and self.age < _LIFETIME):
            return False
        around = self.pixels[top : top + end, left : left + end]
        patch = _picture(frame, seen, side)
        difference, _, (x, y), _ = cv2.minMaxLoc(cv2.matchTemplate(around, patch, cv2.TM_SQDIFF))
        contrast = patch.size * float(patch.var(axis=(0, 1)).mean())
        was = Box(*(each / _SIZE for each in (left + x, top + y, side, side))).placed_in(area)
        return difference < _MOST_DIFFERENCE * contrast and is_apart(was, self.target)


def _picture(frame: Image, area: Box, size: int) -> Image:
    """Softened, so that two still match when they are half a pixel apart."""
    return cv2.GaussianBlur(crop(frame, area, size, MEAN_COLOUR), (3, 3), 0)


def _area(target: Box) -> Box:
    return SearchRegion(roomy(target), _RADIUS).box
