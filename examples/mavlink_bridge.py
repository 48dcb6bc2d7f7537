"""Lets a ground station start and watch the tracker, by MAVLink's camera-tracking protocol.

    python3 mavlink_bridge.py --ros-args -p connection:=udpout:127.0.0.1:14550

It appears as a camera component of the vehicle. MAVLink's coordinates run from 0 to 1 across the
image, from its top-left corner.
"""

import math
import time
from contextlib import suppress
from typing import Any

import rclpy
from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mavlink
from rclpy.client import Client
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.task import Future
from srrt.msg import Box, Track, TrackArray
from srrt.srv import Start, Stop

TARGET_ID = "mavlink"
STALE_SECONDS = 1.0  # Without tracks for this long, the tracker itself is gone.
STATUS_PERIOD = 0.1  # Seconds, until the ground station asks for another. Radio links are narrow.
NO_RECTANGLE = (math.nan,) * 4


class MavlinkBridge(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("mavlink_bridge", **options)
        address: Any = self.declare_parameter("connection", "udpout:127.0.0.1:14550").value
        self.system: Any = self.declare_parameter("system_id", 1).value
        self.link = mavutil.mavlink_connection(address)
        # mavutil would speak MAVLink 1, which has no tracking status, until spoken to in 2.
        self.mav = mavlink.MAVLink(self.link, self.system, mavlink.MAV_COMP_ID_CAMERA)
        self.mav.robust_parsing = True

        self.report, self.heard, self.began = TrackArray(), -math.inf, time.monotonic()
        self.starter: Client = self.create_client(Start, "tracker/start")
        self.stopper: Client = self.create_client(Stop, "tracker/stop")
        self.create_subscription(TrackArray, "tracker/tracks", self.on_tracks, 1)
        self.create_timer(0.02, self.read_commands)
        self.create_timer(1.0, self.send_heartbeat)
        self.status_timer = self.create_timer(STATUS_PERIOD, self.send_status)

    def on_tracks(self, report: TrackArray) -> None:
        self.report, self.heard = report, time.monotonic()

    def read_commands(self) -> None:
        while data := self.link.recv(4096):
            for message in self.mav.parse_buffer(data) or ():
                if (
                    message.get_type() == "COMMAND_LONG"
                    and message.target_system in (0, self.system)
                    and message.target_component in (0, mavlink.MAV_COMP_ID_CAMERA)
                ):
                    self.obey(message)

    def obey(self, command: Any) -> None:
        width, height = self.report.image_width, self.report.image_height
        x, y = command.param1 * width, command.param2 * height
        match command.command, command.param1:
            case mavlink.MAV_CMD_CAMERA_TRACK_POINT, _:
                self.ask(self.starter, Start.Request(id=TARGET_ID, point=[x, y]), command)
            case mavlink.MAV_CMD_CAMERA_TRACK_RECTANGLE, _:
                across, down = command.param3 * width - x, command.param4 * height - y
                box = Box(x=x, y=y, width=across, height=down)
                self.ask(self.starter, Start.Request(id=TARGET_ID, box=box), command)
            case mavlink.MAV_CMD_CAMERA_STOP_TRACKING, _:
                self.ask(self.stopper, Stop.Request(id=TARGET_ID), command)
            case (mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_CAMERA_INFORMATION) | (
                mavlink.MAV_CMD_REQUEST_CAMERA_INFORMATION,
                _,
            ):
                self.acknowledge(command, mavlink.MAV_RESULT_ACCEPTED)
                self.send_information()
            case (
                mavlink.MAV_CMD_SET_MESSAGE_INTERVAL,
                mavlink.MAVLINK_MSG_ID_CAMERA_TRACKING_IMAGE_STATUS,
            ):
                self.set_status_interval(command.param2)
                self.acknowledge(command, mavlink.MAV_RESULT_ACCEPTED)
            case _ if command.target_component:  # One sent to all is for whoever knows it.
                self.acknowledge(command, mavlink.MAV_RESULT_UNSUPPORTED)

    def ask(self, service: Client, request: Any, command: Any) -> None:
        """Acknowledges the command with the tracker's answer, and passes on a refusal's reason."""

        def answered(call: Future) -> None:
            answer: Any = call.result()
            result = mavlink.MAV_RESULT_ACCEPTED if answer.success else mavlink.MAV_RESULT_FAILED
            self.acknowledge(command, result)
            if not answer.success:
                reason = answer.reason.encode("ascii", "replace")
                self.mav.statustext_send(mavlink.MAV_SEVERITY_WARNING, reason[:50])

        # Until an image has been answered, its size is unknown.
        if service.service_is_ready() and self.report.image_width:
            service.call_async(request).add_done_callback(answered)
        else:
            self.acknowledge(command, mavlink.MAV_RESULT_TEMPORARILY_REJECTED)

    def acknowledge(self, command: Any, result: int) -> None:
        sender = command.get_srcSystem(), command.get_srcComponent()
        self.mav.command_ack_send(command.command, result, 0, 0, *sender)

    def set_status_interval(self, microseconds: float) -> None:
        """Zero means the default, and a negative interval none."""
        self.status_timer.cancel()
        if 0 <= microseconds < 3600e6:
            seconds = max(microseconds / 1e6 or STATUS_PERIOD, 0.02)
            self.status_timer.timer_period_ns = round(seconds * 1e9)
            self.status_timer.reset()

    def send_heartbeat(self) -> None:
        self.mav.heartbeat_send(
            mavlink.MAV_TYPE_CAMERA, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, mavlink.MAV_STATE_ACTIVE
        )

    def send_information(self) -> None:
        """Ground stations offer tracking only for a camera that has these flags."""
        name = b"SRRT".ljust(32, b"\0")
        self.mav.camera_information_send(
            time_boot_ms=round((time.monotonic() - self.began) * 1000) % 2**32,
            vendor_name=name,
            model_name=name,
            firmware_version=0,
            focal_length=math.nan,
            sensor_size_h=math.nan,
            sensor_size_v=math.nan,
            resolution_h=self.report.image_width,
            resolution_v=self.report.image_height,
            lens_id=0,
            flags=mavlink.CAMERA_CAP_FLAGS_HAS_TRACKING_POINT
            | mavlink.CAMERA_CAP_FLAGS_HAS_TRACKING_RECTANGLE,
            cam_definition_version=0,
            cam_definition_uri=b"",
        )

    def send_status(self) -> None:
        track = next((track for track in self.report.tracks if track.id == TARGET_ID), None)
        status, corners = mavlink.CAMERA_TRACKING_STATUS_FLAGS_ERROR, NO_RECTANGLE
        mode, data = mavlink.CAMERA_TRACKING_MODE_RECTANGLE, 0
        if track is None:
            status, mode = (
                mavlink.CAMERA_TRACKING_STATUS_FLAGS_IDLE,
                mavlink.CAMERA_TRACKING_MODE_NONE,
            )
        elif track.state == Track.TRACKING and time.monotonic() - self.heard < STALE_SECONDS:
            box, width, height = track.box, self.report.image_width, self.report.image_height
            left, top = box.x / width, box.y / height
            corners = left, top, left + box.width / width, top + box.height / height
            status = mavlink.CAMERA_TRACKING_STATUS_FLAGS_ACTIVE
            data = mavlink.CAMERA_TRACKING_TARGET_DATA_IN_STATUS
        no_point = (math.nan,) * 3
        self.mav.camera_tracking_image_status_send(status, mode, data, *no_point, *corners)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(MavlinkBridge())
