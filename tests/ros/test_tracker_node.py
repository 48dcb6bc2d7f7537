"""The node over DDS, around a tracker that only reads each image's number from its pixels."""

import math
import threading

import numpy as np
import pytest
from rcl_interfaces.msg import Log
from rcl_interfaces.srv import GetParameters
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_rosout_default
from sensor_msgs.msg import CompressedImage, Image
from srrt.msg import TargetInit, TrackArray
from srrt.msg import Track as TrackMessage
from std_msgs.msg import Header, String

from srrt_core import Box, State, Track
from srrt_core.inputs import checked_box
from srrt_core.settings import TrackerSettings
from srrt_ros.messages import (
    SECOND,
    box_message,
    image_message,
    read_box,
    read_stamp,
    stamp_message,
)
from srrt_ros.tracker_node import TrackerNode

BOX = Box(10.5, 12.25, 20.0, 16.0)
RELIABLE, BEST_EFFORT = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT


class NumberReader:
    device = "paper"

    def __init__(self):
        self.starts, self.updates, self.times = [], [], []
        self.inferring, self.may_finish = threading.Event(), threading.Event()
        self.may_finish.set()
        self.failure = None

    def spawn(self):
        return self

    def init(self, frame, box):
        self.box = checked_box(box, frame)
        self.starts.append(int(frame.flat[0]))
        return Track(State.TRACKING, self.box, 1, 3, self.box.scaled(3))

    def update(self, frame, time):
        self.inferring.set()
        self.may_finish.wait()
        if self.failure:
            raise self.failure
        self.updates.append(int(frame.flat[0]))
        self.times.append(time)
        return Track(State.TRACKING, self.box, np.float32(0.75), 3, self.box.scaled(3))


