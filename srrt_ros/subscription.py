"""A subscription that suits whoever publishes its topic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription


class Choice(NamedTuple):
    kind: type
    reliability: ReliabilityPolicy = ReliabilityPolicy.RELIABLE
    durability: DurabilityPolicy = DurabilityPolicy.VOLATILE


class MatchedSubscription:
    """Takes the publishers' message type and reliability, and changes at `poll` when they do.

    No fixed choice works: best effort loses most large frames, and a reliable subscription hears
    nothing from a best-effort camera.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        kinds: Sequence[type],
        receive: Callable[[Any], None],
        latched: bool = False,
    ) -> None:
        """`kinds` are from `sensor_msgs`. With `latched`, what a publisher has kept comes too."""
        self._node, self._topic, self._receive, self._latched = node, topic, receive, latched
        self.kinds = {f"sensor_msgs/msg/{kind.__name__}": kind for kind in kinds}
        self.topic_name = node.resolve_topic_name(topic)
        self.published_types: set[str] = set()
        self.choice = Choice(kinds[0])
        self._subscription: Subscription | None = None

    def poll(self) -> None:
        """Also subscribes, the first time and after `close`."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        self.published_types = {publisher.topic_type for publisher in publishers}
        choice = self._suiting([each for each in publishers if each.topic_type in self.kinds])
        if choice != self.choice:
            self.close()
            self.choice = choice
            self._node.get_logger().info(
                f"now taking {choice.kind.__name__} from {self.topic_name} "
                f"as {choice.reliability.name}, to match its publisher"
            )
        # Bridges create their publisher only once someone subscribes, so don't wait for one.
        if self._subscription is None:
            qos = QoSProfile(depth=1, reliability=choice.reliability, durability=choice.durability)
            self._subscription = self._node.create_subscription(
                choice.kind, self._topic, self._receive, qos
            )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _suiting(self, publishers: Sequence[Any]) -> Choice:
        if not publishers:
            return self.choice
        offers = [publisher.qos_profile for publisher in publishers]
        choice = Choice(self.kinds[publishers[0].topic_type])
        if any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers):
            return choice._replace(reliability=ReliabilityPolicy.BEST_EFFORT)
        kept = DurabilityPolicy.TRANSIENT_LOCAL
        if self._latched and all(offer.durability == kept for offer in offers):
            return choice._replace(durability=kept)
        return choice
