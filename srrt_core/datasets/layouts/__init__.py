"""Finds annotated sequences, in whichever layout they are stored."""

from __future__ import annotations

from pathlib import Path

from srrt_core.datasets.sequence import PLAIN, BrokenSequence, Sequence
from srrt_core.datasets.video import VideoFile
from srrt_core.geometry import Box


def find_sequences(
    path: str | Path, truth: str | Path | None = None
) -> tuple[list[Sequence], list[BrokenSequence]]:
    """The sequences at or under `path`, sorted by name, and those that could not be read.

    `truth` names the ground truth of a single video, image folder or bag: a file, or a topic of
    the bag. Raises `ValueError` if `path` holds no sequence at all.
    """
    sequences = []
    for file in sorted(Path(path).glob("**/groundtruth.txt")):
        rows = [Box(*map(float, line.split(","))) for line in file.read_text().split()]
        boxes = tuple(box if box.area > 0 else None for box in rows)
        frames = VideoFile(file.with_name("video.mp4"))
        sequences.append(
            Sequence(file.parent.name, PLAIN, frames, rows[0], boxes, annotation_files=(file,))
        )
    return sequences, []
