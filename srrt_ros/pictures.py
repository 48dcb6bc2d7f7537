"""The mask and the debug image. They are drawn beside the worker, so they never hold it up."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from srrt_core.rendering import draw_masks, draw_tracks
from srrt_ros.messages import image_message
from srrt_ros.parameters import Parameters
from srrt_ros.report import Report

DEBUG_TOPIC = "~/debug_image"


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
        # Reliable suits every viewer. With a depth of one, a slow viewer only misses images.
        self._masks = node.create_publisher(Image, "~/mask", 1)
        self._raw = node.create_publisher(Image, DEBUG_TOPIC, 1)
        # Viewers look for it under the raw topic's name, also if that is remapped.
        self._jpeg = node.create_publisher(CompressedImage, f"{self._raw.topic_name}/compressed", 1)
        self._mask_painter = _Painter(self._paint_mask, lambda: 0.0)
        self._debug_painter = _Painter(self._paint_debug, lambda: 1 / parameters.node.debug_rate)

    def publish(self, report: Report) -> None:
        if self._masks.get_subscription_count():
            self._mask_painter.offer(report)
        if self._raw.get_subscription_count() or self._jpeg.get_subscription_count():
            self._debug_painter.offer(report)

    def close(self) -> None:
        """Returns once the last report has been drawn."""
        self._mask_painter.close()
        self._debug_painter.close()

    def _paint_mask(self, report: Report) -> None:
        mask = draw_masks(report.size, list(report.tracks.values()))
        self._masks.publish(image_message(mask, report.header))

    def _paint_debug(self, report: Report) -> None:
        picture = draw_tracks(report.pixels, report.tracks)
        for publisher in (self._raw, self._jpeg):
            if publisher.get_subscription_count():
                publisher.publish(image_message(picture, report.header, publisher is self._jpeg))