def header(number):
    """Ten images a second."""
    return Header(stamp=stamp_message((1000 + number) * SECOND // 10), frame_id="lens")


def picture(number, size=(64, 48), compressed=False):
    return image_message(np.full((*size[::-1], 3), number, np.uint8), header(number), compressed)


class Bench:
    """A camera and an operator at one end, and the node at the other."""

    def __init__(self, probe, start_node):
        self.probe, self._start_node = probe, start_node
        self.tracker = NumberReader()
        self.reports = probe.collect(TrackArray, "tracker/tracks")
        self._logs = probe.collect(Log, "/rosout", qos_profile_rosout_default)
        self._init = probe.create_publisher(TargetInit, "tracker/init", 10)

    def start_node(self, *arguments):
        self.node, self.running = self._start_node(self.tracker, *arguments)
        self.probe.until(self._init.get_subscription_count)

    def start_camera(self, kind=Image, reliability=RELIABLE, topic="image"):
        qos = QoSProfile(depth=10, reliability=reliability)
        self.camera = self.probe.create_publisher(kind, topic, qos)

    def show(self, message):
        """Returns the node's report on the image."""
        seen = len(self.reports)
        return self.probe.until(
            lambda: next((r for r in self.reports[seen:] if r.header == message.header), None),
            meanwhile=lambda: self.camera.publish(message),
        )

    def deliver(self, message):
        """Returns once the node holds the image, though its worker may be busy."""
        self.probe.until(
            lambda: any(held.message == message for held in self.node._inbox.images()),
            meanwhile=lambda: self.camera.publish(message),
        )

    def draw(self, box=BOX, on=None, target_id="car"):
        stamped = Header() if on is None else header(on)
        self._init.publish(TargetInit(header=stamped, id=target_id, box=box_message(box)))

    def draw_and_wait(self, **request):
        """Returns once the request is waiting for its image."""
        self.draw(**request)
        self.probe.until(lambda: self.node._worker._waiting)

    def follow(self):
        self.show(picture(0))
        self.draw()
        self.probe.until(lambda: self.reports[-1].tracks)

    def logged(self, text, meanwhile=lambda: None):
        name = self.node.get_logger().name
        return self.probe.until(
            lambda: next((m.msg for m in self._logs if m.name == name and text in m.msg), None),
            meanwhile,
        )


@pytest.fixture
def bench(probe, new_context, run_node, cleanup):
    def start_node(tracker, *arguments):
        # Nothing goes stale or is forgotten unless a test asks for it, however slow the machine.
        patient = ["-p", "stale_timeout:=1000.0", "-p", "history_seconds:=1000"]
        context = new_context(*patient, *arguments)
        node = TrackerNode(TrackerSettings(), lambda **_: tracker, context=context)
        running = run_node(node)
        cleanup.callback(tracker.may_finish.set)
        return node, running

    return Bench(probe, start_node)


@pytest.fixture
def ready(bench):
    bench.start_camera()
    bench.start_node()
    return bench


def test_tracks_carry_the_images_header_and_size(ready):
    idle = ready.show(picture(0))
    ready.follow()
    report = ready.show(picture(1, size=(81, 60)))
    [track] = report.tracks
    assert idle.tracks == []
    assert (report.image_width, report.image_height) == (81, 60)
    assert (track.id, track.state) == ("car", TrackMessage.TRACKING)
    assert (track.score, track.radius) == (0.75, 3.0)
    assert (read_box(track.box), read_box(track.search_region)) == (BOX, BOX.scaled(3))


@pytest.mark.parametrize("camera_first", [True, False], ids=["camera first", "node first"])
@pytest.mark.parametrize("reliability", [RELIABLE, BEST_EFFORT], ids=lambda policy: policy.name)
def test_the_subscription_matches_the_camera(bench, reliability, camera_first):
    steps = [lambda: bench.start_camera(reliability=reliability), bench.start_node]
    for step in steps if camera_first else reversed(steps):
        step()
    assert bench.show(picture(1, size=(1280, 720))).image_width == 1280
    [subscription] = bench.probe.until(lambda: bench.probe.get_subscriptions_info_by_topic("image"))
    assert subscription.qos_profile.reliability == reliability


def test_the_track_goes_on_when_the_camera_restarts_differently(ready):
    ready.follow()
    for number, (kind, reliability) in enumerate(
        [(Image, BEST_EFFORT), (CompressedImage, RELIABLE), (Image, RELIABLE)], start=1
    ):
        ready.probe.destroy_publisher(ready.camera)
        ready.start_camera(kind, reliability)
        report = ready.show(picture(number, compressed=kind is CompressedImage))
        assert report.tracks[0].state == TrackMessage.TRACKING


def test_a_remapped_camera_is_matched_under_simulated_time(bench):
    bench.start_node("-r", "image:=front/image_raw", "-p", "use_sim_time:=true")
    bench.start_camera(reliability=BEST_EFFORT, topic="front/image_raw")
    assert bench.show(picture(1)).image_width == 64


def test_silence_is_explained_with_the_resolved_topic(bench, monkeypatch):
    monkeypatch.setattr("srrt_ros.camera._WARN_AFTER_SECONDS", 0.2)
    bench.start_node("-r", "image:=typo")
    assert f"{bench.probe.get_namespace()}/typo" in bench.logged("nothing publishes it")
    bench.start_camera(String, topic="typo")
    assert "std_msgs/msg/String" in bench.logged("not Image or CompressedImage")


def test_a_busy_node_answers_and_then_skips_to_the_newest_image(ready):
    ready.follow()
    ready.tracker.may_finish.clear()
    ready.tracker.inferring.clear()
    ready.deliver(picture(1))
    ready.probe.until(ready.tracker.inferring.is_set)
    for number in range(2, 6):
        ready.deliver(picture(number))
    client = ready.probe.create_client(GetParameters, "tracker/get_parameters")
    ready.probe.until(client.service_is_ready)
    answer = client.call_async(GetParameters.Request(names=["model"]))
    assert ready.probe.until(answer.result).values[0].string_value == "sam2"

    ready.tracker.may_finish.set()
    ready.probe.until(lambda: 5 in ready.tracker.updates)
    assert not {2, 3, 4} & set(ready.tracker.updates)


@pytest.mark.parametrize("drawn_on", [None, -500], ids=["unstamped", "stamped long before"])
def test_a_box_before_the_first_image_waits_for_it(ready, drawn_on):
    ready.draw_and_wait(on=drawn_on)
    assert ready.show(picture(7)).tracks[0].id == "car"
    assert ready.tracker.starts == [7]


def test_a_box_that_overtook_its_image_waits_for_it(ready):
    ready.show(picture(0))
    ready.draw_and_wait(on=2)
    assert ready.show(picture(1)).tracks == []
    assert ready.show(picture(2)).tracks
    assert ready.tracker.starts == [2]


def test_a_late_box_starts_on_its_image_and_catches_up_unseen(ready):
    for number in range(12):
        ready.show(picture(number))
    ready.draw(on=3)
    first = ready.probe.until(lambda: next((r for r in ready.reports if r.tracks), None))
    *strides, newest = ready.tracker.updates[: ready.tracker.updates.index(11) + 1]
    assert ready.tracker.starts == [3]
    assert 2 <= len(set(strides)) <= 4
    assert first.header == header(newest)


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ({"box": Box(5, 5, 0, 0)}, "at least"),
        ({"box": Box(5, 5, -9, 9)}, "at least"),
        ({"box": Box(5, 5, math.nan, 9)}, "finite"),
        ({"box": Box(500, 5, 9, 9)}, "outside"),
        ({"on": -50}, "5.00 s behind"),
        ({"on": 900}, "90.00 s ahead"),
    ],
)
def test_a_bad_box_is_refused_and_the_track_goes_on(ready, request_, reason):
    ready.follow()
    ready.draw(target_id="bad", **request_)
    assert reason in ready.logged("refused the box for 'bad'")
    assert [track.id for track in ready.show(picture(1)).tracks] == ["car"]


