"""UAV123, UAV20L and UAV123@10fps: `anno/VERSION/NAME.txt` and `data_seq/VERSION/FLIGHT/`."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from srrt_core.datasets.folders import list_folder
from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.layouts.candidate import Candidate, annotated
from srrt_core.datasets.layouts.facts import existing, read_attributes, read_facts
from srrt_core.datasets.sequence import UAV20L, UAV123, UAV123_10FPS, Sequence

_ATTRIBUTE_ORDER = "SV ARC LR FM FOC POC OV BC IV VC CM SOB"


class _Version(NamedTuple):
    dataset: str
    frames_folder: str
    stride: int
    """How many frames of the 30 Hz footage each of its frames stands for."""


_VERSIONS = {
    "UAV123": _Version(UAV123, "UAV123", 1),
    "UAV123_10fps": _Version(UAV123_10FPS, "UAV123_10fps", 3),
    "UAV20L": _Version(UAV20L, "UAV123", 1),
}


def find(folder: Path) -> list[Candidate]:
    return [
        Candidate(truth.stem, UAV123, folder, partial(_read, truth, version), subset, rank)
        for rank, (subset, version) in enumerate(_VERSIONS.items())
        if (folder / "anno" / subset).is_dir()
        for truth in list_folder(folder / "anno" / subset)
        if truth.suffix == ".txt"
    ]


def _read(truth: Path, version: _Version) -> Sequence:
    name = truth.stem
    # A long flight is cut into parts that share its folder; UAV20L joins them again.
    ranges = [
        (int(first), int(last))
        for part, (first, last) in read_facts("uav123").items()
        if name in (part, _flight_of(part))
    ]
    if not ranges:
        raise ValueError(f"{truth}: {version.dataset} has no sequence of this name")
    first, last = ((number - 1) // version.stride + 1 for number in (ranges[0][0], ranges[-1][1]))
    folder = truth.parents[2] / "data_seq" / version.frames_folder / _flight_of(name)
    frames = ImageFiles.at(folder, 30 / version.stride).numbered(first, last)
    flags = existing(truth.parent / "att" / truth.name)
    attributes = read_attributes(flags, _ATTRIBUTE_ORDER)
    return annotated(name, version.dataset, frames, truth, attributes=attributes, also_read=flags)


def _flight_of(name: str) -> str:
    return re.sub(r"_[0-9]$", "", name)
