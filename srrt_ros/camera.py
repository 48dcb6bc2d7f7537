"""A subscription to images that suits whoever publishes them."""

from __future__ import annotations

import time
from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from srrt_ros.messages import ImageMessage

_TYPES: dict[str, type[ImageMessage]] = {
    "sensor_msgs/msg/Image": Image,
    "sensor_msgs/msg/CompressedImage": CompressedImage,
}
_POLL_SECONDS = 0.2
_WARN_AFTER_SECONDS = 5.0


class CameraSubscription:
    """Takes the publishers' message type and reliability, and changes when they do.

    No fixed choice works: best effort loses most large frames, and a reliable subscription hears
    nothing from a best-effort camera.
    """

    def __init__(self, node: Node, topic: str, receive: Callable[[ImageMessage], None]) -> None:
        self._node, self._topic, self._receive = node, topic, receive
        self._quiet_since = time.monotonic()
        # Bridges create their publisher only once someone subscribes, so don't wait for one.
        self._subscribe(Image, ReliabilityPolicy.RELIABLE)
        # Simulated time stands still until the bag or simulator, often the camera too, starts.
        node.create_timer(_POLL_SECONDS, self._poll, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _subscribe(self, kind: type[ImageMessage], reliability: ReliabilityPolicy) -> None:
        self._choice = kind, reliability
        qos = QoSProfile(depth=1, reliability=reliability)
        self._subscription = self._node.create_subscription(kind, self._topic, self._on_image, qos)

    def _on_image(self, message: ImageMessage) -> None:
        self._quiet_since = time.monotonic()
        self._receive(message)

    def _poll(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        cameras = [publisher for publisher in publishers if publisher.topic_type in _TYPES]
        if cameras:
            offers = {camera.qos_profile.reliability for camera in cameras}
            reliability = ReliabilityPolicy.RELIABLE
            if ReliabilityPolicy.BEST_EFFORT in offers:
                reliability = ReliabilityPolicy.BEST_EFFORT
            self._match(_TYPES[cameras[0].topic_type], reliability)
        if time.monotonic() - self._quiet_since > _WARN_AFTER_SECONDS:
            self._quiet_since = time.monotonic()
            cause = self._explain_silence({publisher.topic_type for publisher in publishers})
            self._node.get_logger().warning(
                f"no images on {self._subscription.topic_name}: {cause}"
            )

    def _match(self, kind: type[ImageMessage], reliability: ReliabilityPolicy) -> None:
        if (kind, reliability) != self._choice:
            self._node.destroy_subscription(self._subscription)
            self._subscribe(kind, reliability)
            self._node.get_logger().info(
                f"now taking {kind.__name__} from {self._subscription.topic_name} "
                f"as {reliability.name}, to match its publisher"
            )

    def _explain_silence(self, published_types: set[str]) -> str:
        if not published_types:
            return f"nothing publishes it; remap `{self._topic}` to the camera's topic"
        if published_types.isdisjoint(_TYPES):
            return f"it carries {min(published_types)}, not Image or CompressedImage"
        if self._choice == (Image, ReliabilityPolicy.BEST_EFFORT):
            return "the camera is silent, or it needs the profile large_images.xml (docs/ros.md)"
        return "the camera is silent"
