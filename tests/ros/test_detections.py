import pytest

from tests.ros.bench import header, place, scene

vision_msgs = pytest.importorskip("vision_msgs.msg", reason="needs ROS's vision_msgs")


def test_a_detection_has_the_boxs_centre_and_a_lost_target_has_none(squares):
    arrays = squares.listen(vision_msgs.Detection2DArray, "tracker/detections")
    squares.follow_square()
    squares.show(scene(1))
    squares.show(scene(2, lanes=()))
    squares.probe.until(lambda: arrays and arrays[-1].header == header(2))
    [found] = next(array for array in arrays if array.header == header(1)).detections
    centre = found.bbox.center.position
    assert (centre.x, centre.y, found.bbox.size_x, found.bbox.size_y) == (*place(1).centre, 20, 20)
    assert (found.id, found.header, found.results[0].hypothesis.score) == ("car", header(1), 1.0)
    assert arrays[-1].detections == []
