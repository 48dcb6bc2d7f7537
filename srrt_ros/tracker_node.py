"""The `tracker` node: images and boxes in; tracks, and what derives from them, out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from importlib.util import find_spec
from typing import Any

from srrt_core.runtime.devices import choose_threads
from srrt_core.settings import TrackerSettings
from srrt_core.tracker import Tracker
from srrt_ros.camera import CameraSubscription
from srrt_ros.clicks import Clicks
from srrt_ros.controls import Controls
from srrt_ros.diagnostics import Diagnostics
from srrt_ros.events import Events
from srrt_ros.history import ImageHistory
from srrt_ros.inbox import Inbox
from srrt_ros.locator import Locator
from srrt_ros.parameters import Parameters
from srrt_ros.pictures import Pictures
from srrt_ros.process import WorkingNode
from srrt_ros.report import Report
from srrt_ros.worker import Worker


class TrackerNode(WorkingNode):
    def __init__(
        self,
        defaults: TrackerSettings,
        make_tracker: Callable[..., Tracker] = Tracker,
        **node_options: Any,
    ) -> None:
        super().__init__("tracker", **node_options)
        parameters = self._settings = Parameters(self, defaults)
        self.get_logger().info(f"loading {parameters.tracker.model}")
        # A search that fills every core makes the answers that are carried meanwhile late.
        threads = choose_threads(parameters.tracker.threads, spared_cores=1)
        tracker = make_tracker(**asdict(parameters.tracker) | {"threads": threads})

        # The topics appear only now, and `~/init` last, so a subscriber on it means ready.
        settings = parameters.node
        self._history = ImageHistory(settings.history_seconds, settings.history_megabytes)
        inbox = self._inbox = Inbox(self._history)
        events = self._events = Events(self, tracker, parameters)
        locator = self._locator = Locator(self, parameters)
        self._pictures = Pictures(self, parameters)
        outputs = [locator.publish, *self._optional_outputs(), self._pictures.publish]
        self._worker = Worker(self, tracker, inbox, parameters, events, outputs)
        camera = CameraSubscription(self, "image", inbox.add_image)
        tally = self._worker.tally
        Diagnostics(self, tracker, parameters, camera, inbox, tally, events, locator)
        Clicks(self, inbox, parameters, tracker.gives_masks)
        self._controls = Controls(self, inbox, events)
        parameters.accept_changes(self._on_change, events.refused)
        events.settings(f"ready on {tracker.device}; send a box to {self._controls.topic_name}")

    def work(self) -> None:
        try:
            self._worker.run()
        finally:
            self._pictures.close()

    def stop_working(self) -> None:
        self._inbox.close()

    def owes_answers(self) -> bool:
        return bool(self._controls.calls)

    def _optional_outputs(self) -> list[Callable[[Report], None]]:
        if find_spec("vision_msgs") is None:
            self.get_logger().info("vision_msgs is not installed, so there is no ~/detections")
            return []
        from srrt_ros.detections import Detections

        return [Detections(self).publish]

    def _on_change(self, news: str) -> None:
        settings = self._settings.node
        self._history.limit(settings.history_seconds, settings.history_megabytes)
        self._events.settings(news)
        self._inbox.wake()
