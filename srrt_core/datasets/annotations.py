"""Reads ground-truth files."""

from __future__ import annotations

import itertools
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from srrt_core.datasets import regions
from srrt_core.datasets.columns import Columns, contradicts_plain_order
from srrt_core.datasets.table import Line, check_decimal_marks, read_lines
from srrt_core.geometry import Box

_NAME_THE_COLUMNS = "name the columns in a header, such as frame,x,y,width,height"

# As seconds this would be the year 5138, so a larger stamp is in milliseconds or a finer unit.
_LATEST_STAMP = 10**11


@dataclass(frozen=True)
class Annotation:
    line: Line
    box: Box | None
    frame: float | None = None
    stamp: int | None = None
    """Nanoseconds."""


def read_annotations(file: Path, *, lenient: bool = False) -> list[Annotation]:
    """One for each row. `lenient` takes any negative size for absence, as benchmarks write it."""
    written = read_lines(file)
    columns, lines = _find_rows(written)
    filled = [line for line in lines if any(line.cells)]
    if not filled:
        problem = "holds no boxes; expected x,y,width,height on each line"
        suspect = next((line for line in written if line.cells[0][:1].isdigit()), None)
        raise suspect.error(f"the file {problem}") if suspect else ValueError(f"{file}: {problem}")
    columns = columns or _guess_columns(filled)
    if not lenient:
        check_decimal_marks(filled, columns.box_places if columns else None)
    annotations = [_read_row(line, columns, lenient) for line in lines]
    boxes = [annotation.box for annotation in annotations if annotation.box]
    if boxes and all(max(box) <= 1 and box.area < 1 for box in boxes):
        raise filled[0].error("the boxes look like fractions of the frame; give them in pixels")
    return annotations


def boxes_by_frame(annotations: list[Annotation], count: int | None) -> tuple[Box | None, ...]:
    """The rows' boxes, which must leave out no frame.

    A row of empty cells is an absent target to pandas and a spacer to a spreadsheet. They are
    dropped if that is what gives `count` rows.
    """
    filled = [annotation for annotation in annotations if any(annotation.line.cells)]
    for before, after in itertools.pairwise(filled):
        if before.frame is not None and after.frame != before.frame + 1:
            raise after.line.error(
                f"frame {after.frame:g} follows frame {before.frame:g}; "
                "give one row for every frame, in order, with NaN while the target is absent"
            )
    numbered = filled[0].frame is not None
    return tuple(row.box for row in (filled if numbered or len(filled) == count else annotations))


def _find_rows(lines: list[Line]) -> tuple[Columns | None, list[Line]]:
    """The header's columns, if there is one, and the rows below any title."""
    columns, start = None, len(lines)
    for place, line in enumerate(lines):
        if not line.is_comment and (line.is_numeric or regions.is_mask(line)):
            if columns is None and place and contradicts_plain_order(lines[place - 1]):
                raise lines[place - 1].error(f"these columns make no box; {_NAME_THE_COLUMNS}")
            start = min(start, place)
            break
        if named := Columns.named_in(line):
            columns, start = named, place + 1
        elif place == start and not re.search("[0-9]|nan", " ".join(line.cells).lower()):
            start += any(line.cells)  # A row of units.
    return columns, [line for line in lines[start:] if not line.is_comment]


def _guess_columns(lines: list[Line]) -> Columns | None:
    """The columns of a file without a header, if its rows start with frame numbers."""
    width = len(_without_padding(lines[0]))
    if width <= 4 or regions.is_mask(lines[0]):
        return None
    firsts = [line.cells[0] for line in lines]
    if not any(firsts == [str(n + first) for n in range(len(lines))] for first in (0, 1)):
        return None
    if width == 5:
        return Columns.named_in(Line(lines[0].file, 0, ("frame", "x", "y", "width", "height")))
    if len(lines) > 2:
        raise lines[0].error(f"frame numbers and {width - 1} more values; {_NAME_THE_COLUMNS}")
    return None


def _read_row(line: Line, columns: Columns | None, lenient: bool) -> Annotation:
    if not any(line.cells):
        return Annotation(line, None)
    if columns is None:
        return Annotation(line, _read_unnamed(line, lenient))
    frame, stamp = columns.places.get("frame"), columns.places.get("stamp")
    return Annotation(
        line,
        columns.box(line, lenient=lenient),
        None if frame is None else _read_frame(line, frame),
        None if stamp is None else _read_stamp(line, stamp),
    )


def _read_unnamed(line: Line, lenient: bool) -> Box | None:
    if regions.is_mask(line):
        return regions.mask(line)
    values = line.values()[: len(_without_padding(line))]
    # VOT writes a lone 0 or 1 where it has no region.
    if all(map(math.isnan, values)) or values in ([0], [1]):
        return None
    if len(values) == 4:
        return regions.rectangle(line, Box(*values), lenient=lenient)
    if len(values) >= 8 and len(values) % 2 == 0:
        return regions.polygon(line, values)
    advice = f"; {_NAME_THE_COLUMNS}" if len(values) > 4 else ""
    raise line.error(
        f"expected x,y,width,height or a polygon's corners, found {len(values)} values{advice}"
    )


def _without_padding(line: Line) -> tuple[str, ...]:
    last = max(place for place, cell in enumerate(line.cells) if cell)
    return line.cells[: last + 1]


def _read_frame(line: Line, column: int) -> float | None:
    try:
        return line.value(column)
    except ValueError:
        return None  # It holds file names.


def _read_stamp(line: Line, column: int) -> int | None:
    try:
        # A float holds too few digits for nanoseconds since 1970.
        stamp = Decimal(line.cells[column].replace(",", "."))
        unit = next(unit for unit in (1, 10**3, 10**6, 10**9) if stamp < _LATEST_STAMP * unit)
        return int(stamp * 10**9 / unit)
    except (ArithmeticError, IndexError, StopIteration, ValueError):
        return None  # Only a bag needs stamps, and it reports the row.
