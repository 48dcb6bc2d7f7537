"""People's own sequences: a video or images, with a ground-truth file beside it."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import NoReturn

from srrt_core.datasets.folders import list_folder
from srrt_core.datasets.frames import IMAGE_FOLDERS, is_video, open_stored_frames
from srrt_core.datasets.images import is_image
from srrt_core.datasets.layouts.candidate import Candidate, annotated
from srrt_core.datasets.sequence import PLAIN, Sequence
from srrt_core.datasets.track_file import is_track_file

TABLE_SUFFIXES = (".txt", ".csv", ".tsv")

_TRUTH_NAME = r"(ground[ _-]?truth(_rect)?|gt|truth|annotations?|boxes)"


def find(folder: Path) -> list[Candidate]:
    """The sequence that the folder is, if it has a ground-truth file of its own."""
    truths = truths_in(folder)
    if not truths:
        return []
    entries = list_folder(folder)
    if not any(map(_may_hold_frames, entries)) and any(entry.is_dir() for entry in entries):
        return []  # The frames are further down.
    # Several targets are numbered as OTB's are.
    names = [folder.name + Path(truth.stem).suffix for truth in truths]
    if len(set(names)) < len(names):
        return [refused(folder, several_truths(truths))]
    return [_paired(folder, truth, name) for name, truth in zip(names, truths, strict=True)]


def find_footage(footage: Path, truth: Path | None = None) -> list[Candidate]:
    """The sequence of a video or a folder of frames, whose ground truth lies beside it."""
    truths = [truth] if truth else truths_beside(footage)
    if len(truths) == 1:
        return [_paired(footage, truths[0], name_of(footage))]
    problem = (
        several_truths(truths)
        if truths
        else f"no ground truth; expected groundtruth.txt or {name_of(footage)}.txt"
    )
    return [refused(footage, problem)]


def _paired(footage: Path, truth: Path, name: str) -> Candidate:
    return Candidate(name, PLAIN, footage.parent, partial(_read, name, footage, truth))


def is_footage(path: Path) -> bool:
    """Whether it is a video, or a folder with numbered images in it or in its `img`."""
    if not path.is_dir():
        return is_video(path)
    entries = list_folder(path)
    numbered = sum(is_image(entry.name) and entry.stem[-1].isdigit() for entry in entries)
    if numbered > 2 and not any(map(is_video, entries)):
        return True
    folders = [entry for entry in entries if entry.is_dir()]
    return len(folders) == 1 and folders[0].name in IMAGE_FOLDERS and is_footage(folders[0])


def truths_in(folder: Path) -> list[Path]:
    return _tables(folder, rf"{_TRUTH_NAME}(\.[0-9]+)?")


def shared_truth(footage: Path) -> Path | None:
    """The groundtruth.txt beside a video or a lone image folder that has no file of its own."""
    if truths_beside(footage):
        return None
    if footage.is_dir() and footage.name.lower() not in IMAGE_FOLDERS:
        neighbours = (entry for entry in list_folder(footage.parent) if entry != footage)
        if any(entry.is_dir() for entry in neighbours):
            return None
    truths = truths_in(footage.parent)
    return truths[0] if len(truths) == 1 else None


def truths_beside(footage: Path) -> list[Path]:
    """`clip.txt` or `clip_gt.txt` for `clip.mp4` or `clip/`, the more explicit name first."""
    name = re.escape(footage.name if footage.is_dir() else footage.stem)
    folder = footage.parent
    # A tracker scored against its own earlier result would look perfect.
    namesakes = [file for file in _tables(folder, name) if not is_track_file(file)]
    return _tables(folder, rf"{name}[ ._-]{_TRUTH_NAME}") or namesakes


def name_of(footage: Path) -> str:
    name = footage.name if footage.is_dir() else footage.stem
    is_generic = name.lower() in ("video", *IMAGE_FOLDERS)
    return footage.parent.name if is_generic else name


def _may_hold_frames(path: Path) -> bool:
    return is_video(path) or is_image(path.name) or path.name.lower() in IMAGE_FOLDERS


def _tables(folder: Path, stem: str) -> list[Path]:
    pattern = re.compile(rf"{stem}({'|'.join(map(re.escape, TABLE_SUFFIXES))})", re.IGNORECASE)
    return sorted(
        path for path in folder.iterdir() if pattern.fullmatch(path.name) and path.is_file()
    )


def _read(name: str, footage: Path, truth: Path) -> Sequence:
    return annotated(name, PLAIN, open_stored_frames(footage), truth)


def refused(footage: Path, problem: str) -> Candidate:
    def refuse() -> NoReturn:
        raise ValueError(f"{footage}: {problem}")

    return Candidate(name_of(footage), PLAIN, footage.parent, refuse)


def several_truths(files: list[Path]) -> str:
    return f"several ground-truth files ({', '.join(file.name for file in files)}); name one"
