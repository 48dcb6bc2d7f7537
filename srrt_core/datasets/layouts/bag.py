"""A bag, with ground truth in a file beside it, on one of its topics, or nowhere."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from srrt_core.datasets.bags.files import bag_name
from srrt_core.datasets.layouts import plain
from srrt_core.datasets.layouts.candidate import Candidate
from srrt_core.datasets.sequence import BAG, Sequence


def candidate(path: Path, truth: str | Path | None, topic: str | None) -> Candidate:
    # Two topics of one bag are two sequences, which must not share stored results.
    name = bag_name(path) + (topic or "").replace("/", "-")
    return Candidate(name, BAG, path.parent, partial(_read, path, name, truth, topic))


def _read(path: Path, name: str, truth: str | Path | None, topic: str | None) -> list[Sequence]:
    from srrt_core.datasets.bags.sequences import read_sequences  # Only a bag needs its libraries.

    if truth is None:
        files = (plain.truths_in(path) if path.is_dir() else []) or plain.truths_beside(path)
        if len(files) > 1:
            raise ValueError(f"{path}: {plain.several_truths(files)}")
        truth = files[0] if files else None
    else:
        truth = Path(truth) if Path(truth).is_file() else str(truth)
    return read_sequences(path, name, topic, truth)
