"""The `tracker` node: images and a box in, tracks out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from srrt.msg import TargetInit, TrackArray

from srrt_core.settings import TrackerSettings
from srrt_core.tracker import Tracker
from srrt_ros.camera import CameraSubscription
from srrt_ros.history import ImageHistory
from srrt_ros.inbox import Inbox
from srrt_ros.parameters import declare_settings
from srrt_ros.process import WorkingNode
from srrt_ros.settings import NodeSettings
from srrt_ros.worker import Worker


class TrackerNode(WorkingNode):
    def __init__(
        self,
        defaults: TrackerSettings,
        make_tracker: Callable[..., Tracker] = Tracker,
        **node_options: Any,
    ) -> None:
        super().__init__("tracker", **node_options)
        tracker_settings = declare_settings(self, defaults)
        settings = declare_settings(self, NodeSettings())
        self.get_logger().info(f"loading {tracker_settings.model}")
        tracker = make_tracker(**asdict(tracker_settings))

        # The topics appear only now, so a subscriber on `~/init` means that the model is warm.
        self._inbox = Inbox(ImageHistory(settings.history_seconds, settings.history_megabytes))
        tracks = self.create_publisher(TrackArray, "~/tracks", 10)
        self._worker = Worker(self, tracker, self._inbox, tracks.publish, settings)
        CameraSubscription(self, "image", self._inbox.add_image)
        boxes = self.create_subscription(TargetInit, "~/init", self._inbox.add_box, 10)
        self.get_logger().info(f"ready on {tracker.device}; send a box to {boxes.topic_name}")

    def work(self) -> None:
        self._worker.run()

    def stop_working(self) -> None:
        self._inbox.close()
