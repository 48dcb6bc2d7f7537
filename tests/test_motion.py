import cv2
import numpy as np
import pytest

from srrt_core.geometry import Box, Point
from srrt_core.motion import Motion
from srrt_core.overview import Overview, pan_between

BOX = Box(100, 100, 20, 20)
GROUND = cv2.resize(np.random.default_rng(0).integers(0, 255, (45, 80, 3), np.uint8), (640, 360))


def moved(steps):
    """After these steps of the target's and of the scenery's, across the picture."""
    motion, x = Motion(BOX), BOX.x
    for step, pan in steps:
        x += step
        motion = motion.entering(None, Point(pan, 0)).after(BOX._replace(x=x))
    return motion


def test_the_cameras_jerks_are_taken_out():
    motion = moved((2 + pan, pan) for pan in (9, -14, 3, 20, -11, -6, 15, -8))
    entered = motion.entering(None, Point(70, 0))
    assert entered.places[0].x - motion.box.x == pytest.approx(72, abs=8)
    assert entered.spread < 0.15


def test_a_target_that_the_camera_follows_is_expected_where_it_was():
    motion = moved((0, pan) for pan in (9, -14, 3, 20, -11, -6, 15, -8))
    assert motion.entering(None, Point(30, 0)).places[0].x == pytest.approx(BOX.x, abs=2)


def test_a_longer_gap_leads_further_and_a_clock_set_back_is_one_step():
    motion = Motion(BOX)
    for step in range(8):
        motion = motion.entering(step / 10, Point(0, 0)).after(BOX._replace(x=100 + 4 * step))
    short, long, back = (motion.entering(t, Point(0, 0)).places[0].x for t in (0.8, 0.9, -50))
    assert 130 < short < long - 2 and back == pytest.approx(short)


def test_uncertainty_grows_while_the_target_is_unseen():
    motion = moved([(3, 0)] * 5).entering(None, Point(0, 0))
    assert motion.entering(None, Point(0, 0)).spread > motion.spread


def test_a_steady_target_is_expected_further_on_than_an_erratic_one():
    def steps_coasted(*strides):
        motion = moved((stride - 5, -5) for stride in 10 * strides)
        for _ in range(15):
            motion = motion.entering(None, Point(0, 0))
        return (max(each.x for each in motion.places) - motion.box.x) / motion.over.velocity.real

    assert steps_coasted(10, 10) > 12 > 10 > steps_coasted(-5, 25)


def test_a_long_target_that_has_turned_is_expected_in_its_new_shape():
    lying, standing = Box.centred(99, 99, 80, 20), Box.centred(99, 99, 20, 80)
    assert Motion(lying).entering(None, None).after(standing).box == standing


def test_the_size_resists_an_occlusion_and_follows_a_retreat():
    half = BOX.scaled(3)._replace(width=45)
    assert Motion(BOX.scaled(3)).entering(None, None).after(half).box.width > 55
    motion = Motion(BOX.scaled(10))
    for size in (150, 110, 80, 60, 45, 45):
        motion = motion.entering(None, None).after(BOX.scaled(size / 20))
    assert motion.box.width < 80


@pytest.mark.parametrize("grey", [False, True])
def test_a_pan_is_measured(grey):
    frames = GROUND, np.roll(GROUND, (-22, 47), axis=(0, 1))
    pan = pan_between(*(Overview.of(each[..., 0] if grey else each) for each in frames))
    assert pan.shift == pytest.approx((47, -22), abs=2) and not pan.is_cut


@pytest.mark.parametrize("gain", [0.5, 1.4])
def test_a_change_of_exposure_is_measured_and_a_large_object_is_none(gain):
    before, crossed = Overview.of(GROUND // 2), GROUND // 2
    after = np.roll(cv2.convertScaleAbs(GROUND // 2, alpha=gain), 40, axis=1)
    assert pan_between(before, Overview.of(after)).gain == pytest.approx(gain, rel=0.06)
    crossed[:, :200] = 255 * (gain > 1)
    pan = pan_between(before, Overview.of(crossed))
    assert pan.shift and pan.gain == 1
    # Neither black nor white, which are left out anyway.
    crossed = GROUND // 2
    crossed[:, :150] = cv2.convertScaleAbs(crossed[:, :150], alpha=gain)
    pan = pan_between(before, Overview.of(crossed))
    assert pan.shift and pan.gain == 1


def test_other_scenery_is_a_cut_and_another_exposure_is_not():
    before = Overview.of(GROUND)
    assert pan_between(before, Overview.of(GROUND[::-1] // np.uint8([1, 3, 9]))).is_cut
    assert not pan_between(before, Overview.of(GROUND // 3)).is_cut
