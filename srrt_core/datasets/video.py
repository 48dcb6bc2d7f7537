"""Frames of a video file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2

from srrt_core.datasets.source import DEFAULT_RATE, Frame, FrameSource


class VideoFile(FrameSource):
    def __init__(self, path: Path) -> None:
        self._path = path
        capture = cv2.VideoCapture(str(path))
        if not capture.isOpened():
            raise ValueError(f"{path}: not a readable video")
        self._rate = capture.get(cv2.CAP_PROP_FPS) or DEFAULT_RATE
        self._count = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))

    @property
    def rate(self) -> float:
        return self._rate

    @property
    def count(self) -> int:
        return self._count

    @property
    def files(self) -> tuple[Path, ...]:
        return (self._path,)

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        capture = cv2.VideoCapture(str(self._path))
        position = -1
        for index in indices:
            while position < index:
                if not capture.grab():
                    return
                position += 1
            yield Frame(index, index / self.rate, capture.retrieve()[1])
