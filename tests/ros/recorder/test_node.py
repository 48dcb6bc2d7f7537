"""The recorder over DDS. The rosbags library reads its bags back by their own definitions."""

import shutil
import signal
from types import SimpleNamespace

import numpy as np
import pytest
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability
from sensor_msgs.msg import CameraInfo, Image
from srrt.msg import TargetInit
from std_msgs.msg import Header, String

from srrt_core.datasets.frames import open_frames
from srrt_core.pixels import decode_compressed
from srrt_ros.messages import image_message, stamp_message
from srrt_ros.recorder.node import RecorderNode, RecorderSettings

PIXELS = np.indices((48, 64, 3)).sum(axis=0).astype(np.uint8)


def picture(number=1, compressed=False):
    return image_message(PIXELS, Header(stamp=stamp_message(number)), compressed)


class Session:
    """A running recorder, and the test's publishers."""

    def __init__(self, probe, folder):
        self.probe, self.folder = probe, folder

    def send(self, topic, message, qos=10):
        publisher = self.probe.create_publisher(type(message), topic, qos)
        self.probe.until(publisher.get_subscription_count)
        return self.repeat(publisher, message)

    def repeat(self, publisher, message):
        """Until a flush has it on disk."""
        name = publisher.topic_name
        self.probe.until(
            lambda: name in self.metadata(), meanwhile=lambda: publisher.publish(message)
        )
        return publisher

    def metadata(self):
        file = self.folder / "metadata.yaml"
        return file.read_text() if file.exists() else ""

    def messages(self):
        """By topic, without the test's namespace."""
        found = {}
        with AnyReader([self.folder]) as bag:
            for connection, _, data in bag.messages():
                name = connection.topic.removeprefix(f"{self.probe.get_namespace()}/")
                found.setdefault(name, []).append(bag.deserialize(data, connection.msgtype))
        return found


@pytest.fixture
def session(probe, tmp_path, monkeypatch):
    monkeypatch.setattr("srrt_ros.recorder.node._FLUSH_SECONDS", 0.1)  # The tests wait for flushes.
    return Session(probe, tmp_path / "bag")


@pytest.fixture
def record(session, new_context, run_node):
    """Starts the recorder. Gives a function that stops it and returns the bag's messages."""

    def start(**settings):
        node = RecorderNode(RecorderSettings(session.folder, **settings), context=new_context())
        running = run_node(node)

        def finish():
            node.stop_working()
            running.result()
            return session.messages()

        return finish

    return start


@pytest.mark.parametrize(("form", "error"), [("jpeg", 4), ("png", 0)])
def test_a_best_effort_cameras_raw_images_are_compressed(session, record, form, error):
    finish = record(images=form)
    session.send("image", picture(7), qos_profile_sensor_data)
    [(topic, [image, *_])] = finish().items()
    assert (topic, image.header.stamp.nanosec) == ("image/compressed", 7)
    assert image.format == f"bgr8; {form} compressed bgr8"
    assert np.abs(decode_compressed(image.data) - PIXELS.astype(int)).max() <= error


@pytest.mark.parametrize(("form", "compressed"), [("raw", False), ("png", True)])
def test_raw_when_asked_and_what_comes_compressed_are_kept(session, record, form, compressed):
    finish, sent = record(images=form), picture(compressed=compressed)
    session.send("image", sent)
    assert bytes(finish()["image"][0].data) == bytes(sent.data)


def test_an_unreadable_image_is_kept_aside_and_the_bag_still_opens(session, record, probe):
    finish = record()
    camera = session.send("image", picture())
    odd = Image(height=1, width=1, step=1, encoding="infrared7", data=[9])
    probe.until(lambda: "unreadable" in session.metadata(), meanwhile=lambda: camera.publish(odd))
    assert finish()["image/unreadable"][0].encoding == "infrared7"
    assert open_frames(session.folder).topic.endswith("/image/compressed")


def test_calibration_depth_and_further_topics_are_recorded(session, record, probe):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    probe.create_publisher(String, "mission", latched).publish(String(data="sent before"))
    finish = record(topics=("mission", "camera_info"))
    session.send("camera_info", CameraInfo(width=64))
    session.send("depth", Image(height=1, width=1, step=2, encoding="16UC1", data=[1, 2]))
    probe.until(lambda: "mission" in session.metadata())
    messages = finish()
    assert [message.data for message in messages["mission"]] == ["sent before"]
    assert (messages["camera_info"][0].width, list(messages["depth"][0].data)) == (64, [1, 2])
    with AnyReader([session.folder]) as bag:
        [mission] = [each for each in bag.connections if each.topic.endswith("mission")]
        assert mission.ext.offered_qos_profiles[0].durability == QosDurability.TRANSIENT_LOCAL


def test_it_listens_for_boxes_only_once_the_tracker_is_ready(session, record, probe, cleanup):
    """Senders of boxes take a subscriber to mean that."""
    boxes = probe.create_publisher(TargetInit, "tracker/init", 1)
    finish = record(images="none")
    camera = probe.create_publisher(Image, "image", 1)
    session.send("camera_info", CameraInfo())
    assert (boxes.get_subscription_count(), camera.get_subscription_count()) == (0, 0)
    tracker = Node("tracker", context=probe.context)
    cleanup.callback(tracker.destroy_node)
    tracker.create_subscription(TargetInit, "~/init", lambda _: None, 1)
    session.repeat(boxes, TargetInit(id="car"))
    assert finish()["tracker/init"][0].id == "car"


def test_it_stops_before_the_disk_is_full_and_leaves_a_whole_bag(
    session, new_context, run_node, monkeypatch
):
    running = run_node(RecorderNode(RecorderSettings(session.folder), context=new_context()))
    session.send("image", picture())
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=499 * 2**20))
    with pytest.raises(OSError, match=r"499 MB free.*stopped, and the bag is whole"):
        running.result()
    assert session.messages()["image/compressed"]
    assert sorted(file.name for file in session.folder.iterdir()) == ["bag_0.db3", "metadata.yaml"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"reserve": 1e12}, "recording did not start"),
        ({"quality": 0}, "quality must be from 1 to 100"),
        ({"topics": ("no spaces",)}, "no spaces"),
        ({"topics": ("image/compressed",)}, "where the recorder puts the camera's images"),
    ],
)
def test_a_bad_start_says_why_and_leaves_no_folder(record, session, settings, cause):
    with pytest.raises((ValueError, OSError), match=cause):
        record(**settings)
    assert not session.folder.exists()


def test_a_killed_recorder_leaves_a_usable_bag(session, start_process):
    recorder = start_process("recorder", session.folder)
    session.send("image", picture())
    recorder.send_signal(signal.SIGKILL)
    recorder.wait()
    assert session.messages()["image/compressed"]
    assert next(iter(open_frames(session.folder))).image.shape == PIXELS.shape
