"""Need for Speed: `NAME/RATE/NAME.txt` beside `NAME/RATE/NAME/`, at 30 and 240 Hz."""

from __future__ import annotations

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

from srrt_core.datasets import regions
from srrt_core.datasets.folders import list_folder
from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.layouts.candidate import Candidate, annotated
from srrt_core.datasets.sequence import NFS, Sequence
from srrt_core.datasets.table import Line, read_lines
from srrt_core.geometry import Box

_RATES = ("30", "240")
_FRAMES_MERGED_AT_30 = 8

# The columns, as the VATIC tool writes them: id, left, top, right, bottom, frame, lost, ...
_LOST_COLUMN = 6

logger = logging.getLogger(__name__)


def find(folder: Path) -> list[Candidate]:
    if folder.name not in _RATES:
        return []
    rank = _RATES.index(folder.name)
    return [
        Candidate(truth.stem, NFS, folder, partial(_read, truth), folder.name, rank)
        for truth in list_folder(folder)
        if truth.suffix == ".txt" and truth.with_suffix("").is_dir()
    ]


def _read(truth: Path) -> Sequence:
    frames = ImageFiles.at(truth.with_suffix(""), float(truth.parent.name))
    lines = read_lines(truth)
    # Some 30 Hz sequences ship with the 240 Hz boxes, and some are off by one at the end.
    if round(len(lines) / frames.count) == _FRAMES_MERGED_AT_30:
        lines = lines[::_FRAMES_MERGED_AT_30]
    if lines and abs(len(lines) - frames.count) == 1:
        shared = min(len(lines), frames.count)
        logger.warning(
            "%s: %d boxes for %d frames; using the first %d, as the got10k toolkit does",
            *(truth, len(lines), frames.count, shared),
        )
        lines, frames = lines[:shared], replace(frames, names=frames.names[:shared])
    hidden = [index for index, line in enumerate(lines) if line.value(_LOST_COLUMN) == 1]
    return annotated(truth.stem, NFS, frames, truth, boxes=tuple(map(_box, lines)), hidden=hidden)


def _box(line: Line) -> Box | None:
    left, top, right, bottom = (line.value(column) for column in range(1, 5))
    return regions.rectangle(line, Box(left, top, right - left, bottom - top), lenient=True)
