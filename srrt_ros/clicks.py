"""Starts a target from clicks on an image in Foxglove or rqt_image_view."""

from __future__ import annotations

import math
import time

from geometry_msgs.msg import Point as PointMessage
from geometry_msgs.msg import PointStamped
from rclpy.node import Node

from srrt_core.geometry import Box, Point
from srrt_ros.inbox import Inbox
from srrt_ros.messages import read_stamp
from srrt_ros.parameters import Parameters
from srrt_ros.pictures import DEBUG_TOPIC
from srrt_ros.requests import StartRequest

_TARGET_ID = "click"
# Seconds after which a first corner is forgotten, so that a stray click spoils no later box.
_CORNER_PATIENCE = 10.0


class Clicks:
    def __init__(self, node: Node, inbox: Inbox, parameters: Parameters, gives_masks: bool) -> None:
        self._log, self._inbox, self._parameters = node.get_logger(), inbox, parameters
        self._gives_masks = gives_masks
        self._corner, self._corner_time = Point(0.0, 0.0), -math.inf
        node.create_subscription(PointStamped, "/foxglove/cursor/click", self._on_stamped, 10)
        # rqt_image_view names its topic after the one that it shows.
        for topic in ("image", DEBUG_TOPIC):
            shown = node.resolve_topic_name(topic).removesuffix("/compressed")
            for transport in ("", "/compressed"):
                clicks = f"{shown}{transport}_mouse_left"
                node.create_subscription(PointMessage, clicks, self._on_unstamped, 10)

    def _on_stamped(self, click: PointStamped) -> None:
        images, frame_id = self._inbox.images(), click.header.frame_id
        # Foxglove has one topic for all cameras.
        if frame_id and images and frame_id != images[-1].message.header.frame_id:
            self._log.info(f"ignoring a click in another camera's frame, {frame_id!r}")
            return
        # A stamp that is no image's is the viewer's own clock, and says nothing of the image.
        stamp = read_stamp(click.header.stamp)
        self._on_click(click.point, stamp if any(each.stamp == stamp for each in images) else 0)

    def _on_unstamped(self, click: PointMessage) -> None:
        self._on_click(click, 0)

    def _on_click(self, click: PointMessage, stamp: int) -> None:
        mode, point = self._parameters.node.clicks, Point(click.x, click.y)
        if mode == "none":
            return
        if mode == "auto" and self._gives_masks:
            self._inbox.add_request(StartRequest(_TARGET_ID, point, stamp))
        elif time.monotonic() - self._corner_time < _CORNER_PATIENCE:
            (left, right), (top, bottom) = map(sorted, zip(self._corner, point, strict=True))
            self._corner_time = -math.inf
            box = Box(left, top, right - left, bottom - top)
            self._inbox.add_request(StartRequest(_TARGET_ID, box, stamp))
        else:
            self._corner, self._corner_time = point, time.monotonic()
            self._log.info(f"took ({point.x:g}, {point.y:g}) as a corner; click the opposite one")
