import numpy as np
import pytest

from srrt_core.bases.sam2.masks import bounds, isolate, spills
from srrt_core.geometry import Box

EXPECTED = Box(0.4, 0.4, 0.2, 0.2)


def mask(*rectangles):
    logits = np.full((50, 50), -5, np.float32)
    for x, y, width, height in rectangles:
        logits[y : y + height, x : x + width] = 5
    return logits


def test_bounds_fall_between_cells_as_the_logits_say():
    logits = mask((20, 20, 10, 10))
    assert bounds(logits) == pytest.approx(EXPECTED)
    logits[20:30, 30] = -0.5
    assert 0.6 < bounds(logits).right < 0.62
    assert bounds(mask()) is None


def test_a_target_split_by_a_pole_stays_whole():
    split = mask((20, 20, 4, 10), (26, 20, 4, 10))
    assert bounds(isolate(split, EXPECTED)) == pytest.approx(EXPECTED)


def test_a_larger_neighbour_in_the_same_mask_is_dropped():
    merged = mask((20, 20, 10, 10), (34, 15, 12, 20))
    assert bounds(isolate(merged, EXPECTED)) == pytest.approx(EXPECTED)


def test_a_speck_where_the_target_was_does_not_hide_where_it_went():
    moved = mask((24, 24, 1, 1), (35, 20, 10, 10))
    assert bounds(isolate(moved, EXPECTED)) == pytest.approx((0.7, 0.4, 0.2, 0.2))


@pytest.mark.parametrize(
    ("rectangle", "spilled"),
    [((15, 20, 20, 25), True), ((19, 19, 12, 12), False), ((28, 20, 15, 15), False)],
    ids=["swallowed", "grew a little", "moved"],
)
def test_only_a_mask_that_swallows_the_target_has_spilled(rectangle, spilled):
    assert spills(mask(rectangle), EXPECTED) is spilled
