"""GOT-10k: `SPLIT/GOT-10k_Split_N/` with the frames, `groundtruth.txt` and `*.label` files."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path

from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.layouts.candidate import Candidate, annotated, read_frame_flags, withheld
from srrt_core.datasets.sequence import GOT10K, Sequence

_RATE = 10.0
_SPLITS = ("val", "test", "train")


def find(folder: Path) -> list[Candidate]:
    named = re.fullmatch(r"GOT-10k_(Val|Test|Train)_[0-9]+", folder.name)
    if not named and not (folder / "cover.label").is_file():
        return []
    split = named[1].lower() if named else _SPLITS[0]
    read = partial(_read, folder, split)
    return [Candidate(folder.name, GOT10K, folder, read, split, _SPLITS.index(split))]


def _read(folder: Path, split: str) -> Sequence:
    frames, truth = ImageFiles.at(folder, _RATE), folder / "groundtruth.txt"
    if split == "test":
        return withheld(folder.name, GOT10K, frames, truth)
    # The makers' toolkit goes by the visible share, from 0 to 8, and not by absence.label.
    cover = folder / "cover.label"
    hidden = [index for index, share in enumerate(read_frame_flags(cover, frames)) if share == 0]
    return annotated(folder.name, GOT10K, frames, truth, hidden=hidden, also_read=[cover])
