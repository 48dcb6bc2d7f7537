"""Turns the paths that a user names into a corpus, packing those that are not packs yet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

from srrt_core.datasets.objects import find_clips
from srrt_core.runtime.cache import build_once, digest
from srrt_core.training import exclusions
from srrt_core.training.corpus import Corpus
from srrt_core.training.pack import Subject, pack_files, read_pack, write_pack


def pack(path: str, excluded: frozenset[str], folder: Path) -> None:
    if pack_files(Path(path)):
        raise ValueError(f"{path} is a pack already; `srrt train` takes it, with --exclude too")
    clips = find_clips(path)
    exclusions.report(excluded, (clip.name for clip in clips))
    write_pack([clip for clip in clips if clip.name.lower() not in excluded], folder)


def _subjects(path: str, packs: Path) -> list[Subject]:
    if pack_files(Path(path)):
        return read_pack(Path(path))
    names = [clip.name for clip in find_clips(path)]
    folder = packs / digest([], Path(path).resolve(), names)[:16]
    build_once(folder, lambda empty: pack(path, frozenset(), empty))
    return read_pack(folder)


def gather(
    paths: Sequence[str], shares: Sequence[float] | None, excluded: frozenset[str], packs: Path
) -> Corpus:
    """Without `shares`, each path counts by the root of its number of pictures."""
    if shares and len(shares) != len(paths):
        raise ValueError(f"--shares gives {len(shares)} numbers for {len(paths)} paths")
    everything = [_subjects(path, packs) for path in paths]
    sources = [[s for s in source if s.name.lower() not in excluded] for source in everything]
    exclusions.report(excluded, (subject.name for source in everything for subject in source))
    for path, source in zip(paths, sources, strict=True):
        if not source:
            raise ValueError(f"{path}: all of it is excluded")
    by_size = [math.sqrt(sum(len(subject.rows) for subject in source)) for source in sources]
    return Corpus(sources, shares or by_size)
