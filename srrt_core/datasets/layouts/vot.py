"""VOT, short-term and long-term: `NAME/groundtruth.txt`, tags, and perhaps a `sequence` file."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from srrt_core.datasets.folders import is_litter
from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.layouts.candidate import Candidate, annotated
from srrt_core.datasets.layouts.facts import existing
from srrt_core.datasets.sequence import VOT, Sequence
from srrt_core.datasets.source import DEFAULT_RATE
from srrt_core.datasets.table import read_flags

_TAG_SUFFIXES = (".tag", ".label")
_SPELLED_OUT = {"illum change": "illumination change"}


def find(folder: Path) -> list[Candidate]:
    if not (folder / "sequence").is_file() and not _tag_files(folder):
        return []
    return [Candidate(folder.name, VOT, folder, partial(_read, folder))]


def _read(folder: Path) -> Sequence:
    described = existing(folder / "sequence")
    properties = _read_properties(described[0]) if described else {}
    pattern = properties.get("channels.color") or properties.get("channels.ir")
    if pattern is None:
        images = folder / "color" if (folder / "color").is_dir() else folder
    else:
        images = folder / pattern.replace("\\", "/")
        images = images.parent if images.suffix else images
    tags = _tag_files(folder)
    words = [tag.stem.replace("_", " ").replace("-", " ") for tag in tags if any(read_flags(tag))]
    return annotated(
        folder.name,
        VOT,
        ImageFiles.at(images, _rate(properties.get("fps"), folder)),
        folder / properties.get("groundtruth", "groundtruth.txt"),
        attributes=[_SPELLED_OUT.get(word, word) for word in words],
        also_read=described + tags,
    )


def _tag_files(folder: Path) -> list[Path]:
    tags = (path for suffix in _TAG_SUFFIXES for path in folder.glob(f"*{suffix}"))
    return sorted(tag for tag in tags if not is_litter(tag.name))


def _read_properties(file: Path) -> dict[str, str]:
    entries = (line.partition("=") for line in file.read_text(encoding="utf-8-sig").splitlines())
    return {key.strip(): value.strip() for key, _, value in entries}


def _rate(written: str | None, folder: Path) -> float:
    try:
        return float(written or 0) or DEFAULT_RATE
    except ValueError:
        raise ValueError(f"{folder / 'sequence'}: fps is {written!r}, not a number") from None