def test_a_new_box_replaces_the_target(ready):
    ready.follow()
    ready.draw(BOX.scaled(0.5), target_id="van")
    ready.logged("following 'van'")
    [track] = ready.show(picture(1)).tracks
    assert (track.id, read_box(track.box)) == ("van", BOX.scaled(0.5))


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [("encoding", "sepia", "unknown image encoding 'sepia'"), ("height", 999, "bytes")],
)
def test_a_bad_image_is_dropped_and_the_track_goes_on(ready, field, value, reason):
    ready.follow()
    bad = picture(1)
    setattr(bad, field, value)
    assert reason in ready.logged("dropped an image", lambda: ready.camera.publish(bad))
    assert ready.show(picture(2)).tracks[0].state == TrackMessage.TRACKING


def test_a_box_on_a_bad_image_starts_on_the_next_good_one(ready):
    bad = picture(1)
    bad.encoding = "sepia"
    ready.deliver(bad)
    ready.draw_and_wait()
    assert ready.show(picture(2)).tracks
    assert ready.tracker.starts == [2]


def test_time_runs_forward_when_a_bag_loops(ready):
    ready.follow()
    for number in (20, 21, 1, 2):
        ready.show(picture(number))
    assert np.all(np.diff(ready.tracker.times) > 0)


def test_a_stalled_camera_is_reported_lost_until_it_resumes(bench):
    bench.start_camera()
    bench.start_node("-p", "stale_timeout:=0.05")
    bench.follow()

    def stalls():
        return [r for r in bench.reports if read_stamp(r.header.stamp) > 1000 * SECOND]

    bench.probe.until(lambda: len(stalls()) > 2)
    [track] = stalls()[-1].tracks
    assert (track.id, track.state, read_box(track.box)) == ("car", TrackMessage.LOST, (0, 0, 0, 0))
    assert (stalls()[-1].header.frame_id, stalls()[-1].image_width) == ("lens", 64)
    assert bench.show(picture(1)).tracks[0].state == TrackMessage.TRACKING


def test_a_failed_inference_is_reported_lost_and_ends_the_node(ready):
    ready.follow()
    ready.tracker.failure = RuntimeError("the GPU fell off the bus")
    ready.camera.publish(picture(1))
    ready.probe.until(lambda: ready.reports[-1].tracks[0].state == TrackMessage.LOST)
    assert ready.running.exception() is ready.tracker.failure
