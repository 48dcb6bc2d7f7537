import cv2
import numpy as np
import pytest

from srrt_core import Box, Tracker
from srrt_core.alibis import Alibis
from srrt_core.geometry import Point

GROUND = cv2.resize(np.random.default_rng(0).integers(60, 160, (45, 80, 3), np.uint8), (640, 360))
TARGET, BESIDE = Box(200, 160, 40, 40), Box(300, 160, 40, 40)


def scene(*boxes, pan=0):
    frame = GROUND.copy()
    for box in boxes:
        x, y = int(box.x), int(box.y)
        frame[y : y + 40, x : x + 40] = (30, 40, 210)
        cv2.circle(frame, (x + 14, y + 15), 9, (0, 230, 240), -1)
        frame[y + 24 : y + 36, x + 24 : x + 36] = 250
    return np.roll(frame, pan, axis=1)


def test_only_what_stood_apart_from_the_target_has_an_alibi():
    with_twin, alone = (Alibis.of(scene(TARGET, *twin), TARGET) for twin in ([BESIDE], []))
    assert with_twin.has_one(scene(BESIDE), BESIDE)
    assert not with_twin.has_one(scene(TARGET), TARGET)
    assert not alone.has_one(scene(BESIDE), BESIDE)


def test_an_alibi_moves_with_the_scenery_and_ends_when_that_is_unknown():
    alibis = Alibis.of(scene(TARGET, BESIDE), TARGET)
    assert alibis.entering(Point(70, 0)).has_one(scene(BESIDE, pan=70), BESIDE._replace(x=370))
    assert not alibis.entering(None).has_one(scene(BESIDE), BESIDE)


@pytest.mark.parametrize("model", ["sam2", "lite"])
def test_an_exact_twin_does_not_take_over_and_a_true_leap_is_followed(model):
    def box_after_the_target_went(*before):
        tracker.init(scene(*before), TARGET)
        for _ in range(3):
            tracker.update(scene(*before))
        return tracker.update(scene(BESIDE)).box

    tracker = Tracker(model, device="cpu")
    assert box_after_the_target_went(TARGET, BESIDE) is None
    assert box_after_the_target_went(TARGET).overlap(BESIDE) > 0.7


@pytest.mark.parametrize("twin", [BESIDE, Box(580, 20, 40, 40)], ids=["near", "far"])
def test_a_parked_twin_is_refused_through_a_long_loss_and_a_black_frame(twin):
    tracker = Tracker("lite", device="cpu")
    tracker.init(scene(TARGET, twin), TARGET)
    frames = [scene(twin)] * 5 + [0 * GROUND] + [scene(twin)] * 110
    assert not any(tracker.update(frame).box for frame in frames)
    returned = [tracker.update(scene(TARGET, twin)).box for _ in range(8)]
    assert returned[-1].overlap(TARGET) > 0.7
