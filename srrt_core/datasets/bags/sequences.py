"""Cuts a recording into sequences, one for each time that a target was started."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from srrt_core.datasets.bags.flight import Flight
from srrt_core.datasets.bags.frames import BagFrames
from srrt_core.datasets.bags.record import SECOND
from srrt_core.datasets.bags.recording import Init, Recording
from srrt_core.datasets.bags.truth import Truth, boxes_of_target, match_labels, read_truth_file
from srrt_core.datasets.sequence import BAG, Sequence
from srrt_core.geometry import Box
from srrt_core.inputs import MIN_BOX_SIDE
from srrt_core.track import Track

# How far from the init message's stamp the first frame may be, if the recorder missed that image.
# Raising it starts more boxes on a frame in which the target has moved.
_START_REACH = 0.1 * SECOND

logger = logging.getLogger(__name__)


class RecordedTrack(NamedTuple):
    track: Track
    stamp: int
    received: int


@dataclass(frozen=True)
class BagSequence(Sequence):
    frames: BagFrames
    recorded: tuple[RecordedTrack, ...] = ()
    """What the live tracker reported of this target."""
    flight: Flight | None = None
    """What it takes to repeat that, if the bag has the tracker's events."""


@dataclass(frozen=True)
class _Start:
    target: str
    box: Box
    index: int
    received: int
    flight: Flight | None = None


def read_sequences(
    path: Path, name: str, images: str | None = None, truth: Path | str | None = None
) -> list[Sequence]:
    """`images` names a topic. `truth` is a file if it is a `Path`, and otherwise a topic."""
    recording = Recording.read(path, images, truth if isinstance(truth, str) else None)
    frames = recording.frames
    starts = _find_starts(recording, path)
    labelled: Truth = {}
    if isinstance(truth, Path):
        labelled = read_truth_file(truth, frames, starts[0].index if starts else 0)
    elif truth:
        labelled = match_labels(recording.labels, frames, truth)
    starts = starts or _starts_in_truth(labelled)
    if not starts:
        raise ValueError(f"{path}: has no init message, track or ground truth to give a first box")

    sequences: list[Sequence] = []
    several_targets = len({start.target for start in starts}) > 1
    for start, suffix in zip(starts, _suffixes(starts), strict=True):
        sequence = _cut(recording, name + suffix, start, starts)
        boxes = boxes_of_target(labelled, start.target)
        if several_targets and not _is_of(boxes, start):
            boxes = {}
        if truth and not boxes:
            logger.warning("%s: %s says nothing of target %r", path, truth, start.target)
        sequences.append(_with_truth(sequence, boxes, start.index, truth) if boxes else sequence)
    return sequences


def _find_starts(recording: Recording, path: Path) -> list[_Start]:
    """The start messages; for a target whose message the bag lacks, its first recorded box."""
    starts: list[_Start] = []
    for init, flight in _start_messages(recording):
        try:
            index = _frame_of(init, recording.frames)
        except ValueError as error:
            kind = "a start event" if flight else "an init message"
            logger.warning("%s: left out %s for %r: %s", path, kind, init.target, error)
        else:
            starts.append(_Start(init.target, init.box, index, init.received, flight))
    started = {start.target for start in starts}
    for report in recording.reports:
        for target, track in report.tracks.items():
            if target in started or track.box is None:
                continue
            shown = recording.frames.stamped(report.stamp, report.received)
            if shown is not None:
                logger.info("%s: starting %r from its first recorded box", path, target)
                flown = (f for f in recording.flights if f.start.target == target and f.steps)
                starts.append(_Start(target, track.box, shown, report.received, next(flown, None)))
                started.add(target)
    return sorted(starts, key=lambda start: start.received)


def _start_messages(recording: Recording) -> Iterator[tuple[Init, Flight | None]]:
    """The tracker's events if there are any, since they also tell of services and clicks."""
    for flight in recording.flights:
        start = flight.start
        yield Init(start.target, start.box, start.stamp, start.received), flight
    previous: dict[str, tuple[Box, int]] = {}
    for init in [] if recording.flights else recording.inits:
        # Senders repeat a box until the tracker answers.
        if previous.get(init.target) != (init.box, init.stamp):
            previous[init.target] = init.box, init.stamp
            yield init, None


def _frame_of(init: Init, frames: BagFrames) -> int:
    if not all(map(math.isfinite, init.box)) or min(init.box[2:]) < MIN_BOX_SIDE:
        raise ValueError("its box is one that the tracker refuses")
    if init.stamp == 0:
        return frames.newest(init.received)
    index = frames.nearest(init.stamp, init.received)
    gap = abs(frames.shots[index].stamp - init.stamp)
    if gap > _START_REACH and frames.topic:
        raise ValueError(f"the image nearest to its stamp is {gap / SECOND:.2f} s away")
    return index


def _starts_in_truth(truth: Truth) -> list[_Start]:
    starts: dict[str, _Start] = {}
    for index in sorted(truth):
        for target, box in truth[index].items():
            if box:
                starts.setdefault(target, _Start(target, box, index, 0))
    return list(starts.values())


def _suffixes(starts: list[_Start]) -> list[str]:
    """What tells a bag's sequences apart: the target's id, numbered if it is started again."""
    if len(starts) == 1:
        return [""]
    totals, seen = Counter(start.target for start in starts), Counter[str]()
    suffixes = []
    for target in (start.target for start in starts):
        seen[target] += 1
        number = f".{seen[target]}" if totals[target] > 1 else ""
        suffixes.append(f"-{target}{number}" if target else number)
    return suffixes


def _cut(recording: Recording, name: str, start: _Start, starts: list[_Start]) -> BagSequence:
    """From `start` until its target is started again."""
    own = [other for other in starts if other.target == start.target]
    place = own.index(start)
    # A recorder may log the first track just ahead of the init message that caused it.
    since = start.received if place else -math.inf
    until, stop = math.inf, None
    if own[place + 1 :]:
        until = own[place + 1].received
        stop = max(recording.frames.newest(until), start.index + 1)
    recorded = tuple(
        RecordedTrack(report.tracks[start.target], report.stamp, report.received)
        for report in recording.reports
        if start.target in report.tracks and since <= report.received < until
    )
    frames = recording.frames.between(start.index, stop)
    return BagSequence(name, BAG, frames, start.box, recorded=recorded, flight=start.flight)


def _is_of(boxes: dict[int, Box | None], start: _Start) -> bool:
    """Whether the truth follows the object that this target was started on."""
    known = [(abs(index - start.index), box) for index, box in boxes.items() if box]
    return bool(known) and min(known)[1].overlap(start.box) > 0


def _with_truth(
    sequence: BagSequence, boxes: dict[int, Box | None], first: int, source: Path | str | None
) -> BagSequence:
    indices = range(sequence.frames.count)
    return replace(
        sequence,
        boxes=tuple(boxes.get(first + index) for index in indices),
        unlabelled=frozenset(index for index in indices if first + index not in boxes),
        annotation_files=(source,) if isinstance(source, Path) else (),
    )
