"""Where the followed target is: its bearing, its pose and a marker there."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from typing import NamedTuple

from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, Vector3, Vector3Stamped
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from srrt_core.depth import DepthImage
from srrt_core.lens import Lens, Vector, facing
from srrt_core.track import Track
from srrt_ros.calibration import fitted, read_lens
from srrt_ros.messages import SECOND, read_stamp
from srrt_ros.parameters import Parameters
from srrt_ros.process import steady_timer
from srrt_ros.report import Report
from srrt_ros.subscription import MatchedSubscription

_POLL_SECONDS = 0.5
_HELD_DEPTHS = 15
# Seconds for which a pose waits for its depth image. Raising it suits slower depth pipelines, and
# delays the poses that end up coming from the target's size.
_DEPTH_PATIENCE = 0.25
# Seconds without a depth image after which the target's size is used without waiting for one.
_DEPTH_SILENCE = 1.0
_MOST_WARNINGS = 20
_MARKER_METRES = 0.25
_MARKER_LIFETIME = Duration(nanoseconds=SECOND // 2).to_msg()


class _Sighting(NamedTuple):
    """A bearing that awaits its distance."""

    header: Header
    track: Track
    lens: Lens
    bearing: Vector
    time: float


class Locator:
    """Reports come from the worker's thread, and calibration and depth from the node's."""

    def __init__(self, node: Node, parameters: Parameters) -> None:
        self._log, self._parameters = node.get_logger(), parameters
        self._bearings = node.create_publisher(Vector3Stamped, "~/bearing", 10)
        self._poses = node.create_publisher(PoseStamped, "~/pose", 10)
        self._markers = node.create_publisher(Marker, "~/marker", 10)
        self._info: CameraInfo | None = None
        self._size: tuple[int, int] | None = None
        self._depths: deque[tuple[int, DepthImage]] = deque(maxlen=_HELD_DEPTHS)
        self._depth_arrival = -math.inf
        self._sightings: deque[_Sighting] = deque(maxlen=_HELD_DEPTHS)
        self._warned: set[str] = set()
        self._lock = threading.Lock()
        self._infos = MatchedSubscription(
            node, "camera_info", [CameraInfo], self._on_info, latched=True
        )
        self._depth_images = MatchedSubscription(node, "depth", [Image], self._on_depth)
        self._poll()
        steady_timer(node, _POLL_SECONDS, self._poll)

    @property
    def calibration(self) -> str:
        """In words."""
        try:
            return self._lens().model or "pinhole"
        except ValueError as error:
            return str(error)

    def publish(self, report: Report) -> None:
        self._size = report.size
        wants_pose, wants_bearing = self._wants_pose(), self._bearings.get_subscription_count()
        sighting = self._sight(report) if wants_pose or wants_bearing else None
        if sighting and wants_bearing:
            vector = Vector3(**sighting.bearing._asdict())
            self._bearings.publish(Vector3Stamped(header=report.header, vector=vector))
        with self._lock:
            if sighting and wants_pose:
                self._sightings.append(sighting)
                self._place_sightings()
            else:
                self._sightings.clear()  # no pose may follow the news that the target is lost

    def _wants_pose(self) -> bool:
        return bool(self._poses.get_subscription_count() or self._markers.get_subscription_count())

    def _poll(self) -> None:
        self._infos.poll()
        # Receiving depth costs as much as receiving the images, and wakes a lazy driver.
        if self._wants_pose():
            self._depth_images.poll()
        else:
            self._depth_images.close()
            with self._lock:
                self._depths.clear()

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info
        try:
            read_lens(info, self._parameters.node.rectified)
        except ValueError as error:
            self._warn_once(f"no bearing or pose: {error}")

    def _on_depth(self, message: Image) -> None:
        layout = message.encoding, message.height, message.width, message.step
        try:
            depth = DepthImage.decode(message.data, *layout, bool(message.is_bigendian))
        except ValueError as error:
            self._warn_once(f"ignoring depth: {error}")
            return
        with self._lock:
            self._depths.append((read_stamp(message.header.stamp), depth))
            self._depth_arrival = time.monotonic()
            self._place_sightings()

    def _lens(self) -> Lens:
        if self._info is None:
            raise ValueError(f"no calibration has come on {self._infos.topic_name}")
        lens = read_lens(self._info, self._parameters.node.rectified)
        return fitted(lens, self._size) if self._size else lens

    def _sight(self, report: Report) -> _Sighting | None:
        track = report.followed
        if not (track and track.box):
            return None
        try:
            lens = self._lens()
        except ValueError as error:
            self._warn_once(f"no bearing or pose: {error}")
            return None
        bearing = lens.bearing(*track.box.centre)
        return _Sighting(report.header, track, lens, bearing, time.monotonic()) if bearing else None

    def _place_sightings(self) -> None:
        while self._sightings and not self._awaits_depth(self._sightings[0]):
            sighting = self._sightings.popleft()
            if distance := self._distance_by_depth(sighting) or self._distance_by_size(sighting):
                self._publish_pose(sighting, distance)

    def _awaits_depth(self, sighting: _Sighting) -> bool:
        """Until one is as new as the image, a better match may be on its way."""
        settings, now = self._parameters.node, time.monotonic()
        if self._depths and self._depths[-1][0] >= read_stamp(sighting.header.stamp):
            return False
        if now - self._depth_arrival > _DEPTH_SILENCE:
            return not (settings.target_width or settings.target_height)
        return now - sighting.time < _DEPTH_PATIENCE

    def _distance_by_depth(self, sighting: _Sighting) -> float | None:
        if not self._depths or sighting.bearing.z <= 0:
            return None
        stamp = read_stamp(sighting.header.stamp)
        # Newest first, because a looping bag repeats its stamps.
        nearest, depth = min(reversed(self._depths), key=lambda held: abs(held[0] - stamp))
        if abs(nearest - stamp) > self._parameters.node.depth_tolerance * SECOND:
            return None
        try:
            metres = depth.depth_of(sighting.track, sighting.lens.size)
        except ValueError as error:
            self._warn_once(f"ignoring depth: {error}")
            return None
        return metres and metres / sighting.bearing.z

    def _distance_by_size(self, sighting: _Sighting) -> float | None:
        settings, box = self._parameters.node, sighting.track.box
        if box is None:
            return None
        return sighting.lens.distance(box, settings.target_width, settings.target_height)

    def _publish_pose(self, sighting: _Sighting, distance: float) -> None:
        x, y, z, w = facing(sighting.bearing)
        pose = Pose(
            position=Point(**sighting.bearing.scaled(distance)._asdict()),
            orientation=Quaternion(x=x, y=y, z=z, w=w),
        )
        self._poses.publish(PoseStamped(header=sighting.header, pose=pose))
        if self._markers.get_subscription_count():
            marker = Marker(
                header=sighting.header,
                ns="srrt",
                type=Marker.SPHERE,
                pose=pose,
                scale=Vector3(x=_MARKER_METRES, y=_MARKER_METRES, z=_MARKER_METRES),
                color=ColorRGBA(r=0.24, g=0.92, b=0.43, a=0.8),
                lifetime=_MARKER_LIFETIME,
            )
            self._markers.publish(marker)

    def _warn_once(self, text: str) -> None:
        if text not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(text)
            self._log.warning(text)
