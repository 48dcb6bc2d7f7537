"""Finds the files of a bag. It goes by their names, since a power loss leaves no metadata.yaml."""

from __future__ import annotations

import re
from pathlib import Path

from srrt_core.datasets.folders import list_folder

_STORAGE_NAME = re.compile(r"(?P<stem>.+?)(_(?P<split>[0-9]+))?\.(mcap|db3)(\.zstd)?", re.I)


def is_bag(path: Path) -> bool:
    """Whether it is a storage file, or a folder whose storage files are parts of one recording."""
    if not path.is_dir():
        return path.name == "metadata.yaml" or _STORAGE_NAME.fullmatch(path.name) is not None
    entries = list_folder(path)
    names = [name for entry in entries if (name := _STORAGE_NAME.fullmatch(entry.name))]
    stems = {name["stem"] for name in names}
    if names and ((path / "metadata.yaml").is_file() or stems == {path.absolute().name}):
        return True
    if len(stems) != 1 or any(entry.is_dir() for entry in entries):
        return False
    # The recorder numbers its files from 0; run_1.mcap and run_2.mcap are a person's two bags.
    return len(names) == 1 or (names[0]["split"] == "0" and all(name["split"] for name in names))


def storage_files(path: Path) -> tuple[Path, ...]:
    """In the order of recording."""
    if not path.is_dir():
        return storage_files(path.parent) if path.name == "metadata.yaml" else (path,)
    files = [file for file in list_folder(path) if _STORAGE_NAME.fullmatch(file.name)]
    if not files:
        raise ValueError(f"{path}: holds no .mcap or .db3 file")
    # A recorder that stopped while compressing a file leaves both; the plain one is whole.
    return tuple(file for file in files if file.with_suffix("") not in files)


def bag_name(path: Path) -> str:
    if path.name == "metadata.yaml":
        return path.parent.name
    return path.name if path.is_dir() else Path(path.name.removesuffix(".zstd")).stem
