import math
from itertools import groupby

import cv2
import numpy as np
import pytest

from srrt_core.datasets.flyover import Flyover
from srrt_core.geometry import Box


@pytest.fixture(scope="module")
def flyover():
    return Flyover()


def red_bounds(image):
    blue, green, red = cv2.split(image.astype(np.int16))
    return Box(*cv2.boundingRect((red - np.maximum(blue, green) > 75).astype(np.uint8)))


def test_the_boxes_bound_the_car_in_the_picture(flyover):
    for index in range(0, len(flyover), 7):
        box, seen = flyover.boxes[index], red_bounds(flyover.frame(index))
        if box is None:
            assert seen.area < 0.4 * flyover.boxes[0].area
        else:
            assert box.overlap(seen) > 0.75, index


def test_the_car_jumps_clear_of_its_last_box(flyover):
    before, after = flyover.boxes[59:61]
    assert 50 <= before.width <= 70
    assert math.dist(before.centre, after.centre) > 1.5 * before.width


def test_the_car_is_hidden_then_leaves_and_returns(flyover):
    spells = [list(boxes) for _, boxes in groupby(flyover.boxes, key=bool)]
    first, hidden, second, outside, last = spells
    assert min(len(hidden), len(outside)) >= 10
    assert first[-1].right < 1000
    assert second[-1].right == last[0].right == 1280


@pytest.mark.parametrize("size", [(320, 180), (641, 481), (90, 400), (500, 40)])
def test_any_size_shows_the_car(size):
    flyover = Flyover(size)
    assert {flyover.frame(index).shape for index in (0, 270, 359)} == {(size[1], size[0], 3)}
    assert flyover.boxes[0].overlap(red_bounds(flyover.frame(0))) > 0.5


def test_the_seed_decides_the_scenery():
    first, again, other = (Flyover((160, 90), seed).frame(5) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_saving_writes_every_frame_and_its_box(tmp_path):
    flyover = Flyover((160, 90))
    flyover.save(tmp_path / "clip")
    video = cv2.VideoCapture(str(tmp_path / "clip" / "video.mp4"))
    rows = np.loadtxt(tmp_path / "clip" / "groundtruth.txt", delimiter=",")
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == len(flyover)
    assert [None if np.isnan(row[0]) else Box(*row) for row in rows] == flyover.boxes


def test_a_frame_past_the_end_is_refused(flyover):
    with pytest.raises(IndexError, match="outside 0 to 359"):
        flyover.frame(360)
