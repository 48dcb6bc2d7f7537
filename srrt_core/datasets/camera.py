"""Frames of a camera or a network stream."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2

from srrt_core.datasets.source import Frame, FrameSource
from srrt_core.datasets.video import VideoFile, count_of, rate_of


def open_camera(address: int | str) -> FrameSource:
    """Open a camera by index or device, or a URL, which may turn out to name a finished video."""
    capture = _connect(address)
    if isinstance(address, str) and count_of(capture):
        capture.release()
        return VideoFile.at(address)
    return Camera(address, capture)


class Camera(FrameSource):
    """Gives a slow reader the newest frame, so the indices of frames that it missed are skipped."""

    live = True

    def __init__(self, address: int | str, capture: cv2.VideoCapture) -> None:
        self._address = address
        self._rate = rate_of(capture)
        # Kept for the first read: connecting is slow, and some servers take only one client.
        self._unread: cv2.VideoCapture | None = capture

    @property
    def rate(self) -> float:
        return self._rate

    @property
    def count(self) -> None:
        return None

    @property
    def files(self) -> tuple[Path, ...]:
        return ()

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        capture, self._unread = self._unread or _connect(self._address), None
        feed = _Feed(capture, _describe(self._address))
        try:
            given = -1
            for index in indices:
                if index <= given:
                    continue
                frame = feed.newest(at_least=index)
                if frame is None:
                    break
                given = frame.index
                yield frame
            else:
                return
            if isinstance(self._address, int) or "://" not in self._address:
                raise OSError(f"{_describe(self._address)} stopped giving frames")
        finally:
            feed.stop()


class _Feed:
    """Drains a capture on a thread, so that its buffers never hold stale frames."""

    def __init__(self, capture: cv2.VideoCapture, name: str) -> None:
        delivered, image = capture.read()
        if not delivered:
            capture.release()
            raise OSError(f"{name} gives no frames")
        self._first = self._frame = Frame(0, 0.0, image)
        self._running = True
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._drain, args=(capture,), daemon=True)
        self._thread.start()

    def newest(self, at_least: int) -> Frame | None:
        """Waits for that frame or a later one; None if the feed ends first. Frame 0 is kept."""
        if at_least == 0:
            return self._first
        with self._changed:
            self._changed.wait_for(lambda: self._frame.index >= at_least or not self._running)
            return self._frame if self._frame.index >= at_least else None

    def stop(self) -> None:
        self._running = False
        self._thread.join(timeout=1)  # A stalled stream can hold a read for half a minute.

    def _drain(self, capture: cv2.VideoCapture) -> None:
        start = time.monotonic()
        try:
            while self._running:
                delivered, image = capture.read()
                if not delivered:
                    break
                with self._changed:
                    self._frame = Frame(self._frame.index + 1, time.monotonic() - start, image)
                    self._changed.notify()
        finally:
            capture.release()
            with self._changed:
                self._running = False
                self._changed.notify()


def _connect(address: int | str) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(address)
    if not capture.isOpened():
        raise OSError(f"cannot open {_describe(address)}: it is absent, busy or not permitted")
    return capture


def _describe(address: int | str) -> str:
    """Its name for messages, without a URL's password."""
    return "camera " + re.sub(r"//[^/]*@", "//", str(address))
