"""What every source of frames offers."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from srrt_core.geometry import Image

DEFAULT_RATE = 30.0
"""Frames per second of a source that does not say."""


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    """From 0, counting the frames that were not read too."""
    time: float
    """Seconds since frame 0."""
    image: Image
    """BGR."""


class FrameSource(ABC):
    """Streams frames, and can be read again. Unless it is live, it pickles."""

    live = False
    """Whether frames come at their own pace and pass if they are not read in time."""

    @property
    @abstractmethod
    def rate(self) -> float:
        """Frames per second."""

    @property
    @abstractmethod
    def count(self) -> int | None:
        """The number of frames, if known. A video's is only its header's claim until `counted`."""

    @property
    @abstractmethod
    def files(self) -> tuple[Path, ...]:
        """The files that the frames come from."""

    @property
    def stamps(self) -> tuple[int, ...]:
        """Each frame's ROS stamp in nanoseconds; empty unless the frames are a bag's."""
        return ()

    @abstractmethod
    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        """The frames at rising `indices`, until either runs out. Others are not converted."""

    def counted(self, expected: int) -> FrameSource:
        """These frames, with a `count` that a read keeps to or else raises `ValueError`."""
        return self

    def every(self, step: int) -> Iterator[Frame]:
        """Frames 0, `step`, 2 * `step` and so on."""
        if step < 1:
            raise ValueError(f"the step between frames must be at least 1, not {step}")
        return self.read(itertools.count(0, step))

    def __iter__(self) -> Iterator[Frame]:
        return self.every(1)
