"""Finds training data: whatever `srrt eval` reads, COCO, ImageNet VID, and images with masks."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from srrt_core.datasets.layouts import find_sequences
from srrt_core.datasets.objects import coco, masks, vid
from srrt_core.datasets.objects.labelled import Clip, Mark, Picture, thinned
from srrt_core.datasets.sequence import Sequence

logger = logging.getLogger(__name__)


def find_clips(path: str) -> list[Clip]:
    """Raises `ValueError` if `path` holds nothing to train on."""
    for layout in (vid, masks, coco) if Path(path).exists() else ():
        if clips := layout.find(Path(path)):
            return clips
    sequences, broken = find_sequences(path)
    labelled = [sequence for sequence in sequences if sequence.boxes and not sequence.withheld]
    if not labelled:
        reason = broken[0].reason if broken else "its sequences have no box beyond the first"
        raise ValueError(f"{path}: nothing to train on: {reason}")
    for sequence in broken:
        logger.warning("Left out %s: %s", sequence.name, sequence.reason)
    return [Clip(sequence.name, partial(_read, sequence)) for sequence in labelled]


def _read(sequence: Sequence) -> Iterator[Picture]:
    boxes = {index: box for index in thinned(len(sequence.boxes)) if (box := sequence.boxes[index])}
    for frame in sequence.frames.read(boxes):
        yield Picture(frame.index, frame.image, {0: Mark(boxes[frame.index])})
