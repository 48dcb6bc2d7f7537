"""Finds annotated sequences, in whichever layout they are stored."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path

from srrt_core.datasets.folders import counting_order, split_part
from srrt_core.datasets.layouts.candidate import Candidate
from srrt_core.datasets.layouts.search import search
from srrt_core.datasets.sequence import BrokenSequence, Sequence

logger = logging.getLogger(__name__)


def find_sequences(
    path: str | Path, truth: str | Path | None = None
) -> tuple[list[Sequence], list[BrokenSequence]]:
    """The sequences at or under `path`, sorted by name, and those that could not be read.

    `PATH:SUBSET` picks a benchmark's split or version, and `PATH:/topic` a bag's images.
    `truth` names the ground truth of a single video, image folder or bag: a file, or a topic of
    the bag. Raises `ValueError` if `path` holds no sequence at all.
    """
    root, part = split_part(path)
    # Layouts go by names, which "." and ".." hide; but a link keeps the name that it was given.
    root = root.resolve() if root.name in ("", "..") else root.absolute()
    topic, subset = (part, None) if part and part.startswith("/") else (None, part)
    candidates = search(root, truth, topic)
    if not candidates:
        raise ValueError(
            f"{root}: no sequence found; one is a video, an image folder or a bag, "
            "with its groundtruth.txt"
        )
    sequences, broken = [], []
    for candidate, name in _name_apart(_choose(candidates, subset, root), root):
        try:
            sequences += [
                replace(sequence, name=name + sequence.name.removeprefix(candidate.name))
                for sequence in candidate.sequences()
            ]
        except (ValueError, OSError) as error:
            broken.append(BrokenSequence(name, str(error)))
    return sorted(sequences, key=lambda sequence: counting_order(sequence.name)), broken


def _choose(candidates: list[Candidate], subset: str | None, root: Path) -> list[Candidate]:
    """The subset asked for, or else each dataset's usual one: a mean over several means nothing."""
    if subset is not None:
        chosen = [c for c in candidates if c.subset.lower() == subset.lower()]
        if not chosen:
            held = ", ".join(sorted({c.subset for c in candidates if c.subset})) or "none"
            raise ValueError(f"{root}: has no subset {subset!r}; its subsets: {held}")
        return chosen
    lowest = {c.dataset: c.rank for c in sorted(candidates, key=lambda c: -c.rank)}
    for name, count in Counter(c.subset for c in candidates if c.rank > lowest[c.dataset]).items():
        logger.info("left out %d sequences; name %s:%s to use them", count, root, name)
    return [candidate for candidate in candidates if candidate.rank == lowest[candidate.dataset]]


def _name_apart(candidates: list[Candidate], root: Path) -> list[tuple[Candidate, str]]:
    """Namesakes get the folders that they are in as a prefix, and failing that a number."""

    def prefixed(candidate: Candidate) -> str:
        folders = candidate.folder.parts[len(root.parts) :]
        return "-".join([*(name for name in folders if name != candidate.name), candidate.name])

    totals = Counter(candidate.name for candidate in candidates)
    named, seen = [], Counter[str]()
    for candidate in candidates:
        name = prefixed(candidate) if totals[candidate.name] > 1 else candidate.name
        seen[name] += 1
        named.append((candidate, name if seen[name] == 1 else f"{name}-{seen[name]}"))
    return named
