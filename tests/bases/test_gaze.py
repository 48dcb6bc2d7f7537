import pytest

from srrt_core.bases import Candidate, gaze
from srrt_core.geometry import Box, SearchRegion

BOX = Box(140, 100, 40, 40)
MOVED, RIVAL = BOX._replace(x=160), BOX._replace(x=105)


def look(*found):
    return gaze.following(SearchRegion(BOX, 3), found)


def test_it_looks_closely_at_what_is_plainly_the_target():
    region = look(Candidate(MOVED, 0.8), Candidate(RIVAL, 0.2))
    assert region.expected == MOVED and region.radius < 2.5


@pytest.mark.parametrize(
    "found",
    [
        [],
        [Candidate(MOVED, 0.3)],
        [Candidate(MOVED, 0.8, cut_off=True)],
        [Candidate(MOVED, 0.8), Candidate(RIVAL, 0.5)],
    ],
    ids=["nothing", "weak", "cut off", "a rival"],
)
def test_in_doubt_it_sees_the_whole_region(found):
    assert look(*found) == SearchRegion(BOX, 3)


def test_a_tiny_target_is_shown_with_more_around_it():
    assert gaze.close_on(Box(0, 0, 14, 14), 3).radius > gaze.close_on(BOX, 3).radius
