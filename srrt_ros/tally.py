"""Counts what the worker does, for the diagnostics."""

from __future__ import annotations

import time
from collections import deque
from typing import NamedTuple

from srrt_core.track import State
from srrt_ros.history import HeldImage
from srrt_ros.messages import SECOND


class Timing(NamedTuple):
    """In seconds, until an image's tracks were published."""

    since_arrival: float
    since_stamp: float


class Tally:
    """The worker's thread writes it, and the node's reads it."""

    def __init__(self) -> None:
        self.processed = self.skipped = self.dropped = 0
        self.fault = ""
        """Why the last image was dropped, if it was."""
        self.states: dict[str, State] = {}
        """Of the targets in the last report."""
        self._timings: deque[Timing] = deque(maxlen=1000)
        self._counted = -1  # the number of the last image

    def count_processed(self, image: HeldImage, now: int) -> None:
        """`now` is on the clock that stamps should be on."""
        self.fault = ""
        if self._is_new(image):
            self.processed += 1
            since_stamp = (now - image.stamp) / SECOND
            self._timings.append(Timing(time.monotonic() - image.arrival, since_stamp))

    def count_dropped(self, image: HeldImage, fault: str) -> None:
        self.fault = fault
        self.dropped += self._is_new(image)

    def take_timings(self) -> list[Timing]:
        """Those since the last call."""
        return [self._timings.popleft() for _ in range(len(self._timings))]

    def _is_new(self, image: HeldImage) -> bool:
        """An image is answered again when a target starts on it."""
        if image.number <= self._counted:
            return False
        self.skipped += image.number - self._counted - 1
        self._counted = image.number
        return True
