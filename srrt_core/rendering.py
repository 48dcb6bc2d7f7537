"""Draws tracks on frames, and writes frames to a video."""

from __future__ import annotations

from pathlib import Path

import cv2

from srrt_core.geometry import Image
from srrt_core.track import Track


def draw_track(image: Image, track: Track) -> Image:
    """A BGR copy of `image` that shows the track. `image` is left as it is."""
    canvas = image.copy()
    for box in filter(None, (track.region, track.box)):
        cv2.rectangle(canvas, tuple(map(round, box)), (80, 220, 60), 2)
    return canvas


class VideoWriter:
    """Writes BGR or grey frames to `path`, at the first frame's size."""

    def __init__(self, path: str | Path, rate: float) -> None:
        self._path, self._rate = Path(path), rate
        self._writer: cv2.VideoWriter | None = None

    def write(self, image: Image) -> None:
        if self._writer is None:
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            self._writer = cv2.VideoWriter(str(self._path), codec, self._rate, image.shape[1::-1])
        self._writer.write(image)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()

    def __enter__(self) -> VideoWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
