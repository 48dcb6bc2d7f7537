"""The mask and the debug image, over DDS."""

import signal
import subprocess
import sys
import threading

import numpy as np
from sensor_msgs.msg import CompressedImage, Image

from srrt_core.rendering import draw_tracks
from srrt_ros.messages import read_image, read_track
from tests.ros.bench import header, picture, place, scene, scene_pixels

VIEWER = """
import sys, rclpy
from sensor_msgs.msg import Image
rclpy.init()
node = rclpy.create_node("viewer")
node.create_subscription(Image, sys.argv[1], lambda _: None, 1)
rclpy.spin(node)
"""


def drawn_for(bench, pictures, image):
    def found():
        return next((each for each in pictures if each.header == image.header), None)

    bench.show(image)
    return read_image(bench.probe.until(found, meanwhile=lambda: bench.show(image)))


def test_the_debug_image_shows_tracking_then_lost_then_stopped(squares):
    raw = squares.listen(Image, "tracker/debug_image")
    jpeg = squares.listen(CompressedImage, "tracker/debug_image/compressed")
    squares.set(debug_rate=1000)
    squares.follow_square()
    states = []
    for number, lanes in [(1, (0,)), (2, ()), (3, ())]:
        if number == 3:
            squares.stop()
        shown = drawn_for(squares, raw, scene(number, lanes))
        reports = [report for report in squares.reports if report.header == header(number)]
        tracks = [{track.id: read_track(track) for track in report.tracks} for report in reports]
        expected = (draw_tracks(scene_pixels(number, lanes), each) for each in tracks)
        assert any(np.array_equal(shown, each) for each in expected)
        states.append([str(track.state) for track in tracks[0].values()])
    assert states == [["TRACKING"], ["LOST"], []]
    last = squares.probe.until(lambda: [each for each in jpeg if each.header == header(3)])[0]
    assert np.abs(read_image(last).astype(int) - shown).mean() < 1


def test_a_stop_is_published_though_the_camera_has_stalled(ready):
    ready.follow()
    ready.stop()
    ready.set(stale_timeout=0.02)
    report = ready.probe.until(lambda: not ready.reports[-1].tracks and ready.reports[-1])
    assert report.header.stamp != header(0).stamp


def test_the_mask_tells_targets_apart_and_is_empty_while_they_are_lost(squares):
    masks = squares.listen(Image, "tracker/mask")
    squares.show(scene(0, (0, 1)))
    for lane in (0, 1):
        squares.start(place(0, lane), target_id=str(lane))
    mask = drawn_for(squares, masks, scene(1, (0, 1)))
    assert np.array_equal(mask == 255, scene_pixels(1, (1,))[..., 0] > 0)
    assert np.array_equal(mask == 254, scene_pixels(1, (0,))[..., 0] > 0)
    assert not drawn_for(squares, masks, scene(2, ())).any()


def test_nothing_is_drawn_unwatched_and_drawing_holds_up_no_track(ready, monkeypatch, cleanup):
    drawn, may_finish = [], threading.Event()
    cleanup.callback(may_finish.set)

    def stuck(pixels, tracks):
        drawn.append(int(pixels.flat[0]))
        may_finish.wait()
        return pixels

    monkeypatch.setattr("srrt_ros.pictures.draw_tracks", stuck)
    monkeypatch.setattr("srrt_ros.pictures.draw_masks", lambda *_: drawn.append("mask"))
    ready.follow()
    ready.show(picture(1, size=(1920, 1080)))
    ready.show(picture(2))
    assert drawn == []

    pictures = ready.listen(Image, "tracker/debug_image")
    ready.probe.until(lambda: ready.show(picture(3)) and drawn)
    assert all(ready.show(picture(number)).tracks for number in range(4, 9))
    may_finish.set()
    ready.probe.until(lambda: pictures and pictures[-1].header == header(8))
    assert not {4, 5, 6} & set(drawn)


def test_a_viewer_that_stops_reading_holds_up_no_track(ready, cleanup):
    ready.set(debug_rate=1000)
    ready.follow()
    topic = ready.probe.resolve_topic_name("tracker/debug_image")
    command = [sys.executable, "-c", VIEWER, topic]
    viewer = cleanup.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
    cleanup.callback(viewer.terminate)
    ready.probe.until(lambda: ready.node.count_subscribers(topic))
    viewer.send_signal(signal.SIGSTOP)
    cleanup.callback(viewer.send_signal, signal.SIGCONT)
    assert all(ready.show(picture(number, size=(1280, 720))).tracks for number in range(1, 16))
