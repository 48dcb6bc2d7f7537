"""Picks the frames that show how a tracker failed, and pictures them."""

from __future__ import annotations

import base64
import logging
from dataclasses import dataclass

import cv2
import numpy as np

from srrt_core.datasets.sequence import Sequence
from srrt_core.evaluation.comparison import Comparison
from srrt_core.evaluation.trace import Array
from srrt_core.geometry import Box, Image, crop

logger = logging.getLogger(__name__)

_FAILURES_SHOWN = 2
_THUMBNAIL_SIZE = 168
_CONTEXT = 2.2
_TRUTH_COLOUR, _BOX_COLOUR, _PADDING = (90, 230, 60), (220, 60, 255), (40, 40, 40)


@dataclass(frozen=True)
class Moment:
    frame: int
    caption: str
    truth: Box | None
    box: Box | None


def spells(flags: Array) -> list[tuple[int, int]]:
    """The first and last row of each unbroken stretch of true rows."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], flags, [0]])))
    return [(int(first), int(end) - 1) for first, end in edges.reshape(-1, 2)]


def notable_moments(run: Comparison) -> list[Moment]:
    """The start of the longest failures, and the first of the widest searches."""
    trace = run.trace
    failing = run.judged & np.where(run.visible, ~run.on_target, trace.reported)
    captions = {}
    if len(trace.radii) and trace.radii.max() > trace.radii.min():
        captions[int(trace.radii.argmax())] = f"widest search, radius {trace.radii.max():.3g}"
    # An absence in the middle of a failure does not end it.
    failures = [
        first + np.flatnonzero(failing[first : last + 1]) for first, last in spells(~run.on_target)
    ]
    for rows in sorted(filter(len, failures), key=len, reverse=True)[:_FAILURES_SHOWN]:
        first, last = int(rows[0]), int(rows[-1])
        kind = "off target" if trace.reported[first] else "lost"
        kind = kind if run.visible[first] else "box while absent"
        captions[first] = f"{kind}, until {trace.indices[last]}" if last > first else kind
    return [
        Moment(int(trace.indices[row]), caption, _box(run.truth[row]), _box(trace.boxes[row]))
        for row, caption in sorted(captions.items())
    ]


def picture_moments(sequence: Sequence, moments: list[Moment]) -> dict[Moment, str]:
    """A JPEG in base 64 for each moment whose frame can be read."""
    pictures = {}
    try:
        for frame in sequence.frames.read(sorted({moment.frame for moment in moments})):
            for moment in moments:
                if moment.frame == frame.index:
                    pictures[moment] = _thumbnail(frame.image, moment)
    except (ValueError, OSError) as error:
        logger.warning("the report lacks pictures of %s: %s", sequence.name, error)
    return pictures


def _box(row: Array) -> Box | None:
    return None if np.isnan(row[0]) else Box(*row.tolist())


def _thumbnail(image: Image, moment: Moment) -> str:
    area = _area_to_show([box for box in (moment.truth, moment.box) if box], Box.of_frame(image))
    picture = crop(image, area, _THUMBNAIL_SIZE, _PADDING)
    for box, colour in (moment.truth, _TRUTH_COLOUR), (moment.box, _BOX_COLOUR):
        if box:
            drawn = box.relative_to(area).placed_in(Box.of_frame(picture))
            cv2.rectangle(picture, tuple(map(round, drawn)), colour, 2)
    _, encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])
    return base64.b64encode(encoded.tobytes()).decode()


def _area_to_show(boxes: list[Box], frame: Box) -> Box:
    """A square about the boxes, with some context, and as far inside the frame as it fits."""
    boxes = boxes or [frame]
    x, y = min(box.x for box in boxes), min(box.y for box in boxes)
    both = Box(x, y, max(box.right for box in boxes) - x, max(box.bottom for box in boxes) - y)
    side = max(both.width, both.height, 1) + _CONTEXT * max(max(box[2:]) for box in boxes)
    side = min(side, max(frame.width, frame.height))
    middle = [
        min(max(centre, side / 2), length - side / 2) if side < length else length / 2
        for centre, length in zip(both.centre, frame[2:], strict=True)
    ]
    return Box.centred(middle[0], middle[1], side, side)
