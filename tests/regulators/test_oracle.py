import pytest

from srrt_core.geometry import Box
from srrt_core.regulators.oracle import Oracle

EXPECTED = Box(100, 100, 20, 10)


@pytest.mark.parametrize(
    ("truth", "radius"),
    [
        (Box(110, 100, 20, 10), 2),
        (Box(111, 100, 20, 10), 4),
        (Box(100, 80, 20, 10), 6),
        (Box(900, 100, 20, 10), 6),
        (None, 2),
    ],
)
def test_it_picks_the_narrowest_radius_that_holds_the_target_and_never_widens(truth, radius):
    oracle = Oracle([6, 2, 4])
    oracle.reveal(truth)
    assert oracle.choose(None, EXPECTED) == radius
    assert oracle.widen(radius, doubtful=True) is None
