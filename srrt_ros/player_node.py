"""The `player` node: publishes a video, an image folder or a webcam as a camera driver would."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image, TimeReference
from srrt.msg import TrackArray
from std_msgs.msg import Header

from srrt_core.datasets.frames import Frame, FrameSource
from srrt_ros.messages import SECOND, image_message, read_stamp, stamp_message
from srrt_ros.process import WorkingNode

# In lockstep, an image that went unanswered for this long is sent again.
_RESEND_SECONDS = 2.0


@dataclass(frozen=True)
class Playback:
    speed: float = 1.0
    loop: bool = False
    paused: bool = False
    lockstep: bool = False
    compressed: bool = False
    best_effort: bool = False
    frame_id: str = "camera"

    def __post_init__(self) -> None:
        if not 0 < self.speed < math.inf:
            raise ValueError(f"speed must be positive, not {self.speed}")


class PlayerNode(WorkingNode):
    def __init__(self, source: FrameSource, playback: Playback, **node_options: Any) -> None:
        super().__init__("player", **node_options)
        self._source, self._playback = source, playback
        self._stopping = False
        self._awaited: int | None = None
        self._changed = threading.Condition()

        description = "repeat the current frame, as a camera does that sees nothing move"
        self.declare_parameter(
            "paused", playback.paused, ParameterDescriptor(description=description)
        )
        reliability = (
            ReliabilityPolicy.BEST_EFFORT if playback.best_effort else ReliabilityPolicy.RELIABLE
        )
        self._images = self.create_publisher(
            CompressedImage if playback.compressed else Image,
            "image",
            QoSProfile(depth=2, reliability=reliability),
        )
        self._positions = self.create_publisher(TimeReference, "~/position", 100)
        if playback.lockstep:
            self.create_subscription(TrackArray, "tracker/tracks", self._on_tracks, 10)

    def work(self) -> None:
        due = time.monotonic()
        stamp = self.get_clock().now().nanoseconds
        for frame, interval in self._frames():
            if not self._source.live:
                # A late frame is not followed by a burst, which no camera would send.
                due = max(due + interval / self._playback.speed, time.monotonic())
                with self._changed:
                    self._changed.wait_for(lambda: self._stopping, due - time.monotonic())
            if self._stopping:
                return
            if self._playback.lockstep:
                # The clip's own intervals, so that the tracker's speed does not change its result.
                stamp += round(interval * SECOND)
                self._publish_until_answered(frame, stamp)
            else:
                self._publish(frame, self.get_clock().now().nanoseconds)
        for publisher in (self._images, self._positions):
            publisher.wait_for_all_acked(Duration(seconds=1))

    def stop_working(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()

    def _frames(self) -> Iterator[tuple[Frame, float]]:
        """Each frame to publish, and the seconds since the one before it."""
        period = 1 / self._source.rate
        while True:
            last = None
            for frame in self._source:
                yield frame, frame.time - last.time if last and frame.time > last.time else period
                while self.get_parameter("paused").value and not self._source.live:
                    yield frame, period
                last = frame
            if last is None:
                raise ValueError("the source holds no frames")
            if not self._playback.loop:
                return

    def _publish(self, frame: Frame, stamp: int) -> None:
        header = Header(stamp=stamp_message(stamp), frame_id=self._playback.frame_id)
        self._images.publish(image_message(frame.image, header, self._playback.compressed))
        position = stamp_message(round(frame.time * SECOND))
        self._positions.publish(TimeReference(header=header, time_ref=position))

    def _publish_until_answered(self, frame: Frame, stamp: int) -> None:
        def answered() -> bool:
            return self._stopping or self._awaited is None

        with self._changed:
            self._awaited = stamp
            while not answered():
                self._publish(frame, stamp)
                self._changed.wait_for(answered, _RESEND_SECONDS)

    def _on_tracks(self, message: TrackArray) -> None:
        with self._changed:
            if read_stamp(message.header.stamp) == self._awaited:
                self._awaited = None
                self._changed.notify()
