"""Turns the paths that a user names into a corpus, packing those that are not packs yet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

from srrt_core.datasets.folders import split_part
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


def _state_of(path: str, ignoring: Path) -> str:
    """Changes when a file of the data does, so that mended labels are packed anew."""
    root, part = split_part(path)
    # A single video's labels lie beside it.
    files = root.resolve().rglob("*") if root.is_dir() else root.resolve().parent.iterdir()
    theirs = (file for file in files if ignoring.resolve() not in file.parents and file.is_file())
    states = sorted((str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in theirs)
    return digest([], root.resolve(), part, states)[:16]


def _subjects(path: str, run_folder: Path) -> list[Subject]:
    if pack_files(Path(path)):
        return read_pack(Path(path))
    folder = run_folder / "packs" / _state_of(path, ignoring=run_folder)
    build_once(folder, lambda empty: pack(path, frozenset(), empty))
    return read_pack(folder)


def gather(
    paths: Sequence[str], shares: Sequence[float] | None, excluded: frozenset[str], run_folder: Path
) -> Corpus:
    """Without `shares`, each path counts by the root of its number of pictures."""
    if shares and len(shares) != len(paths):
        raise ValueError(f"--shares takes a number for each path: {len(paths)}, not {len(shares)}")
    everything = [_subjects(path, run_folder) for path in paths]
    sources = [[s for s in source if s.name.lower() not in excluded] for source in everything]
    exclusions.report(excluded, (subject.name for source in everything for subject in source))
    for path, source in zip(paths, sources, strict=True):
        if not source:
            raise ValueError(f"{path}: all of it is excluded")
    by_size = [math.sqrt(sum(len(subject.rows) for subject in source)) for source in sources]
    return Corpus(sources, shares or by_size)
