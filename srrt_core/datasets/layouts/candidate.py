"""What a layout reports: sequences that are found at once and read only when chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from srrt_core.datasets.annotations import boxes_by_frame, read_annotations
from srrt_core.datasets.sequence import PLAIN, Sequence
from srrt_core.datasets.source import FrameSource
from srrt_core.datasets.table import read_flags
from srrt_core.geometry import Box


@dataclass(frozen=True)
class Candidate:
    name: str
    dataset: str
    folder: Path
    read: Callable[[], Sequence | list[Sequence]]
    """Raises `ValueError` or `OSError`. Only a bag gives a list."""
    subset: str = ""
    """The split or version of its dataset that it belongs to."""
    rank: int = 0
    """Of a dataset's subsets, those of the lowest rank found are used unless the user chooses."""

    def sequences(self) -> list[Sequence]:
        found = self.read()
        return found if isinstance(found, list) else [found]


def annotated(
    name: str,
    dataset: str,
    frames: FrameSource,
    truth: Path,
    *,
    boxes: tuple[Box | None, ...] | None = None,
    hidden: Iterable[int] = (),
    attributes: Iterable[str] = (),
    also_read: Iterable[Path] = (),
) -> Sequence:
    """Join frames to their `boxes`, read from `truth` unless given, and blank the `hidden` ones."""
    if boxes is None:
        annotations = read_annotations(truth, lenient=dataset != PLAIN)
        frames = frames.counted(len(boxes_by_frame(annotations, frames.count)))
        boxes = boxes_by_frame(annotations, frames.count)
    if len(boxes) != frames.count:
        raise ValueError(f"{truth}: {len(boxes)} boxes for {frames.count} frames")
    if boxes[0] is None:
        raise ValueError(f"{truth}: the target is absent in the first frame, where trackers start")
    hidden_boxes = {index: box for index in hidden if index and (box := boxes[index])}
    return Sequence(
        name,
        dataset,
        frames,
        start=boxes[0],
        boxes=tuple(None if index in hidden_boxes else box for index, box in enumerate(boxes)),
        attributes=frozenset(attributes),
        hidden_boxes=hidden_boxes,
        annotation_files=(truth, *also_read),
    )


def withheld(name: str, dataset: str, frames: FrameSource, truth: Path) -> Sequence:
    """A test sequence, which gives only its first box; or all, if the user has the rest."""
    start, *rest = read_boxes(truth)
    if rest or start is None:
        return annotated(name, dataset, frames, truth)
    return Sequence(name, dataset, frames, start, withheld=True, annotation_files=(truth,))


def read_boxes(truth: Path) -> tuple[Box | None, ...]:
    """A benchmark's boxes."""
    return boxes_by_frame(read_annotations(truth, lenient=True), None)


def read_frame_flags(file: Path, frames: FrameSource) -> list[int]:
    flags = read_flags(file)
    if len(flags) != frames.count:
        raise ValueError(f"{file}: {len(flags)} flags for {frames.count} frames")
    return flags
