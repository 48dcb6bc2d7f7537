"""Tells `~/events` and the log of all that changes what the tracker does."""

from __future__ import annotations

import itertools
import json
import math
import threading
import time
from dataclasses import asdict

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from srrt.msg import Event

from srrt_core.geometry import Box, Point
from srrt_core.tracker import Tracker
from srrt_ros.messages import box_message, stamp_message
from srrt_ros.parameters import Parameters
from srrt_ros.start import Start

EVENTS_QOS = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Events:
    """For any thread."""

    def __init__(self, node: Node, tracker: Tracker, parameters: Parameters) -> None:
        self._clock, self._log = node.get_clock(), node.get_logger()
        self._tracker, self._parameters = tracker, parameters
        self._publisher = node.create_publisher(Event, "~/events", EVENTS_QOS)
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self.last_refusal = "", -math.inf
        """Its text, and its time on the monotonic clock."""

    def settings(self, reason: str) -> None:
        self._log.info(reason)
        self._publish(Event(kind=Event.SETTINGS, reason=reason))

    def started(self, start: Start, reason: str) -> int:
        """Returns the event's number."""
        self._log.info(reason)
        event = Event(kind=Event.STARTED, id=start.target.id, reason=reason)
        if start.first and start.first.box:
            _set_mark(event, start.first.box)
        _set_mark(event, start.request.mark)
        if start.image:
            event.image_stamp = start.image.message.header.stamp
        else:
            event.image_stamp = stamp_message(start.request.stamp)
            event.image.frombytes(start.file)
        return self._publish(event, **asdict(start.settings))

    def stopped(self, target_id: str, reason: str) -> None:
        self._log.info(reason)
        self._publish(Event(kind=Event.STOPPED, id=target_id, reason=reason))

    def refused(self, reason: str, target_id: str = "", mark: Box | Point | None = None) -> None:
        self._log.error(reason)
        self.last_refusal = reason, time.monotonic()
        event = Event(kind=Event.REFUSED, id=target_id, reason=reason)
        if mark:
            _set_mark(event, mark)
        self._publish(event)

    def _publish(self, event: Event, **used: object) -> int:
        """`used` are the settings that a start was made with, which may just have changed."""
        event.settings = json.dumps({**self._parameters.by_name(), **used}, default=str)
        event.weights_hash, event.device = self._tracker.weights_hash, self._tracker.device
        with self._lock:
            event.header.stamp, event.number = self._clock.now().to_msg(), next(self._numbers)
            self._publisher.publish(event)
        return event.number


def _set_mark(event: Event, mark: Box | Point) -> None:
    if isinstance(mark, Box):
        event.box = box_message(mark)
    else:
        event.point.extend(mark)
