"""An object that was already there while the target was seen elsewhere is not the target.

This needs no difference in looks, so it also rules out an exact twin that keeps its place.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2

from srrt_core.geometry import Box, Image, Point, SearchRegion, in_colour, thumbnail
from srrt_core.motion import roomy
from srrt_core.neighbours import is_apart

_RADIUS = 40.0  # of the picture, as far as the frame goes
_SIDE = 16  # pixels that the target spans in it. With fewer, twins slip through.
# How far the object may have moved, or the camera's motion be off: in the target's size, or if that
# is more, in its distance from the target, since the camera also rolls and zooms.
_MARGIN, _FAR_MARGIN = 0.65, 0.15
# Squared, from what was there, in the object's own variance. Raising it rules out more twins, and
# also a target that is faint against its background.
_MOST_DIFFERENCE = 0.35
_WHOLE = 0.85  # of the expected area. A half-hidden target would give the picture a wrong scale.
_RENEWAL = 12  # frames after which a new picture is due


@dataclass(frozen=True, eq=False)
class Alibis:
    """A picture of the target's surroundings."""

    pixels: Image
    area: Box
    """What it shows."""
    target: Box
    """Where the target then stood. Both have moved with the scenery since."""
    age: int = 0
    is_placed: bool = True
    """The camera's motion has been known ever since."""

    @classmethod
    def of(cls, frame: Image, target: Box) -> Alibis:
        unit = roomy(target)
        area = _whole_pixels(SearchRegion(unit, _RADIUS).box, frame)
        return cls(_picture(frame, area, unit), area, target)

    def after(self, frame: Image, firm: Box, expected: Box) -> Alibis:
        is_due = self.age >= _RENEWAL and roomy(firm).area >= _WHOLE * expected.area
        return Alibis.of(frame, firm) if is_due else self

    def entering(self, pan: Point | None) -> Alibis:
        if pan is None:
            return replace(self, age=self.age + 1, is_placed=False)
        area, target = self.area.shifted(*pan), self.target.shifted(*pan)
        return Alibis(self.pixels, area, target, self.age + 1, self.is_placed)

    def has_one(self, frame: Image, box: Box) -> bool:
        """Whether the object in `box` is in the picture too, apart from the target."""
        unit, grid = roomy(self.target), Box.of_frame(self.pixels)
        seen = _whole_pixels(unit.moved_to(*box.centre), frame)
        if not (self.is_placed and seen.area):
            return False
        margin = max(_MARGIN, _FAR_MARGIN * math.hypot(*seen.relative_to(unit)[:2]))
        around = seen.scaled(1 + 2 * margin).relative_to(self.area).placed_in(grid)
        around = _whole_pixels(around, self.pixels)
        patch = _picture(frame, seen, unit)
        size = Box.of_frame(patch)
        if around.width < size.width or around.height < size.height:
            return False
        differences = cv2.matchTemplate(_cut_out(self.pixels, around), patch, cv2.TM_SQDIFF)
        difference, _, (x, y), _ = cv2.minMaxLoc(differences)
        contrast = patch.size * float(patch.var(axis=(0, 1)).mean())
        was = size.shifted(around.x + x, around.y + y).relative_to(grid).placed_in(self.area)
        return difference < _MOST_DIFFERENCE * contrast and is_apart(was, self.target)


def _whole_pixels(area: Box, image: Image) -> Box:
    return Box(*map(round, area)).intersection(Box.of_frame(image))


def _cut_out(image: Image, area: Box) -> Image:
    return image[int(area.y) : int(area.bottom), int(area.x) : int(area.right)]


def _picture(frame: Image, area: Box, unit: Box) -> Image:
    """Softened, so that two still match when they are half a pixel apart."""
    width, height = (max(round(_SIDE * each), 1) for each in area.relative_to(unit)[2:])
    pixels = cv2.GaussianBlur(thumbnail(_cut_out(frame, area), width, height), (3, 3), 0)
    return in_colour(pixels)
