"""The closed loop: a simulated head's view, the tracker, the example, and the head again.

Time is simulated, and moves on only when the loop has answered.
"""

import math
import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Vector3, Vector3Stamped
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from srrt.msg import TargetInit, TrackArray
from std_msgs.msg import Float64MultiArray, Header

from srrt_core import Box
from srrt_ros.messages import SECOND, box_message, image_message, stamp_message

WIDTH, HEIGHT, FOCAL, SIDE = 320, 240, 300.0, 16
PERIOD = 0.05


def direction(pan, tilt):
    """Ahead of a head so turned, with x right, y down and z ahead of one at rest."""
    return np.array(
        [math.cos(tilt) * math.sin(pan), math.sin(tilt), math.cos(tilt) * math.cos(pan)]
    )


def target(time):
    """It starts 17 degrees off, and goes on to where a head at rest could not see it."""
    return direction(0.3 + 0.25 * time, 0.15 * math.cos(0.7 * time))


class Head:
    def __init__(self, probe):
        self.angles, self.rates, self.time = np.zeros(2), np.zeros(2), 0.0
        self.images = probe.create_publisher(Image, "image", 1)
        self.infos = probe.create_publisher(CameraInfo, "camera_info", 1)
        self.clock = probe.create_publisher(Clock, "/clock", 1)

    def box(self):
        pan, tilt = self.angles
        axes = direction(pan + math.pi / 2, 0), direction(pan, tilt + math.pi / 2)
        x, y = FOCAL * (axes @ target(self.time)[:, None]).ravel() / self.cosine()
        return Box.centred(WIDTH / 2 + x, HEIGHT / 2 + y, SIDE, SIDE)

    def cosine(self):
        return min(direction(*self.angles) @ target(self.time), 1.0)

    def publish(self, visible=True):
        header = Header(stamp=stamp_message(round((1 + self.time) * SECOND)), frame_id="optical")
        view = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        x, y = (max(round(corner), 0) for corner in self.box()[:2])
        view[y : y + SIDE, x : x + SIDE] = 255 * visible
        lens = [FOCAL, 0.0, WIDTH / 2, 0.0, FOCAL, HEIGHT / 2, 0.0, 0.0, 1.0]
        self.clock.publish(Clock(clock=header.stamp))
        self.infos.publish(CameraInfo(header=header, width=WIDTH, height=HEIGHT, k=lens))
        self.images.publish(image_message(view, header))

    def move(self, command):
        """Like a real head, it acts on a command a frame late."""
        self.angles += self.rates * PERIOD
        self.rates, self.time = np.array(command), self.time + PERIOD


def test_a_moving_target_is_kept_centred_and_the_head_stops_when_it_is_lost(
    probe, start_tracker, start_example
):
    start_tracker()
    simulated = [Parameter("use_sim_time", value=True)]
    start_example("pan_tilt.py", "PanTilt", parameter_overrides=simulated)
    head = Head(probe)
    commands = probe.collect(Float64MultiArray, "pan_tilt_controller/commands")
    reports = probe.collect(TrackArray, "tracker/tracks")
    boxes = probe.create_publisher(TargetInit, "tracker/init", 1)
    probe.until(lambda: reports and boxes.get_subscription_count(), meanwhile=head.publish)
    boxes.publish(TargetInit(box=box_message(head.box())))
    probe.until(lambda: commands and any(commands[-1].data), meanwhile=head.publish)

    errors = []
    for _ in range(100):
        head.move(commands[-1].data)
        commands.clear()
        head.publish()
        probe.until(lambda: commands)
        errors.append(math.degrees(math.acos(head.cosine())))
    assert errors[0] > 15
    assert max(errors[50:]) < 2
    assert head.rates[0] == pytest.approx(0.25, abs=0.05)

    def hide():
        head.move(head.rates)
        head.publish(visible=False)

    probe.until(lambda: not any(commands[-1].data), meanwhile=hide)


def test_it_stops_the_head_as_it_ends(probe, examples, ros_arguments, cleanup):
    commands = probe.collect(Float64MultiArray, "pan_tilt_controller/commands")
    bearings = probe.create_publisher(Vector3Stamped, "tracker/bearing", 1)
    right = Vector3Stamped(vector=Vector3(x=0.6, z=0.8))
    command = [sys.executable, examples / "pan_tilt.py", *ros_arguments]
    example = cleanup.enter_context(subprocess.Popen(command))
    cleanup.callback(example.kill)
    probe.until(
        lambda: commands and commands[-1].data[0] > 0, meanwhile=lambda: bearings.publish(right)
    )
    example.terminate()
    assert example.wait() == 0
    probe.until(lambda: not any(commands[-1].data))
