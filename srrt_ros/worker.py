"""Runs the tracker on the newest image, in a thread of its own so that the node keeps answering."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from rclpy.duration import Duration
from rclpy.node import Node
from srrt.msg import Track as TrackMessage
from srrt.msg import TrackArray
from std_msgs.msg import Header

from srrt_core.carrying import Moment
from srrt_core.geometry import Box, Image
from srrt_core.pacing import Pacer
from srrt_core.track import State, Track
from srrt_core.tracker import Tracker
from srrt_ros.events import Events
from srrt_ros.history import HeldImage
from srrt_ros.inbox import Inbox
from srrt_ros.messages import read_image, track_message
from srrt_ros.parameters import Parameters
from srrt_ros.report import Report
from srrt_ros.roster import Roster
from srrt_ros.start import Start
from srrt_ros.tally import Tally
from srrt_ros.target import Target, follow

_LONGEST_SLEEP = 0.5  # seconds; a waiting request can expire with nothing to wake the worker
_DELIVERY = Duration(seconds=1)  # for the last report, which is not sent again once the node ends
# Of searches behind an understudy, so that it is on time. Raising it starves them on a busy robot.
_NICENESS = 5
_UNSEEN = Track(State.LOST, box=None, score=0.0, radius=0.0, region=Box(0.0, 0.0, 0.0, 0.0))


class Worker:
    """Everything on `~/tracks` is published from `run`, so no report can overtake another."""

    def __init__(
        self,
        node: Node,
        tracker: Tracker,
        inbox: Inbox,
        parameters: Parameters,
        events: Events,
        outputs: Sequence[Callable[[Report], None]],
    ) -> None:
        self._clock, self._log = node.get_clock(), node.get_logger()
        self._inbox, self._parameters, self._outputs = inbox, parameters, outputs
        self._publisher = node.create_publisher(TrackArray, "~/tracks", 10)
        # On Linux, each thread has its own niceness.
        backstage = ThreadPoolExecutor(1, "backstage", partial(os.nice, _NICENESS))
        self._pacer = Pacer[Target](lambda target: target.tracker, backstage)
        self.roster = Roster(tracker, inbox, self._pacer.thread, parameters, events)
        self.tally = Tally()
        self._handled = -1  # the number of the last image that was answered or dropped
        self._shown: Report | None = None
        self._seen_at = 0.0  # when the last usable image came, or its absence was reported

    def run(self) -> None:
        """Work until the inbox is closed."""
        try:
            while self._inbox.wait(min(self._until_stale(), _LONGEST_SLEEP)):
                for start in self.roster.serve():
                    self._join(start)
                if not self._only_starting() and not self._track_newest():
                    self._check_camera()
        finally:
            self._inbox.close()
            # Whatever ends the worker, nothing should go on steering by its last box.
            try:
                if self._owes_report():
                    self._report_unseen()
                    self._publisher.wait_for_all_acked(_DELIVERY)
            finally:
                self.roster.close()
                self._pacer.close()

    def _only_starting(self) -> bool:
        """Then the images are left to the catch-up, since there is nothing true to say of them."""
        return bool(self.roster.starting) and not self.roster.running

    def _owes_report(self) -> bool:
        """There is a target, or the last report had one that has since been stopped."""
        return bool(self.roster.running or self.tally.states)

    def _until_stale(self) -> float:
        if self._only_starting() or not self._owes_report():
            return _LONGEST_SLEEP
        return self._seen_at + self._parameters.node.stale_timeout - time.monotonic()

    def _check_camera(self) -> None:
        if self._until_stale() <= 0:
            self._report_unseen()
            self._pacer.interrupt()

    def _join(self, start: Start) -> None:
        """A lone target is reported at once; among others, it joins at the next image."""
        if self.roster.running != [start.target]:
            return
        image, track = start.image, start.first
        if image and track and start.on_newest and image.number >= self._handled:
            self._handled = image.number
            self._report(image, start.pixels, {start.target: (track, TrackMessage.STARTED)})
        else:
            self._handled = -1

    def _track_newest(self) -> bool:
        """False if there was no new, usable image."""
        image = self._inbox.newest()
        if image is None or image.number == self._handled:
            return False
        self._handled = image.number
        try:
            pixels = read_image(image.message)
        except ValueError as error:
            self._log.warning(f"dropped an image: {error}", throttle_duration_sec=2.0)
            self.tally.count_dropped(image, str(error))
            return False
        self._report(image, pixels, self._follow(image, pixels))
        return True

    def _follow(self, image: HeldImage, pixels: Image) -> dict[Target, tuple[Track, int]]:
        targets, settings = self.roster.running, self._parameters.tracker
        if not targets:
            return {}
        answers = self._pacer.update(
            Moment(pixels, image.time),
            targets,
            lambda: follow(targets, image, pixels, settings),
            self._parameters.node.deadline,
        )
        return {
            target: (answer.track, getattr(TrackMessage, answer.source.name))
            for target, answer in answers.items()
        }

    def _report(
        self, image: HeldImage, pixels: Image, answers: Mapping[Target, tuple[Track, int]]
    ) -> None:
        self._seen_at = image.arrival
        self._send(image.message.header, pixels, answers)
        self.tally.count_processed(image, self._clock.now().nanoseconds)

    def _report_unseen(self) -> None:
        self._seen_at = time.monotonic()
        shown = self._shown
        frame_id = shown.header.frame_id if shown else ""
        header = Header(stamp=self._clock.now().to_msg(), frame_id=frame_id)
        answers = {}
        for target in self.roster.running:
            times = max(target.times_refound, self._pacer.told.get(target, _UNSEEN).times_refound)
            answers[target] = replace(_UNSEEN, times_refound=times), TrackMessage.UNSEEN
        self._send(header, shown.pixels if shown else None, answers)

    def _send(
        self, header: Header, pixels: Image | None, answers: Mapping[Target, tuple[Track, int]]
    ) -> None:
        """Each answer is a track and its source. There are no pixels before the first image."""
        height, width = (0, 0) if pixels is None else pixels.shape[:2]
        array = TrackArray(header=header, image_width=width, image_height=height)
        for target, (track, source) in answers.items():
            message = track_message(target.id, track)
            message.source, message.start, message.steps = source, target.start, target.take_steps()
            array.tracks.append(message)
        self._publisher.publish(array)

        tracks = {target.id: track for target, (track, _) in answers.items()}
        self.tally.states = {name: track.state for name, track in tracks.items()}
        if pixels is not None:
            name = self.roster.followed_id
            self._shown = Report(header, pixels, tracks, None if name is None else tracks.get(name))
            for output in self._outputs:
                output(self._shown)
