"""Walks a folder, offering each place to each layout."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from srrt_core.datasets.bags import is_bag
from srrt_core.datasets.folders import list_folder
from srrt_core.datasets.layouts import bag, got10k, lasot, nfs, otb, plain, trackingnet, uav123, vot
from srrt_core.datasets.layouts.candidate import Candidate

# The first that knows a folder has it, so those with the more telling marks come first.
_LAYOUTS = (uav123, trackingnet, nfs, got10k, lasot, vot, otb, plain)


def search(root: Path, truth: str | Path | None, topic: str | None) -> list[Candidate]:
    if is_bag(root):
        return [bag.candidate(root, truth, topic)]
    if truth is not None:
        if not Path(truth).is_file():
            raise ValueError(f"{truth}: no such ground-truth file")
        if root.is_dir() and len(list(_walk(root, topic, set()))) > 1 and not plain.truths_in(root):
            raise ValueError(f"{root}: holds several sequences, and --truth is for a single one")
        return plain.find_footage(root, Path(truth))
    if root.is_dir():
        return list(_walk(root, topic, set()))
    if root.suffix.lower() in plain.TABLE_SUFFIXES:
        raise ValueError(f"{root}: name the sequence's video or folder, not a text file")
    return plain.find_footage(root, plain.shared_truth(root))


def _walk(folder: Path, topic: str | None, visited: set[Path]) -> Iterator[Candidate]:
    if folder.resolve() in visited:  # Links can make a loop.
        return
    visited.add(folder.resolve())
    for layout in _LAYOUTS:
        if found := layout.find(folder):
            yield from found
            return
    if plain.is_footage(folder):
        yield from plain.find_footage(folder, plain.shared_truth(folder))
        return
    for entry in list_folder(folder):
        try:
            if is_bag(entry):
                yield bag.candidate(entry, None, topic)
            elif entry.is_dir():
                yield from _walk(entry, topic, visited)
            elif plain.is_footage(entry):
                yield from plain.find_footage(entry)
        except (OSError, ValueError) as error:
            yield plain.refused(entry, str(error))
