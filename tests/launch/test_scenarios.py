"""Each launch file with the installed package, the real model, and the player as its camera.

The player is installed under each driver's name, so the drivers are started as on a robot. The
bag is played by rosbag2 where that is installed.
"""

import os
import shutil
import sys
import tempfile
import time
import unittest
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

pytest.importorskip("launch_testing", reason="needs a sourced ROS 2 and a colcon build")

import launch_testing
import numpy as np
import yaml
from ament_index_python.packages import get_package_share_path, get_packages_with_prefixes
from geometry_msgs.msg import PoseStamped
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_testing.actions import ReadyToTest
from launch_testing.asserts import assertExitCodes
from rcl_interfaces.srv import GetParameters
from rclpy import create_node
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import serialize_message
from srrt.msg import TargetInit, Track, TrackArray
from std_msgs.msg import Header

from srrt_core import Box
from srrt_core.datasets.bags.record import COMPRESSED_IMAGE, SECOND, TARGET_INIT, Record, Topic
from srrt_core.datasets.bags.writer import BagWriter
from srrt_ros.messages import box_message, image_message, stamp_message
from srrt_ros.process import ros_context
from srrt_ros.transport import loopback_environment, private_domain

PATIENCE = 600  # seconds; only a failing test waits this long
ENVIRONMENT = dict(os.environ)
LOOPBACK = loopback_environment(private_domain())
HAS_ROSBAG = "ros2bag" in get_packages_with_prefixes()
BOX = TargetInit(id="square", box=box_message(Box(60, 40, 32, 32)))

STAND_IN = """#!{python}
import os, sys
from pathlib import Path
files = [Path(after) for word, after in zip(sys.argv, sys.argv[1:]) if word == "--params-file"]
profiles = [value for name, value in os.environ.items() if name.endswith("DEFAULT_PROFILES_FILE")]
given = [" ".join(sys.argv), *profiles, *(file.read_text() for file in files)]
Path({log!r}).write_text("\\n".join(given))
os.environ.update({loopback!r})
from srrt_ros.cli import main
sys.argv[1:] = {player!r} + (sys.argv[1:] if "--ros-args" in sys.argv else [])
sys.exit(main())
"""


@dataclass(frozen=True)
class Case:
    file: str
    image: str
    inputs: tuple[str, ...]
    """The tracker's other topics."""
    arguments: dict[str, str]
    driver: str = ""
    """Its package and executable."""
    given: tuple[str, ...] = ()
    """What the driver should find among its arguments, profiles and parameters."""
    parameter: tuple[str, object] = ("stale_timeout", 0.5)

    def __str__(self):
        return self.file


CASES = [
    Case("tracker", "/bot/eye/image", ("/bot/eye/camera_info",), {"image": "eye/image"}),
    Case(
        "usb_camera",
        "/bot/image_raw",
        ("/bot/camera_info",),
        {"video_device": "/dev/video7", "calibration": __file__},
        "usb_cam/usb_cam_node_exe",
        ("__ns:=/bot ", "large_images.xml", "/dev/video7", f"file://{__file__}", "yuyv"),
    ),
    Case(
        "drone",
        "/bot/camera/image_raw",
        ("/bot/camera/camera_info",),
        {"url": "rtsp://127.0.0.1:8554/main"},
        "gscam/gscam_node",
        ("__ns:=/bot ", "loopback.xml", 'location="rtsp://127.0.0.1:8554/main"'),
        ("history_seconds", 5.0),
    ),
    Case(
        "ground_robot",
        "/bot/camera/camera/color/image_raw",
        (
            "/bot/camera/camera/color/camera_info",
            "/bot/camera/camera/aligned_depth_to_color/image_raw",
        ),
        {"serial_no": "123"},
        "realsense2_camera/realsense2_camera_node",
        ("__ns:=/bot/camera ", "loopback.xml", "serial_no: '123'", "align_depth.enable: true"),
        ("stale_timeout", 0.3),
    ),
    Case(
        "replay",
        "/old/image/compressed",
        (),
        {"rate": "0.5"},
        "" if HAS_ROSBAG else "ros2bag/ros2",
        ("--clock", "--rate 0.5", "--topics /old/image/compressed /old/tracker/init --remap"),
        ("use_sim_time", True),
    ),
]


def write_footage(folder):
    """A bag of a square that stands still, with a box on it."""
    pixels = np.full((120, 160, 3), 60, np.uint8)
    pixels[40:72, 60:92] = 40, 200, 250
    with closing(BagWriter(folder)) as bag:
        for tick in range(1, 1000):
            now = tick * SECOND // 10
            image = image_message(pixels, Header(stamp=stamp_message(now)), compressed=True)
            topic = Topic("/old/image/compressed", COMPRESSED_IMAGE)
            bag.write(Record(topic, now, serialize_message(image)))
            if tick % 20 == 0:
                topic = Topic("/old/tracker/init", TARGET_INIT)
                bag.write(Record(topic, now, serialize_message(BOX)))


