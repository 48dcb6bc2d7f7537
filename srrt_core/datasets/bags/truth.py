"""Lines ground truth up with a bag's frames."""

from __future__ import annotations

from pathlib import Path

from srrt_core.datasets.annotations import boxes_by_frame, read_annotations
from srrt_core.datasets.bags.frames import BagFrames
from srrt_core.datasets.bags.record import SECOND
from srrt_core.datasets.bags.recording import Label
from srrt_core.geometry import Box

Truth = dict[int, dict[str, Box | None]]
"""Each target's box, by the index of each frame that the truth speaks of."""


def match_labels(labels: list[Label], frames: BagFrames, source: str | Path) -> Truth:
    """Give each frame the nearest label within half a frame's time."""
    reach = SECOND / frames.rate / 2
    nearest: dict[int, tuple[int, Label]] = {}
    for label in labels:
        index = frames.nearest(label.stamp, label.received)
        gap = abs(frames.shots[index].stamp - label.stamp)
        if gap < reach and (index not in nearest or gap <= nearest[index][0]):
            nearest[index] = gap, label
    if not nearest:
        raise ValueError(
            f"{source}: no stamp matches a frame; its first is {labels[0].stamp / SECOND:.3f} s "
            f"and the bag's is {frames.shots[0].stamp / SECOND:.3f} s"
        )
    return {index: label.boxes for index, (_, label) in nearest.items()}


def read_truth_file(file: Path, frames: BagFrames, start: int) -> Truth:
    """Stamped rows, or else one row for each image of the bag, or for each from `start` on."""
    rows = read_annotations(file)
    if any(row.stamp is not None for row in rows):
        labels = []
        for row in (row for row in rows if any(row.line.cells)):
            if row.stamp is None:
                raise row.line.error("the stamp is not a number of seconds or nanoseconds")
            labels.append(Label({"": row.box}, row.stamp))
        return match_labels(labels, frames, file)
    if frames.topic is None:
        raise ValueError(f"{file}: the bag has no images, so the rows need a `stamp` column")
    boxes = boxes_by_frame(rows, frames.count)
    if len(boxes) not in (frames.count, frames.count - start):
        since = f" ({frames.count - start} from the start of tracking)" if start else ""
        raise ValueError(
            f"{file}: {len(boxes)} boxes for {frames.count} frames{since}; "
            "with a `stamp` column, rows are matched to frames by their stamps"
        )
    return {index: {"": box} for index, box in enumerate(boxes, frames.count - len(boxes))}


def boxes_of_target(truth: Truth, target: str) -> dict[int, Box | None]:
    """Empty if the truth is of several targets, of which this is not one."""
    names = {name for boxes in truth.values() for name in boxes}
    if target not in names and len(names) > 1:
        return {}
    name = target if target in names else next(iter(names), "")
    return {index: boxes.get(name) for index, boxes in truth.items()}
