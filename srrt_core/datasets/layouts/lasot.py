"""LaSOT and its extension: `CLASS/CLASS-N/` with `img/`, `groundtruth.txt` and absence flags."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.layouts.candidate import Candidate, annotated, read_frame_flags
from srrt_core.datasets.layouts.facts import existing, read_attributes
from srrt_core.datasets.sequence import LASOT, Sequence

_ABSENCE_FILES = ("full_occlusion.txt", "out_of_view.txt")
_ATTRIBUTE_ORDER = "IV POC DEF MB CM ROT BC VC SV FOC FM OV LR ARC"


def find(folder: Path) -> list[Candidate]:
    if not existing(*(folder / name for name in _ABSENCE_FILES)):
        return []
    subset, rank = "", 0
    if lists := _beside_the_classes(folder, "testing_set.txt"):
        is_test = folder.name in lists[0].read_text(encoding="utf-8-sig").split()
        subset, rank = ("test", 0) if is_test else ("train", 1)
    return [Candidate(folder.name, LASOT, folder, partial(_read, folder), subset, rank)]


def _read(folder: Path) -> Sequence:
    frames = ImageFiles.at(folder / "img")
    absences = [folder / name for name in _ABSENCE_FILES]
    hidden = {
        index
        for file in absences
        for index, flag in enumerate(read_frame_flags(file, frames))
        if flag
    }
    flags = _beside_the_classes(folder, f"att/{folder.name}.txt", f"annos/att/{folder.name}.txt")
    return annotated(
        folder.name,
        LASOT,
        frames,
        folder / "groundtruth.txt",
        hidden=hidden,
        attributes=read_attributes(flags, _ATTRIBUTE_ORDER),
        also_read=absences + flags,
    )


def _beside_the_classes(folder: Path, *names: str) -> list[Path]:
    """Files at the dataset's root. The test set's own download has no class folders."""
    return existing(*(root / name for root in folder.parents[:2] for name in names))
