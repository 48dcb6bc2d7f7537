"""A ground station, the bridge and the tracker. MAVLink goes over UDP on loopback."""

import itertools
import math
import socket
from contextlib import suppress

import numpy as np
import pytest
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from srrt_ros.messages import SECOND, image_message, stamp_message

mavlink = pytest.importorskip("pymavlink.dialects.v20.common")

RECTANGLE = 0.25, 0.5, 0.35, 0.7  # of a 200 x 100 image
STATUS = "CAMERA_TRACKING_IMAGE_STATUS"


class Station:
    """Its camera films a square for as long as it waits."""

    def __init__(self, probe, link):
        self.probe, self.link, self.bridge = probe, link, None
        self.mav = mavlink.MAVLink(self, srcSystem=255, srcComponent=190)
        self.heard, self.visible, self.ticks = [], True, itertools.count(1)
        self.images = probe.create_publisher(Image, "image", 1)

    def write(self, data):
        self.link.sendto(data, self.bridge)

    def film(self):
        view = np.zeros((100, 200, 3), np.uint8)
        view[50:70, 50:70] = 255 * self.visible
        header = Header(stamp=stamp_message(next(self.ticks) * SECOND // 10))
        self.images.publish(image_message(view, header))

    def expect(self, kind, **fields):
        """The next such message."""

        def arrived():
            with suppress(BlockingIOError):
                data, self.bridge = self.link.recvfrom(4096)
                self.heard += self.mav.parse_buffer(data)
            while self.heard:
                message = self.heard.pop(0)
                if message.get_type() == kind and fields.items() <= message.to_dict().items():
                    return message
            return None

        return self.probe.until(arrived, meanwhile=self.film)

    def send(self, command, *parameters, system=7):
        values = (*parameters, *[0] * 7)[:7]
        self.mav.command_long_send(system, mavlink.MAV_COMP_ID_CAMERA, command, 0, *values)

    def order(self, command, *parameters):
        self.send(command, *parameters)
        answer = self.expect("COMMAND_ACK")
        assert (answer.command, answer.target_system) == (command, 255)
        return answer.result

    def insist(self, command, *parameters):
        while (result := self.order(command, *parameters)) == TRY_LATER:
            self.expect(STATUS)
        return result


TRY_LATER = mavlink.MAV_RESULT_TEMPORARILY_REJECTED


@pytest.fixture
def station(probe, start_example, cleanup):
    link = cleanup.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    link.bind(("127.0.0.1", 0))
    link.setblocking(False)
    settings = {"connection": f"udpout:127.0.0.1:{link.getsockname()[1]}", "system_id": 7}
    overrides = [Parameter(name, value=value) for name, value in settings.items()]
    bridge = start_example("mavlink_bridge.py", "MavlinkBridge", parameter_overrides=overrides)
    cleanup.callback(bridge.link.close)
    station = Station(probe, link)
    heartbeat = station.expect("HEARTBEAT", type=mavlink.MAV_TYPE_CAMERA)
    assert (heartbeat.get_srcSystem(), heartbeat.get_srcComponent()) == (7, 100)
    return station


def corners(status):
    return status.rec_top_x, status.rec_top_y, status.rec_bottom_x, status.rec_bottom_y


def test_a_rectangle_is_tracked_lost_and_stopped(station, start_tracker):
    assert station.order(mavlink.MAV_CMD_CAMERA_TRACK_RECTANGLE, *RECTANGLE) == TRY_LATER
    start_tracker()
    result = station.insist(mavlink.MAV_CMD_CAMERA_TRACK_RECTANGLE, *RECTANGLE)
    assert result == mavlink.MAV_RESULT_ACCEPTED
    status = station.expect(STATUS, tracking_status=mavlink.CAMERA_TRACKING_STATUS_FLAGS_ACTIVE)
    assert corners(status) == pytest.approx(RECTANGLE, abs=0.01)

    station.visible = False
    status = station.expect(STATUS, tracking_status=mavlink.CAMERA_TRACKING_STATUS_FLAGS_ERROR)
    assert all(map(math.isnan, corners(status)))
    assert station.insist(mavlink.MAV_CMD_CAMERA_STOP_TRACKING) == mavlink.MAV_RESULT_ACCEPTED
    station.expect(STATUS, tracking_status=mavlink.CAMERA_TRACKING_STATUS_FLAGS_IDLE)


def test_the_trackers_refusal_reaches_the_ground_with_its_reason(station, start_tracker):
    start_tracker()
    assert station.insist(mavlink.MAV_CMD_CAMERA_TRACK_POINT, 0.3, 0.6) == mavlink.MAV_RESULT_FAILED
    assert "no masks" in station.expect("STATUSTEXT").text
    result = station.insist(mavlink.MAV_CMD_CAMERA_TRACK_RECTANGLE, 0.5, 0.5, math.nan, 0.2)
    assert result == mavlink.MAV_RESULT_FAILED


def test_it_tells_what_it_can_do_and_ignores_what_is_not_for_it(station):
    station.write(b"noise on the link")
    station.send(mavlink.MAV_CMD_CAMERA_STOP_TRACKING, system=8)
    assert station.order(mavlink.MAV_CMD_IMAGE_START_CAPTURE) == mavlink.MAV_RESULT_UNSUPPORTED
    interval = mavlink.MAVLINK_MSG_ID_CAMERA_TRACKING_IMAGE_STATUS, 50_000
    assert station.order(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, *interval) == 0
    station.expect(STATUS)
    station.send(mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_CAMERA_INFORMATION)
    flags = station.expect("CAMERA_INFORMATION").flags
    assert flags & mavlink.CAMERA_CAP_FLAGS_HAS_TRACKING_RECTANGLE
