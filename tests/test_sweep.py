import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from srrt_core.geometry import Box
from srrt_core.hunches import squared_differences
from srrt_core.sweep import Sweep

BLANK = np.zeros((180, 320, 3), np.uint8)
shares = st.floats(0, 1)


def turns(sweep, frame, last, count):
    for _ in range(count):
        yield sweep.places(frame, last, 3.0)
        sweep = sweep.advanced()


@given(st.floats(12, 150), st.floats(12, 150), shares, shares)
def test_some_tile_holds_the_target_whole_wherever_it_is(width, height, across, down):
    last = Box(0, 0, width, height)
    target = Box(across * (320 - width), down * (180 - height), width, height)
    places = (each for turn in turns(Sweep.of(BLANK, last), BLANK, last, 20) for each in turn)
    assert any(each.expected.radius_to_hold(target) <= each.radius + 1e-6 for each in places)


def test_the_sweep_waits_then_starts_nearby_and_keeps_looking_back():
    last = Box(280, 150, 12, 12)
    places = list(turns(Sweep.of(BLANK, last), BLANK, last, 11))
    assert [len(each) for each in places] == [0, 0, 0, 3, 1, 0, 1, 3, 1, 0, 1]
    assert places[4][0].box.intersection(last) == last


def test_the_first_hunch_is_where_the_scene_has_moved_a_small_target():
    frame = cv2.resize(np.random.default_rng(0).integers(0, 255, (45, 80, 3), np.uint8), (640, 360))
    box = Box(100, 100, 20, 20)
    moved = np.roll(frame, (170, 410), axis=(0, 1))
    first, *_ = next(filter(None, turns(Sweep.of(frame, box), moved, box, 9)))
    assert first.expected.overlap(Box(510, 270, 20, 20)) > 0.7


@given(side=st.integers(4, 8), seed=st.integers(0, 99))
def test_squared_differences_are_those_of_opencv(side, seed):
    random = np.random.default_rng(seed)
    image, picture = (
        random.integers(0, 256, (n, n + m, 3), np.uint8) for n, m in [(20, 9), (side, 0)]
    )
    expected = cv2.matchTemplate(image, picture, cv2.TM_SQDIFF)
    np.testing.assert_allclose(squared_differences(image, picture), expected, rtol=1e-4)
