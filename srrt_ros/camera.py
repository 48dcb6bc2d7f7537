"""A subscription to images that says why none come."""

from __future__ import annotations

import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from srrt_ros.messages import ImageMessage
from srrt_ros.process import steady_timer
from srrt_ros.subscription import Choice, MatchedSubscription

_POLL_SECONDS = 0.2
_WARN_AFTER_SECONDS = 5.0


class CameraSubscription:
    def __init__(self, node: Node, topic: str, receive: Callable[[ImageMessage], None]) -> None:
        self._log, self._topic, self._receive = node.get_logger(), topic, receive
        self._quiet_since = time.monotonic()
        self._images = MatchedSubscription(node, topic, [Image, CompressedImage], self._on_image)
        self.topic_name = self._images.topic_name
        self._images.poll()
        steady_timer(node, _POLL_SECONDS, self._poll)

    def explain_silence(self) -> str:
        published, cause = self._images.published_types, "the camera is silent"
        if not published:
            cause = f"nothing publishes it; start the camera, or remap `{self._topic}` to its topic"
        elif published.isdisjoint(self._images.kinds):
            cause = f"it carries {min(published)}, not Image or CompressedImage"
        elif self._images.choice == Choice(Image, ReliabilityPolicy.BEST_EFFORT):
            cause += ", or it needs the profile large_images.xml (docs/ros.md)"
        return f"no images on {self.topic_name}: {cause}"

    def _on_image(self, message: ImageMessage) -> None:
        self._quiet_since = time.monotonic()
        self._receive(message)

    def _poll(self) -> None:
        self._images.poll()
        if time.monotonic() - self._quiet_since > _WARN_AFTER_SECONDS:
            self._quiet_since = time.monotonic()
            self._log.warning(self.explain_silence())
