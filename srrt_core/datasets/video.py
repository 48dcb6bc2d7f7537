"""Frames of a video file."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from srrt_core.datasets.source import DEFAULT_RATE, Frame, FrameSource

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".3gp", ".ogv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".h264", ".h265", ".hevc", ".mjpeg"),
)
# These list their frames; the rest give a duration.
_INDEXED_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi")

# The share of the header's frames that a video may lack without a warning. Many containers work
# the count out from a duration, which a sound track can lengthen.
_COUNT_SLACK = 0.02

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class VideoFile(FrameSource):
    location: Path | str
    """A path, or the URL of a file."""
    frame_rate: float
    frame_count: int | None
    exact: bool = False
    """Whether fewer frames than `frame_count` is an error."""

    @classmethod
    def at(cls, location: Path | str) -> VideoFile:
        capture = _open(location)
        rate, count = rate_of(capture), count_of(capture)
        capture.release()
        return cls(location, rate, count)

    @property
    def rate(self) -> float:
        return self.frame_rate

    @property
    def count(self) -> int | None:
        return self.frame_count

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.location,) if isinstance(self.location, Path) else ()

    def counted(self, expected: int) -> VideoFile:
        # Only decoding tells the true count. An index that agrees is held to it during the read.
        if self.count == expected and str(self.location).lower().endswith(_INDEXED_SUFFIXES):
            return replace(self, exact=True)
        capture = _open(self.location)
        count = sum(iter(capture.grab, False))
        capture.release()
        return replace(self, frame_count=count, exact=True)

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        capture = _open(self.location)
        positions = self._advance(capture)
        try:
            for index in indices:
                time = next((time for at, time in positions if at == index), None)
                if time is None:
                    return
                decoded, image = capture.retrieve()
                if not decoded:
                    raise ValueError(f"{self.location}: frame {index} cannot be decoded")
                yield Frame(index, time, image)
        finally:
            capture.release()

    def _advance(self, capture: cv2.VideoCapture) -> Iterator[tuple[int, float]]:
        """Step through the video, giving each frame's index and time."""
        index, time, origin = 0, 0.0, 0.0
        while capture.grab():
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if index == 0:
                origin = stamp
            else:
                # Phones vary their rate; raw streams and some last frames carry no stamp.
                time = stamp - origin if stamp - origin > time else time + 1 / self.rate
            yield index, time
            index += 1
        self._check_end(index, time)

    def _check_end(self, found: int, last_time: float) -> None:
        if found == 0:
            raise ValueError(f"{self.location}: no frame can be decoded")
        promised = self.count or found
        shortfall = f"{self.location}: ends after {found} of {promised} frames"
        if self.exact and found < promised:
            raise ValueError(shortfall)
        if max(found, last_time * self.rate + 1) + 1 < promised * (1 - _COUNT_SLACK):
            logger.warning("%s that its header names; it may be trimmed or damaged", shortfall)


def rate_of(capture: cv2.VideoCapture) -> float:
    rate = capture.get(cv2.CAP_PROP_FPS)
    # Without a rate, some containers give their clock's ticks a second.
    return rate if 0 < rate < 1000 else DEFAULT_RATE


def count_of(capture: cv2.VideoCapture) -> int | None:
    count = capture.get(cv2.CAP_PROP_FRAME_COUNT)
    return int(count) if 0 < count < 2**31 else None


def _open(location: Path | str) -> cv2.VideoCapture:
    # FFmpeg takes a relative name with a colon for a URL, and plays a text file as a film of it.
    is_file = isinstance(location, Path)
    capture = cv2.VideoCapture(str(Path(location).absolute()) if is_file else str(location))
    is_text = capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi")
    if not capture.isOpened() or is_text:
        raise ValueError(f"{location}: not a video that OpenCV can read, or one that is cut short")
    # Some releases of OpenCV ignore a phone's rotation tag unless asked.
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return capture
