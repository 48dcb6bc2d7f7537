import pytest
from geometry_msgs.msg import Point, PointStamped
from std_msgs.msg import Header

from srrt_core import Box
from srrt_ros.messages import read_box
from tests.ros.bench import header, picture

FOXGLOVE = "/foxglove/cursor/click"


@pytest.fixture
def viewing(bench):
    def start(*arguments, masks):
        bench.start_camera(topic="front/image_raw")
        bench.start_node("-r", "image:=front/image_raw", *arguments, masks=masks)
        for number in range(3):
            bench.show(picture(number))
        return bench

    return start


@pytest.mark.parametrize("shown", ["front/image_raw", "tracker/debug_image/compressed"])
def test_one_click_in_rqt_starts_a_model_with_masks(viewing, shown):
    bench = viewing(masks=True)
    bench.sender(Point, f"{shown}_mouse_left").publish(Point(x=30.0, y=20.0))
    started = bench.event("following 'click'")
    assert (list(started.point), read_box(started.box)) == ([30, 20], Box(25, 15, 10, 10))
    assert read_box(bench.show(picture(3)).tracks[0].box) == Box(25, 15, 10, 10)


@pytest.mark.parametrize(("masks", "mode"), [(False, "auto"), (True, "corners")])
def test_two_corners_in_any_order_make_a_box(viewing, masks, mode):
    bench = viewing("-p", f"clicks:={mode}", masks=masks)
    clicks = bench.sender(Point, "front/image_raw_mouse_left")
    for _ in range(2):
        clicks.publish(Point(x=9.0, y=9.0))
    assert "at least" in bench.event("refused").reason
    clicks.publish(Point(x=40.0, y=10.0))
    clicks.publish(Point(x=20.0, y=30.0))
    assert read_box(bench.event("following").box) == Box(20, 10, 20, 20)


def test_foxgloves_stamp_and_frame_count_where_they_name_an_image(viewing):
    bench = viewing(masks=True)
    clicks = bench.sender(PointStamped, FOXGLOVE)
    clicks.publish(PointStamped(header=Header(frame_id="rear"), point=Point(x=10.0, y=10.0)))
    bench.logged("another camera's frame")
    clicks.publish(PointStamped(header=header(1), point=Point(x=20.0, y=10.0)))
    bench.event("following")
    clicks.publish(PointStamped(header=header(9000), point=Point(x=30.0, y=10.0)))
    bench.event("from a new box")
    assert bench.base.starts == [1, 2]


def test_a_click_on_nothing_leaves_the_track_running(viewing):
    bench = viewing(masks=True)
    bench.follow()
    bench.sender(PointStamped, FOXGLOVE).publish(PointStamped(point=Point(x=1.0, y=10.0)))
    bench.event("no object stands out")
    assert [track.id for track in bench.show(picture(4)).tracks] == ["car"]


def test_clicks_can_be_turned_off(viewing):
    bench = viewing("-p", "clicks:=none", masks=True)
    clicks = bench.sender(PointStamped, FOXGLOVE)
    clicks.publish(PointStamped(point=Point(x=20.0, y=10.0)))
    clicks.publish(PointStamped(header=Header(frame_id="rear")))
    bench.logged("another camera's frame")
    assert bench.stop().reason == "stopped no target"