def install_stand_in(folder, driver, player):
    package = driver.partition("/")[0]
    marker = folder / "share/ament_index/resource_index/packages" / package
    program = folder / "lib" / driver
    for file in (marker, program):
        file.parent.mkdir(parents=True)
        file.touch(0o755)
    log = str(folder / "given.txt")
    program.write_text(
        STAND_IN.format(python=sys.executable, log=log, loopback=LOOPBACK, player=player)
    )
    for name, path in (("AMENT_PREFIX_PATH", folder), ("PATH", program.parent)):
        os.environ[name] = f"{path}{os.pathsep}{os.environ[name]}"


@pytest.mark.launch_test
@launch_testing.parametrize("case", CASES)
def generate_test_description(case):
    folder = Path(tempfile.mkdtemp())
    os.environ.update(ENVIRONMENT | LOOPBACK)
    if "large_images.xml" in case.given:  # Elsewhere the loopback profile is the user's own.
        for name in [name for name in os.environ if name.endswith("DEFAULT_PROFILES_FILE")]:
            del os.environ[name]
    footage = str(folder / "footage")
    write_footage(Path(footage))

    arguments = {"namespace": "bot", "record": "true", "record_to": str(folder / "bag")}
    player = [footage, "--paused", *(["--compressed"] if case.file == "replay" else [])]
    player += ["--ros-args", "-r", f"image:={case.image}", "--"]
    cameras = []
    if case.driver:
        install_stand_in(folder, case.driver, ["player", *player])
    elif case.file == "tracker":
        cameras.append(Node(package="srrt", executable="player", arguments=player))
    if case.file == "replay":
        arguments["bag"] = footage
    file = get_package_share_path("srrt") / "launch" / f"{case.file}.launch.py"
    included = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(file)),
        launch_arguments=list((arguments | case.arguments).items()),
    )
    return LaunchDescription([included, *cameras, ReadyToTest()]), {"folder": folder}


def recorded_topics(folder):
    file = folder / "bag" / "metadata.yaml"
    if not file.exists():
        return set()
    topics = yaml.safe_load(file.read_text())["rosbag2_bagfile_information"]
    return {topic["topic_metadata"]["name"] for topic in topics["topics_with_message_count"]}


class TestWhileRunning(unittest.TestCase):
    def setUp(self):
        ros = ros_context()
        context = ros.__enter__()
        self.addCleanup(ros.__exit__, None, None, None)
        self.node = create_node("operator", namespace="bot", context=context)
        self.addCleanup(self.node.destroy_node)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            self.executor.spin_once(0.1)

    def test_the_cameras_images_are_tracked_and_recorded(self, case, folder):
        tracks = []
        self.node.create_subscription(
            TrackArray, "tracker/tracks", lambda report: tracks.extend(report.tracks), 10
        )
        if not (case.file == "replay" and HAS_ROSBAG):
            boxes = self.node.create_publisher(TargetInit, "tracker/init", 1)
            self.until(lambda: boxes.get_subscription_count() == 2)
            boxes.publish(BOX)
        self.until(lambda: any(track.state == Track.TRACKING for track in tracks))
        assert {track.id for track in tracks} == {"square"}

        images = case.image.removesuffix("/compressed") + "/compressed"
        own = {f"/bot/tracker/{name}" for name in ("init", "tracks", "events")}
        self.until(lambda: {images, "/diagnostics", *own} <= recorded_topics(folder))

    def test_the_tracker_has_its_topics_and_parameters(self, case):
        name, value = case.parameter
        client = self.node.create_client(GetParameters, "tracker/get_parameters")
        self.until(client.service_is_ready)
        call = client.call_async(GetParameters.Request(names=[name]))
        self.until(call.done)
        [found] = call.result().values
        assert value in (found.double_value, found.bool_value)
        # Depth is taken only while someone wants the pose.
        self.node.create_subscription(PoseStamped, "tracker/pose", lambda _: None, 1)
        self.until(lambda: all(map(self.node.count_subscribers, case.inputs)))


@launch_testing.post_shutdown_test()
class TestAfterwards(unittest.TestCase):
    def test_all_ended_cleanly_and_the_driver_had_its_settings(self, case, folder, proc_info):
        self.addCleanup(shutil.rmtree, folder)
        for node in ("tracker", "recorder"):
            assertExitCodes(proc_info, process=node)
        assert sorted(file.suffix for file in (folder / "bag").iterdir()) == [".db3", ".yaml"]
        if case.driver:
            given = (folder / "given.txt").read_text()
            assert [text for text in case.given if text not in given] == [], given
