"""TrackingNet: `CHUNK/anno/NAME.txt`, with `CHUNK/frames/NAME/` or `CHUNK/zips/NAME.zip`."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from srrt_core.datasets.folders import list_folder
from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.layouts.candidate import Candidate, annotated, withheld
from srrt_core.datasets.sequence import TRACKINGNET, Sequence


def find(folder: Path) -> list[Candidate]:
    has_frames = (folder / "frames").is_dir() or (folder / "zips").is_dir()
    if not has_frames or not (folder / "anno").is_dir():
        return []
    is_train = folder.name.upper().startswith("TRAIN")
    subset, rank = ("train", 1) if is_train else ("test", 0)
    return [
        Candidate(truth.stem, TRACKINGNET, folder, partial(_read, truth, is_train), subset, rank)
        for truth in list_folder(folder / "anno")
        if truth.suffix == ".txt"
    ]


def _read(truth: Path, is_train: bool) -> Sequence:
    chunk, name = truth.parents[1], truth.stem
    unpacked, archive = chunk / "frames" / name, chunk / "zips" / f"{name}.zip"
    frames = ImageFiles.at(archive if archive.is_file() and not unpacked.is_dir() else unpacked)
    if is_train:
        return annotated(name, TRACKINGNET, frames, truth)
    return withheld(name, TRACKINGNET, frames, truth)
