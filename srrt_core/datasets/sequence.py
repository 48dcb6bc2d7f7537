"""One target's run through some frames, with what is known of its true place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from srrt_core.datasets.source import FrameSource
from srrt_core.geometry import Box

# The values of `Sequence.dataset`.
PLAIN = "plain"
BAG = "bag"
OTB = "OTB"
UAV123 = "UAV123"
UAV123_10FPS = "UAV123@10fps"
UAV20L = "UAV20L"
DTB70 = "DTB70"
NFS = "NfS"
LASOT = "LaSOT"
GOT10K = "GOT-10k"
TRACKINGNET = "TrackingNet"
VOT = "VOT"


@dataclass(frozen=True)
class Sequence:
    name: str
    """Unique among the sequences found under one path."""
    dataset: str
    """The layout that it was found in."""
    frames: FrameSource
    """From the frame that the tracker starts on."""
    start: Box
    """The target in frame 0."""
    boxes: tuple[Box | None, ...] = ()
    """The truth, one for each frame and None while the target is absent; empty if there is none."""
    withheld: bool = False
    """A benchmark's test sequence, whose makers give only `start` and score submissions."""
    attributes: frozenset[str] = frozenset()
    """As the dataset names them, in lower case and spelled out; empty if it has none."""
    hidden_boxes: Mapping[int, Box] = field(default_factory=dict, hash=False)
    """The boxes written for frames that flags mark as absent, which are None in `boxes`.

    GOT-10k (`cover` 0) leaves these frames out; on LaSOT the `got10k` toolkit scores them.
    """
    unlabelled: frozenset[int] = frozenset()
    """Frames that the truth says nothing about. None in `boxes`, but no metric may count them."""
    annotation_files: tuple[Path, ...] = ()

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that it is made of. Sequences may share one, so a cache key needs more."""
        return self.frames.files + self.annotation_files


@dataclass(frozen=True)
class BrokenSequence:
    name: str
    reason: str
