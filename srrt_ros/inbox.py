"""Carries images and boxes from the node's thread to the worker's."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from srrt.msg import TargetInit

from srrt_core.geometry import Box
from srrt_ros.history import HeldImage, ImageHistory, image_named
from srrt_ros.messages import ImageMessage, read_box, read_stamp


@dataclass(frozen=True, eq=False)
class StartRequest:
    target_id: str
    box: Box
    stamp: int
    newest: int | None
    """The number of the newest image when the box came; None if there had been no image."""

    def images_from_start(self, images: Sequence[HeldImage]) -> list[HeldImage]:
        """The image that the box was drawn on and those after it; none while it is to come."""
        first = self.newest or 0
        if self.stamp and images:
            try:
                named = image_named(self.stamp, images)
            except ValueError:
                # A box that came before the camera started could not have named a real image.
                if self.newest is not None:
                    raise
            else:
                if named is None:
                    return []
                first = named.number
        return [image for image in images if image.number >= first]


class Inbox:
    def __init__(self, history: ImageHistory) -> None:
        self.closed = False
        self._history = history
        self._requests: list[StartRequest] = []
        self._lock = threading.Lock()
        self._news = threading.Event()

    def add_image(self, message: ImageMessage) -> None:
        with self._lock:
            self._history.add(message, time.monotonic())
        self._news.set()

    def add_box(self, message: TargetInit) -> None:
        box, stamp = read_box(message.box), read_stamp(message.header.stamp)
        with self._lock:
            newest = self._history.images[-1].number if self._history.images else None
            self._requests.append(StartRequest(message.id, box, stamp, newest))
        self._news.set()

    def close(self) -> None:
        self.closed = True
        self._news.set()

    def wait(self, timeout: float | None) -> bool:
        """Wait for something new, or the timeout. False once the inbox is closed."""
        self._news.wait(timeout)
        self._news.clear()
        return not self.closed

    def images(self) -> list[HeldImage]:
        """Oldest first."""
        with self._lock:
            return list(self._history.images)

    def take_requests(self) -> list[StartRequest]:
        with self._lock:
            requests, self._requests = self._requests, []
        return requests
