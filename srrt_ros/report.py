"""What the worker made of one image, for the outputs that derive from it."""

from __future__ import annotations

from dataclasses import dataclass

from std_msgs.msg import Header

from srrt_core.geometry import Image
from srrt_core.track import Track


@dataclass(frozen=True, eq=False)
class Report:
    header: Header
    pixels: Image
    """While the camera is stalled, the last that it gave."""
    tracks: dict[str, Track]
    """By id, in the order of `~/tracks`."""
    followed: Track | None
    """The one that the bearing and the pose are of."""

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]
