"""Carries images and requests from the node's thread to the worker's."""

from __future__ import annotations

import threading
import time

from srrt_ros.history import HeldImage, ImageHistory
from srrt_ros.messages import ImageMessage
from srrt_ros.requests import Moment, StartRequest, StopRequest

ENDING = "the node is ending"


class Inbox:
    def __init__(self, history: ImageHistory) -> None:
        self.closed = False
        self._history = history
        self._requests: list[StartRequest | StopRequest] = []
        self._lock = threading.Lock()
        self._news = threading.Event()

    def add_image(self, message: ImageMessage) -> None:
        with self._lock:
            self._history.add(message, time.monotonic())
        self.wake()

    def add_request(self, request: StartRequest | StopRequest) -> None:
        if newest := self.newest():
            request.moment = Moment(newest.number, newest.stamp, newest.lap)
        with self._lock:
            if self.closed:
                request.answer(False, ENDING)
            else:
                self._requests.append(request)
        self.wake()

    def close(self) -> None:
        with self._lock:
            self.closed = True
        for request in self.take_requests():
            request.answer(False, ENDING)
        self.wake()

    def wake(self) -> None:
        self._news.set()

    def wait(self, timeout: float) -> bool:
        """Wait for something new, or the timeout. False once the inbox is closed."""
        self._news.wait(timeout)
        self._news.clear()
        return not self.closed

    def images(self) -> list[HeldImage]:
        """Oldest first."""
        with self._lock:
            return list(self._history.images)

    def newest(self) -> HeldImage | None:
        with self._lock:
            return self._history.images[-1] if self._history.images else None

    def take_requests(self) -> list[StartRequest | StopRequest]:
        with self._lock:
            requests, self._requests = self._requests, []
        return requests
