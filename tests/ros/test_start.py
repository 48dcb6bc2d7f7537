"""The strides of a catch-up, on a clock that the test keeps."""

import pytest

from srrt_ros.start import stride

PERIOD = 1 / 30


def catch_up(backlog, cost):
    """The strides, and the seconds that they and the start took."""
    strides, elapsed = [], cost
    backlog += cost
    while (step := max(stride(backlog, elapsed, cost), PERIOD)) < backlog:
        strides.append(step)
        backlog += cost - step
        elapsed += cost
    return strides, elapsed


def test_a_fast_model_sees_every_image():
    assert set(catch_up(2.0, cost=0.003)[0]) == {PERIOD}


@pytest.mark.parametrize("cost", [0.01, 0.03, 0.06, 0.11])
def test_a_slower_one_strides_so_as_to_end_within_a_second(cost):
    strides, elapsed = catch_up(2.0, cost)
    assert elapsed <= 1.0
    assert max(strides) <= max(0.2, 4 * cost)


def test_the_slowest_still_catches_up():
    assert len(catch_up(3.0, cost=0.5)[0]) <= 3
