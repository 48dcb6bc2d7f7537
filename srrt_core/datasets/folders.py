"""Lists folders as a person sees them: in counting order, without the system's litter."""

from __future__ import annotations

import re
from pathlib import Path


def counting_order(name: str) -> list[int | str]:
    """A sort key that puts 2 before 10."""
    pieces = re.split(r"([0-9]+)", name.lower())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def list_folder(folder: Path) -> list[Path]:
    entries = (path for path in folder.iterdir() if not is_litter(path.name))
    return sorted(entries, key=lambda path: counting_order(path.name))


def split_part(source: str | Path) -> tuple[Path, str | None]:
    """Split `PATH:PART`, unless a file has that whole name. The path must exist."""
    text = str(source)
    if not text:
        raise ValueError("the path is empty")
    if Path(text).exists():
        return Path(text), None
    path, _, part = text.rpartition(":")
    if path and part and Path(path).exists():
        return Path(path), part
    raise ValueError(f"{text}: no such file or folder")
