"""Other people's trackers, behind the interface of `Tracker`."""

from __future__ import annotations

from typing import Protocol

from srrt_core.geometry import Box, Image

OPENCV_PEERS = ("opencv-vit", "opencv-nano", "opencv-csrt", "opencv-kcf")
STOCK_SAM2 = "stock-sam2"
PEERS = (*OPENCV_PEERS, STOCK_SAM2)


class Answer(Protocol):
    """The part of a `Track` that is scored."""

    @property
    def box(self) -> Box | None: ...

    @property
    def score(self) -> float: ...

    @property
    def radius(self) -> float: ...


class Follower(Protocol):
    """A `Tracker` or a peer."""

    @property
    def device(self) -> str: ...

    def init(self, frame: Image, box: Box) -> Answer: ...

    def update(self, frame: Image, time: float | None = None) -> Answer: ...
