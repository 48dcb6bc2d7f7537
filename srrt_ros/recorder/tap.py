"""A subscription that takes a topic's messages as bytes, whatever their type."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from srrt_core.datasets.bags.record import Topic
from srrt_ros.recorder.definitions import definition_of, message_class

# Messages that DDS holds while the node is busy. Raising it rides out longer stalls, and lets raw
# images take more memory during them.
_DEPTH = 100


class Offer(NamedTuple):
    type: str
    reliable: bool = True
    latched: bool = False


class Tap:
    """Call `poll` often: it subscribes once there is a publisher, and as that publisher needs."""

    def __init__(self, node: Node, topic: str, receive: Callable[[Topic, bytes], None]) -> None:
        self._node, self._topic, self._receive = node, topic, receive
        self._offer: Offer | None = None
        self._subscription: Subscription | None = None
        self.name = node.resolve_topic_name(topic)

    def _offered(self) -> Offer | None:
        """What suits all of the topic's publishers, if it has any."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        if not publishers:
            return None
        kind = min(publisher.topic_type for publisher in publishers)
        offers = [each.qos_profile for each in publishers if each.topic_type == kind]
        return Offer(
            kind,
            all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers),
            all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers),
        )

    def poll(self) -> None:
        # Without a publisher the subscription stays, ready for a camera that restarts.
        self.take(self._offered() or self._offer)

    def take(self, offer: Offer | None) -> None:
        """Subscribe as `offer` says, or with None not at all."""
        if offer == self._offer:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._offer, self._subscription = offer, None
        if offer:
            try:
                self._subscription = self._subscribe(offer)
            except ValueError as error:
                self._node.get_logger().error(f"cannot record {self.name}: {error}")

    def _subscribe(self, offer: Offer) -> Subscription:
        kind = message_class(offer.type)
        topic = Topic(self.name, offer.type, definition_of(offer.type), offer.latched)
        qos = QoSProfile(depth=_DEPTH)
        if not offer.reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if offer.latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        return self._node.create_subscription(
            kind, self._topic, lambda data: self._receive(topic, data), qos, raw=True
        )
