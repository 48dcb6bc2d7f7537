from hypothesis import given
from hypothesis import strategies as st

from srrt_core.geometry import Box
from srrt_core.sweep import tile

FRAME = Box(0, 0, 640, 360)
shares = st.floats(0, 1)


@given(st.floats(20, 300), st.floats(20, 300), shares, shares)
def test_some_tile_holds_the_target_whole_wherever_it_is(width, height, across, down):
    target = Box(across * (640 - width), down * (360 - height), width, height)
    tiles = filter(None, (tile(FRAME, Box(0, 0, width, height), lost) for lost in range(40)))
    assert any(each.expected.radius_to_hold(target) <= each.radius + 1e-6 for each in tiles)


def test_the_sweep_starts_where_the_target_was_lost_and_keeps_looking_back():
    last = Box(500, 300, 20, 20)
    turns = [tile(FRAME, last, lost) for lost in range(3, 13)]
    assert [each is None for each in turns] == [1, 1, 1, 1, 0, 0, 1, 0, 0, 1]
    assert turns[4].box.intersection(last) == last
