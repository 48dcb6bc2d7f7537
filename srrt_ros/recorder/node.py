"""The `recorder` node: its callbacks queue messages, and its worker writes them."""

from __future__ import annotations

import math
import shutil
import time
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.validate_topic_name import validate_topic_name

from srrt_core.datasets.bags.record import RAW_IMAGE, TARGET_INIT, UNREADABLE, Record, Topic
from srrt_core.datasets.bags.writer import BagWriter
from srrt_ros.process import WorkingNode, steady_timer
from srrt_ros.recorder.backlog import Backlog
from srrt_ros.recorder.compression import Compressor
from srrt_ros.recorder.tap import Offer, Tap

IMAGE_FORMS = ("jpeg", "png", "raw", "none")

_FLUSH_SECONDS = 1.0
_POLL_SECONDS = 0.1
_WARN_EVERY_SECONDS = 5.0


@dataclass(frozen=True)
class RecorderSettings:
    folder: Path | None = None
    images: str = "jpeg"
    quality: int = 90
    topics: tuple[str, ...] = ()
    tracker: str = "tracker"
    reserve: float = 500.0
    """Megabytes to leave free on the disk."""

    def __post_init__(self) -> None:
        if self.images not in IMAGE_FORMS:
            raise ValueError(f"images must be one of {', '.join(IMAGE_FORMS)}, not {self.images!r}")
        if not 1 <= self.quality <= 100:
            raise ValueError(f"quality must be from 1 to 100, not {self.quality}")
        if not 0 <= self.reserve < math.inf:
            raise ValueError(f"reserve must be 0 or more megabytes, not {self.reserve}")
        for name in (*self.topics, self.tracker):
            try:
                validate_topic_name(name)
            except InvalidTopicNameException as error:
                raise ValueError(str(error)) from None


class RecorderNode(WorkingNode):
    def __init__(self, settings: RecorderSettings, **node_options: Any) -> None:
        super().__init__("recorder", **node_options)
        self._settings, self._backlog = settings, Backlog()
        # A robot's clock may be set while it records, and a player would wait out the jump.
        self._epoch = time.time_ns() - time.monotonic_ns()

        self._camera = Tap(self, "image", self._receive)
        self._init = Tap(self, f"{settings.tracker}/init", self._receive)
        self._taps = self._choose_taps()
        self._compressor = None
        if settings.images in ("jpeg", "png"):
            self._compressor = Compressor(self._camera.name, settings.images, settings.quality)
            if (taken := self._compressor.topic.name) in self._taps:
                raise ValueError(
                    f"{taken} is where the recorder puts the camera's images; "
                    "to record the driver's own, remap `image` to it"
                )

        folder = settings.folder or Path(self._default_name())
        self._require_room(folder, "did not start")
        self._bag = BagWriter(folder)
        steady_timer(self, _POLL_SECONDS, self._poll)
        self.get_logger().info(f"recording to {folder.absolute()}")

    def work(self) -> None:
        with closing(self._bag):
            due = time.monotonic() + _FLUSH_SECONDS
            while not self._backlog.finished:
                if record := self._backlog.take(due - time.monotonic()):
                    self._write(record)
                if time.monotonic() >= due:
                    due = time.monotonic() + _FLUSH_SECONDS
                    self._bag.flush()
                    self._require_room(self._bag.folder, "stopped, and the bag is whole")
        self._summarise()

    def stop_working(self) -> None:
        self._backlog.close()

    def _choose_taps(self) -> dict[str, Tap]:
        """Those that follow their publishers, by resolved name, so that none is taken twice."""
        settings = self._settings
        pictures = () if settings.images == "none" else ("image", "depth")
        reports = (f"{settings.tracker}/{name}" for name in ("events", "tracks"))
        topics = *pictures, "camera_info", *reports, "/diagnostics"
        taps = [Tap(self, topic, self._receive) for topic in (*topics, *settings.topics)]
        return {tap.name: tap for tap in taps if tap.name != self._init.name}

    def _default_name(self) -> str:
        # With the namespace, since two cameras' recorders start in the same second.
        namespace = self.get_namespace().rstrip("/").replace("/", "_")
        return f"srrt{namespace}_{time.strftime('%Y-%m-%d_%H-%M-%S')}"

    def _poll(self) -> None:
        for tap in self._taps.values():
            tap.poll()
        # A box's sender may live for one message, so don't wait for it. But senders take a
        # subscriber here to mean that the tracker is ready, so wait for the tracker.
        tracker = self._settings.tracker.rpartition("/")[2]
        listeners = self.get_subscriptions_info_by_topic(self._init.name)
        is_ready = any(listener.node_name == tracker for listener in listeners)
        self._init.take(Offer(TARGET_INIT) if is_ready else None)

    def _receive(self, topic: Topic, data: bytes) -> None:
        if not self._backlog.add(Record(topic, self._epoch + time.monotonic_ns(), data)):
            self.get_logger().warning(
                f"dropped a message on {topic.name}: the disk or the processor is too slow",
                throttle_duration_sec=_WARN_EVERY_SECONDS,
            )

    def _write(self, record: Record) -> None:
        try:
            self._bag.write(self._as_stored(record))
        except ValueError as error:
            self.get_logger().warning(
                f"dropped a message: {error}", throttle_duration_sec=_WARN_EVERY_SECONDS
            )

    def _as_stored(self, record: Record) -> Record:
        topic = record.topic
        if self._compressor is None or (topic.name, topic.type) != (self._camera.name, RAW_IMAGE):
            return record
        try:
            return self._compressor.compress(record)
        except ValueError as error:
            aside = replace(topic, name=topic.name + UNREADABLE)
            self.get_logger().warning(
                f"kept an image as it came, on {aside.name}: {error}",
                throttle_duration_sec=_WARN_EVERY_SECONDS,
            )
            return replace(record, topic=aside)

    def _require_room(self, folder: Path, outcome: str) -> None:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        free, reserve = shutil.disk_usage(nearest).free / 2**20, self._settings.reserve
        if free < reserve:
            raise OSError(
                f"the disk of {folder} has {free:.0f} MB free, and --reserve keeps {reserve:g}: "
                f"recording {outcome}"
            )

    def _summarise(self) -> None:
        log, counts = self.get_logger(), self._bag.counts
        held = ", ".join(f"{count} on {name}" for name, count in sorted(counts.items()))
        log.info(f"{self._bag.folder.absolute()} holds {held or 'no messages'}")
        for name, count in self._backlog.dropped.items():
            log.warning(f"dropped {count} on {name}")
        asked = [*map(self.resolve_topic_name, self._settings.topics)]
        if self._settings.images != "none":
            asked.append(self._camera.name)
        for name in asked:
            if not (counts[name] or counts[f"{name}/compressed"]):
                log.warning(f"nothing was recorded from {name}")
