"""Bearing, pose and marker, over DDS."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Vector3Stamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image, RegionOfInterest
from srrt.msg import Track
from visualization_msgs.msg import Marker

from srrt_ros.calibration import fitted, read_lens
from srrt_ros.messages import image_message
from tests.ros.bench import BEST_EFFORT, SIZE, header, place, scene

FOCAL = 400.0


def info(focal=FOCAL, **fields):
    k = [focal, 0.0, 159.5, 0.0, focal, 119.5, 0.0, 0.0, 1.0]
    return CameraInfo(width=SIZE[0], height=SIZE[1], distortion_model="plumb_bob", k=k, **fields)


def at_depth(number, depth=1.0, lane=0):
    x, y = place(number, lane).centre
    return np.array([(x - 160) / FOCAL, (y - 120) / FOCAL, 1]) * depth


def direction(number, lane=0):
    return pytest.approx(at_depth(number, lane=lane) / np.linalg.norm(at_depth(number, lane=lane)))


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def depth_image(number, value, encoding="16UC1"):
    samples = np.full(SIZE[::-1], value, np.uint16 if encoding == "16UC1" else np.float32)
    message = image_message(samples.view(np.uint8), header(number))
    message.encoding, message.width = encoding, SIZE[0]
    return message


def calibrate(bench, message=None, qos=10):
    """Once, and with no stamp."""
    message = message or info()
    publisher = bench.probe.create_publisher(CameraInfo, "camera_info", qos)
    locator = bench.node._locator
    bench.probe.until(lambda: locator._info == message, lambda: publisher.publish(message))


def about(bench, messages, number):
    return bench.probe.until(
        lambda: next((m for m in messages if m.header == header(number)), None)
    )


def numbers(messages):
    return {round(m.header.stamp.sec * 10 + m.header.stamp.nanosec / 1e8) - 1000 for m in messages}


def test_the_bearing_is_of_the_newest_target_unless_one_is_named(squares):
    bearings = squares.listen(Vector3Stamped, "tracker/bearing")
    calibrate(squares, qos=QoSProfile(depth=1, reliability=BEST_EFFORT))
    squares.show(scene(0, (0, 1)))
    squares.start(place(0), target_id="car")
    squares.start(place(0, 1), target_id="van")
    squares.show(scene(1, (0, 1)))
    assert xyz(about(squares, bearings, 1).vector) == direction(1, lane=1)
    squares.set(follow_id="car")
    squares.show(scene(2, (0, 1), scale=2))
    assert xyz(about(squares, bearings, 2).vector) == direction(2)


def test_a_calibration_that_was_latched_before_the_node_started_is_used(bench, square_model):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    bench.probe.create_publisher(CameraInfo, "camera_info", latched).publish(info())
    bench.start_camera()
    bench.start_node(model=square_model)
    bearings = bench.listen(Vector3Stamped, "tracker/bearing")
    bench.follow_square()
    bench.probe.until(lambda: bench.show(scene(0)) and bearings)
    assert xyz(bearings[0].vector) == direction(0)


def test_without_a_usable_calibration_there_are_only_boxes_and_one_warning(squares):
    bearings = squares.listen(Vector3Stamped, "tracker/bearing")
    squares.follow_square()
    squares.logged("no calibration has come")
    calibrate(squares, info(focal=0.0))
    assert [squares.show(scene(n)).tracks[0].state for n in (1, 2)] == [Track.TRACKING] * 2
    calibrate(squares)
    squares.show(scene(3))
    about(squares, bearings, 3)
    assert numbers(bearings) == {3}
    assert squares.logged("not calibrated") and len(squares.logs("not calibrated")) == 1


def test_depth_is_matched_by_stamp_whichever_comes_first(squares, monkeypatch):
    monkeypatch.setattr("srrt_ros.locator._DEPTH_PATIENCE", 1000)
    assert squares.node.count_subscribers("depth") == 0
    poses = squares.listen(PoseStamped, "tracker/pose")
    markers = squares.listen(Marker, "tracker/marker")
    depths, locator = squares.sender(Image, "depth"), squares.node._locator
    calibrate(squares)
    squares.follow_square()

    def send(message):
        held = locator._depth_arrival
        depths.publish(message)
        squares.probe.until(lambda: locator._depth_arrival > held)

    depths.publish(depth_image(0, 1, "rgb8"))
    squares.logged("unknown depth encoding")
    send(depth_image(1, 2500))
    send(depth_image(2, 9000))
    squares.show(scene(1))
    assert xyz(about(squares, poses, 1).pose.position) == pytest.approx(at_depth(1, 2.5))
    squares.show(scene(3))  # its depth image never comes
    squares.show(scene(4))
    send(depth_image(4, 4.0, "32FC1"))
    assert xyz(about(squares, poses, 4).pose.position) == pytest.approx(at_depth(4, 4.0))
    assert about(squares, markers, 4).pose == about(squares, poses, 4).pose
    assert 3 not in numbers(poses)


def test_a_stated_size_gives_a_pose_but_nothing_comes_while_lost_or_stalled(squares):
    outputs = [
        squares.listen(PoseStamped, "tracker/pose"),
        squares.listen(Vector3Stamped, "tracker/bearing"),
        squares.listen(Marker, "tracker/marker"),
    ]
    squares.set(target_height=0.5)
    calibrate(squares)
    squares.follow_square()
    assert squares.show(scene(1, lanes=())).tracks[0].state == Track.LOST
    squares.set(stale_timeout=0.02)
    squares.probe.until(lambda: squares.reports[-1].tracks[0].source == Track.UNSEEN)
    squares.show(scene(2))
    position = about(squares, outputs[0], 2).pose.position
    assert xyz(position) == pytest.approx(at_depth(2, 0.5 * FOCAL / 20), rel=0.03)
    for messages in outputs:
        about(squares, messages, 2)
        assert numbers(messages) <= {0, 2}


def test_a_region_and_binning_keep_each_ray():
    roi = RegionOfInterest(x_offset=40, y_offset=20, width=200, height=100)
    distortion = {"d": [-0.2, 0.05, 0.0, 0.0, 0.0]}
    whole = read_lens(info(**distortion), rectified=False)
    part = read_lens(info(**distortion, roi=roi, binning_x=2, binning_y=4), rectified=False)
    assert part.size == (100, 25)
    assert part.bearing(10, 5) == pytest.approx(whole.bearing(60, 40))


def test_rectified_images_use_the_projection_and_no_distortion():
    p = [100.0, 0.0, 159.5, 0.0, 0.0, 100.0, 119.5, 0.0, 0.0, 0.0, 1.0, 0.0]
    lens = read_lens(info(d=[-0.2, 0.0, 0.0, 0.0, 0.0], p=p), rectified=True)
    assert lens.bearing(260, 120) == pytest.approx((0.5**0.5, 0, 0.5**0.5))


def test_a_calibration_of_another_shape_is_not_stretched():
    with pytest.raises(ValueError, match="for 320x240 images, not 1280x720"):
        fitted(read_lens(info(), rectified=False), (1280, 720))
