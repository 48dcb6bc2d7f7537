"""Keeps the tracker's target in the middle of a pan-tilt camera's picture.

Publishes the pan and tilt rates in rad/s, positive to the right and downwards, in the form that
ros2_control's forward velocity controller takes.
"""

import math
import signal
from contextlib import suppress
from typing import Any

import rclpy
from geometry_msgs.msg import Vector3Stamped
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Float64MultiArray

GAIN = 4.0  # 1/s. Raising it centres sooner, until the camera's delay makes the head swing.
DRIFT_GAIN = 4.0  # 1/s². Learns the target's own rate; raising it overshoots more.
TOP_RATE = 1.5  # rad/s
TIMEOUT = 0.3  # Seconds without a bearing before the head stops. None comes while lost.


class PanTilt(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("pan_tilt", **options)
        self.drift, self.last_time = [0.0, 0.0], math.inf
        self.rates = self.create_publisher(Float64MultiArray, "pan_tilt_controller/commands", 1)
        self.watchdog = self.create_timer(TIMEOUT, self.halt)
        self.create_subscription(Vector3Stamped, "tracker/bearing", self.steer, 1)

    def steer(self, bearing: Vector3Stamped) -> None:
        self.watchdog.reset()
        time = bearing.header.stamp.sec + bearing.header.stamp.nanosec / 1e9
        elapsed, self.last_time = min(max(time - self.last_time, 0.0), TIMEOUT), time
        # In the optical frame, x is to the right, y down and z ahead.
        x, y, z = bearing.vector.x, bearing.vector.y, bearing.vector.z
        rates = []
        for axis, error in enumerate([math.atan2(x, z), math.atan2(y, math.hypot(x, z))]):
            self.drift[axis] = limited(self.drift[axis] + DRIFT_GAIN * error * elapsed)
            rates.append(limited(GAIN * error + self.drift[axis]))
        self.rates.publish(Float64MultiArray(data=rates))

    def halt(self) -> None:
        self.drift, self.last_time = [0.0, 0.0], math.inf
        self.rates.publish(Float64MultiArray(data=[0.0, 0.0]))


def limited(rate: float) -> float:
    return min(max(rate, -TOP_RATE), TOP_RATE)


if __name__ == "__main__":
    # ROS's own handler would shut it down before the head could be told to stop.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    node = PanTilt()
    with suppress(KeyboardInterrupt):
        rclpy.spin(node)
    node.halt()
