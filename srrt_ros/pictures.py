"""The mask and the debug image. They are drawn beside the worker, so they never hold it up."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from srrt_core.geometry import Image as Pixels
from srrt_core.rendering import draw_masks, draw_tracks
from srrt_ros.messages import image_message
from srrt_ros.parameters import Parameters
from srrt_ros.report import Report

DEBUG_TOPIC = "~/debug_image"
# Images in a row that a viewer may leave unconfirmed. Raising it suits links with a long delay.
_MOST_UNCONFIRMED = 5
# After sending an image, a topic rests for this many times the processor time that it took.
_REST = 10


class _Outlet:
    """A topic of pictures that holds back while a viewer is not keeping up.

    rclpy holds Python's lock while it publishes, and Fast DDS takes many times longer over an
    image once a reader's queue is full. The worker would stand still for that long.
    """

    def __init__(self, node: Node, kind: type, topic: str) -> None:
        # Reliable suits every viewer.
        self.publisher: Publisher = node.create_publisher(kind, topic, 1)
        self._compressed = kind is CompressedImage
        self._unconfirmed, self._rested_at = 0, 0.0

    def watched(self) -> bool:
        return self.publisher.get_subscription_count() > 0

    def ready(self) -> bool:
        if self.publisher.wait_for_all_acked(Duration()):
            self._unconfirmed = 0
        return self.watched() and self._unconfirmed < _MOST_UNCONFIRMED

    def rest(self) -> float:
        """The seconds until it should send again."""
        return self._rested_at - time.monotonic()

    def send(self, picture: Pixels, header: Header) -> None:
        message = image_message(picture, header, self._compressed)
        began = time.thread_time()
        self.publisher.publish(message)
        self._rested_at = time.monotonic() + _REST * (time.thread_time() - began)
        self._unconfirmed += 1


class _Painter:
    """A thread that paints the newest report, and skips those that it had no time for."""

    def __init__(self, paint: Callable[[Report], None], rest: Callable[[], float]) -> None:
        self._paint, self._rest = paint, rest
        self._thread = ThreadPoolExecutor(1, "painter")
        self._newest: deque[Report] = deque(maxlen=1)
        self._jobs: deque[Future[None]] = deque()
        self._closed = threading.Event()

    def offer(self, report: Report) -> None:
        """Raises what the painting of an earlier report raised."""
        while self._jobs and self._jobs[0].done():
            self._jobs.popleft().result()
        self._newest.append(report)
        # A job that has not begun will find this report.
        if not self._jobs or self._jobs[-1].running() or self._jobs[-1].done():
            self._jobs.append(self._thread.submit(self._paint_newest))

    def close(self) -> None:
        self._closed.set()
        self._thread.shutdown()

    def _paint_newest(self) -> None:
        if self._newest:
            self._paint(self._newest.pop())
            self._closed.wait(self._rest())


class Pictures:
    def __init__(self, node: Node, parameters: Parameters) -> None:
        self._mask, raw = _Outlet(node, Image, "~/mask"), _Outlet(node, Image, DEBUG_TOPIC)
        # Viewers look for it under the raw topic's name, also if that is remapped.
        jpeg = _Outlet(node, CompressedImage, f"{raw.publisher.topic_name}/compressed")
        self._debug = raw, jpeg
        self._mask_painter = _Painter(self._paint_mask, self._mask.rest)
        self._debug_painter = _Painter(
            self._paint_debug, lambda: max(1 / parameters.node.debug_rate, raw.rest(), jpeg.rest())
        )

    def publish(self, report: Report) -> None:
        if self._mask.watched():
            self._mask_painter.offer(report)
        if any(outlet.watched() for outlet in self._debug):
            self._debug_painter.offer(report)

    def close(self) -> None:
        """Returns once the last report has been drawn."""
        self._mask_painter.close()
        self._debug_painter.close()

    def _paint_mask(self, report: Report) -> None:
        if self._mask.ready():
            self._mask.send(draw_masks(report.size, list(report.tracks.values())), report.header)

    def _paint_debug(self, report: Report) -> None:
        if outlets := [outlet for outlet in self._debug if outlet.ready()]:
            picture = draw_tracks(report.pixels, report.tracks)
            for outlet in outlets:
                outlet.send(picture, report.header)
