"""Finds out from a table's header which column holds what."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from srrt_core.datasets import regions
from srrt_core.datasets.table import Line
from srrt_core.geometry import Box

_SPELLINGS = {
    "left": "x left xmin minx xtl tlx topleftx xleft",
    "top": "y top ymin miny ytl tly toplefty ytop",
    "width": "w width",
    "height": "h height",
    "right": "right xmax maxx xbr brx",
    "bottom": "bottom ymax maxy ybr bry",
    "centre_x": "cx xc centerx centrex xcenter xcentre",
    "centre_y": "cy yc centery centrey ycenter ycentre",
    "frame": "frame frameid frameno framenumber frameindex frameidx",
    "stamp": "stamp timestamp headerstamp",
    "absent": "absent absence lost islost outofview",
    "present": "present visible exist exists",
    **{f"{axis}{corner}": f"{axis}{corner}" for axis in "xy" for corner in range(5)},
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}

# The sets of columns that make a box, the most telling first.
_POLYGONS = [tuple(f"{axis}{n + first}" for n in range(4) for axis in "xy") for first in (0, 1)]
_SIZED = [(*corner, "width", "height") for corner in (("left", "top"), ("x0", "y0"), ("x1", "y1"))]
_CORNERS = [("left", "top", "right", "bottom"), ("x0", "y0", "x1", "y1"), ("x1", "y1", "x2", "y2")]
_CENTRED = ("centre_x", "centre_y", "width", "height")
_FORMS = [*_POLYGONS, *_SIZED, *_CORNERS, _CENTRED]

_TRUTH_WORDS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Columns:
    places: Mapping[str, int]
    form: tuple[str, ...]
    """The columns that give the box."""
    width: int

    @classmethod
    def named_in(cls, header: Line) -> Columns | None:
        """None if the line does not name a box's columns."""
        meanings = [_meaning(cell) for cell in header.cells]
        form = next((form for form in _FORMS if set(form) <= set(meanings)), None)
        if form is None:
            return None
        if repeated := [name for name in form if meanings.count(name) > 1]:
            raise header.error(f"two columns give the box's {repeated[0]}")
        return cls({name: place for place, name in enumerate(meanings)}, form, len(meanings))

    @property
    def box_places(self) -> list[int]:
        return [self.places[name] for name in self.form]

    def box(self, line: Line, *, lenient: bool) -> Box | None:
        if any(line.cells[self.width :]):
            raise line.error(f"{len(line.cells)} values under a header of {self.width} columns")
        if self._flag(line, "absent") is True or self._flag(line, "present") is False:
            return None
        values = [line.value(place) for place in self.box_places]
        if self.form in _POLYGONS:
            return regions.polygon(line, values)
        if self.form in _CORNERS:
            values[2:] = values[2] - values[0], values[3] - values[1]
        box = Box.centred(*values) if self.form == _CENTRED else Box(*values)
        return regions.rectangle(line, box, lenient=lenient)

    def _flag(self, line: Line, name: str) -> bool | None:
        place = self.places.get(name, len(line.cells))
        if place >= len(line.cells) or not line.cells[place]:
            return None
        word = line.cells[place].lower()
        return _TRUTH_WORDS[word] if word in _TRUTH_WORDS else line.value(place) != 0


def contradicts_plain_order(header: Line) -> bool:
    """Whether it names any of four columns as something else than x, y, width and height."""
    meanings = [_meaning(cell) for cell in header.cells]
    return len(meanings) == 4 and not any(
        all(meaning in ("", plain) for meaning, plain in zip(meanings, form, strict=True))
        for form in _SIZED
    )


def _meaning(cell: str) -> str:
    without_unit = re.sub(r"\(.*\)|\[.*\]", "", cell.lower())
    word = re.sub(r"[^a-z0-9]", "", without_unit)
    return _MEANINGS.get(re.sub(r"^(bbox|box|bb|gt)|(px|pixels)$", "", word), "")
