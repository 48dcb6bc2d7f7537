"""Runs the tracker on the newest image, in a thread of its own so that the node keeps answering."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from rclpy.node import Node
from srrt.msg import TrackArray
from std_msgs.msg import Header

from srrt_core.geometry import Box, Image
from srrt_core.pacing import PacedTracker
from srrt_core.track import State, Track
from srrt_core.tracker import Tracker
from srrt_ros.history import HeldImage
from srrt_ros.inbox import Inbox, StartRequest
from srrt_ros.messages import read_image, track_message
from srrt_ros.settings import NodeSettings

# Seconds between the images that bring a late box up to date. Raising it catches up sooner, and
# loses more fast targets on the way.
_CATCH_UP_STRIDE = 0.2
_MAX_WAITING_BOXES = 10
_UNSEEN = Track(State.LOST, box=None, score=0.0, radius=0.0, region=Box(0.0, 0.0, 0.0, 0.0))


@dataclass(frozen=True)
class _Target:
    id: str
    tracker: Tracker | PacedTracker
    start_time: float

    def follow(self, image: HeldImage, pixels: Image) -> Track:
        return self.tracker.update(pixels, time=image.time - self.start_time)


class Worker:
    """Everything on `~/tracks` is published from `run`, so no report can overtake another."""

    def __init__(
        self,
        node: Node,
        tracker: Tracker,
        inbox: Inbox,
        publish: Callable[[TrackArray], None],
        settings: NodeSettings,
    ) -> None:
        self._clock, self._log = node.get_clock(), node.get_logger()
        self._tracker, self._inbox, self._publish = tracker, inbox, publish
        self._stale_timeout, self._deadline = settings.stale_timeout, settings.deadline
        self._waiting: list[StartRequest] = []
        self._target: _Target | None = None
        self._handled: HeldImage | None = None
        self._shown = "", 0, 0  # the frame id, width and height of the last usable image
        self._stale_at = 0.0

    def run(self) -> None:
        """Work until the inbox is closed."""
        try:
            while self._inbox.wait(self._stale_at - time.monotonic() if self._target else None):
                self._serve_requests()
                if not self._track_newest() and time.monotonic() >= self._stale_at:
                    self._report_unseen()
        finally:
            # Whatever ends the worker, nothing should go on steering by its last box.
            self._report_unseen()

    def _serve_requests(self) -> None:
        requests = [*self._waiting, *self._inbox.take_requests()]
        self._waiting.clear()
        # The last box that can start wins, so those before it are not worth an inference.
        for request in reversed(requests):
            try:
                if self._start(request):
                    return
            except ValueError as error:
                self._log.error(f"refused the box for {request.target_id!r}: {error}")

    def _start(self, request: StartRequest) -> bool:
        """False if the request has to wait for a usable image."""
        images = request.images_from_start(self._inbox.images())
        for position, image in enumerate(images):
            try:
                pixels = read_image(image.message)
            except ValueError:
                request = replace(request, stamp=0, newest=image.number + 1)
                continue
            tracker = self._tracker.spawn()
            track = tracker.init(pixels, request.box)
            self._target, self._handled = _Target(request.target_id, tracker, image.time), image
            self._log.info(f"following {request.target_id!r}")
            if image is images[-1]:
                self._report(image, pixels, track)
            else:
                self._catch_up(image.time, images[position + 1 : -1])
            self._target = replace(self._target, tracker=PacedTracker(tracker, self._deadline))
            return True
        if len(self._waiting) < _MAX_WAITING_BOXES:
            self._waiting.insert(0, request)
        return False

    def _catch_up(self, reached: float, images: list[HeldImage]) -> None:
        """Follow the target through old images, whose boxes are too stale to publish."""
        for image in images:
            if image.time - reached >= _CATCH_UP_STRIDE and not self._inbox.closed:
                reached = image.time
                self._follow(image)

    def _track_newest(self) -> bool:
        """False if there was no new, usable image."""
        images = self._inbox.images()
        if not images or images[-1] is self._handled:
            return False
        self._handled = newest = images[-1]
        del images  # or a slow inference would keep them all in memory
        if result := self._follow(newest):
            self._report(newest, *result)
        return result is not None

    def _follow(self, image: HeldImage) -> tuple[Image, Track | None] | None:
        """The image's pixels and the target's track, or None for a bad image."""
        try:
            pixels = read_image(image.message)
            return pixels, self._target.follow(image, pixels) if self._target else None
        except ValueError as error:
            self._log.warning(f"dropped an image: {error}", throttle_duration_sec=2.0)
            return None

    def _report(self, image: HeldImage, pixels: Image, track: Track | None) -> None:
        height, width = pixels.shape[:2]
        self._shown = image.message.header.frame_id, width, height
        self._stale_at = image.arrival + self._stale_timeout
        self._send(image.message.header, track)

    def _report_unseen(self) -> None:
        if self._target:
            self._stale_at = time.monotonic() + self._stale_timeout
            self._send(Header(stamp=self._clock.now().to_msg(), frame_id=self._shown[0]), _UNSEEN)

    def _send(self, header: Header, track: Track | None) -> None:
        tracks = [track_message(self._target.id, track)] if self._target and track else []
        _, width, height = self._shown
        self._publish(
            TrackArray(header=header, image_width=width, image_height=height, tracks=tracks)
        )
