"""Works out which frames to track in, and from which box, when a user names one source."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path

from srrt_core.datasets.frames import is_camera, open_frames
from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.layouts import find_sequences
from srrt_core.datasets.sequence import Sequence
from srrt_core.datasets.source import FrameSource
from srrt_core.geometry import Box

_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Footage:
    frames: FrameSource
    box: Box | None
    """None if the operator has yet to draw it."""
    inputs: tuple[Path, ...]
    """The files that were read, or will be."""


def choose_footage(
    source: str, box: Box | None, name: str | None, rate: float | None, to_draw: bool
) -> Footage:
    """Without a box given or to draw, the source must be a sequence, or hold one called `name`."""
    if (box or to_draw) and name is None:
        frames = open_frames(source)
        footage = Footage(frames, box, frames.files)
    elif is_camera(source):
        raise ValueError("a camera needs --box, the target in its first frame, and no --target")
    else:
        sequence = _choose_sequence(source, name)
        footage = Footage(
            sequence.frames, None if to_draw else box or sequence.start, sequence.files
        )
    if isinstance(footage.frames, ImageFiles):
        return replace(footage, frames=_played(footage.frames, rate))
    if rate is not None:
        raise ValueError(f"--rate is for image folders; {source} carries its own times")
    return footage


def _played(images: ImageFiles, rate: float | None) -> ImageFiles:
    """As a camera would give them: a broken one does not end the track."""
    if rate is not None and not 0 < rate < math.inf:
        raise ValueError(f"--rate must be positive, not {rate}")
    return replace(images, frame_rate=rate or images.rate, skips_broken=True)


def _choose_sequence(source: str, name: str | None) -> Sequence:
    sequences, broken = find_sequences(source)
    reasons = {sequence.name: sequence.reason for sequence in broken}
    names = [*(sequence.name for sequence in sequences), *reasons]
    if name is None and len(names) == 1:
        [name] = names
    if name not in names:
        shown = ", ".join(names[:_NAMES_SHOWN]) + (", ..." if names[_NAMES_SHOWN:] else "")
        raise ValueError(f"choose one of the sequences in {source} with --target: {shown}")
    if name in reasons:
        raise ValueError(f"{reasons[name]}. To track it all the same, give --box X,Y,W,H")
    return sequences[names.index(name)]
