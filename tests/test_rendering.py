from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from srrt_core.datasets.frames import open_frames
from srrt_core.geometry import Box
from srrt_core.rendering import VideoWriter, draw_masks, draw_track, draw_tracks
from srrt_core.track import Silhouette, State, Track

BOX = Box(300, 160, 40, 40)
GREY = np.full((360, 640), 100, np.uint8)


def strongest_channel(pixel):
    return "none" if np.ptp(pixel) == 0 else ("blue", "green", "red")[pixel.argmax()]


def test_a_track_shows_its_box_region_and_mask_on_a_copy():
    left_half = Silhouette(np.tile(np.float32([1, 1, -1, -1]), (4, 1)), BOX, (640, 360))
    drawn = draw_track(GREY, Track(State.TRACKING, BOX, 0.9, 3, BOX.scaled(3), left_half))
    along = [strongest_channel(drawn[180, x]) for x in (259, 280, 299, 310, 330)]
    assert along == ["red", "none", "green", "green", "none"]
    assert (GREY == 100).all()


def test_a_lost_track_shows_no_box_and_its_search_along_the_frames_edge():
    drawn = draw_track(GREY, Track(State.LOST, None, 0.1, 16, BOX.scaled(100)))
    assert (drawn[40:-5, 5:-5] == 100).all()
    assert strongest_channel(drawn[180, 0]) == strongest_channel(drawn[-1, 320]) == "red"


@given(
    shape=st.tuples(st.integers(2, 300), st.integers(2, 300), st.sampled_from([1, 3])),
    box=st.builds(Box, *[st.floats(-1e12, 1e12)] * 2, *[st.floats(0.1, 1e12)] * 2),
)
def test_any_box_can_be_drawn_on_any_frame(shape, box):
    track = Track(State.TRACKING, box, 1, 2, box.scaled(2))
    assert draw_track(np.zeros(shape, np.uint8), track).shape == (*shape[:2], 3)


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv", ".mov", ".webm"])
def test_no_frame_is_dropped_for_being_grey_odd_or_another_size(tmp_path, suffix):
    with VideoWriter(tmp_path / f"été{suffix}", 29.970029) as video:
        for shape in ((49, 65, 3), (49, 65), (100, 30, 1)):
            video.write(np.zeros(shape, np.uint8))
    written = open_frames(tmp_path / f"été{suffix}")
    assert [frame.image.shape for frame in written] == [(50, 66, 3)] * 3
    assert written.rate == pytest.approx(29.97, abs=0.01)


@pytest.mark.parametrize(
    ("name", "rate", "complaint"),
    [("a.gif", 30, "must end in .mp4"), ("no/a.mp4", 30, "no folder"), ("a.mp4", 0, "positive")],
)
def test_a_video_that_cannot_be_written_is_refused_at_once(tmp_path, name, rate, complaint):
    with pytest.raises((ValueError, OSError), match=complaint):
        VideoWriter(tmp_path / name, rate)


def test_masks_number_the_targets_and_a_track_without_one_fills_its_box():
    box = Box(10, 10, 20, 20)
    left_half = Silhouette(np.tile([1.0] * 10 + [-1.0] * 10, (20, 1)), box, (64, 48))
    plain = Track(State.TRACKING, box, 1.0, 3.0, box)
    lost = Track(State.LOST, None, 0.0, 3.0, box)
    mask = draw_masks((64, 48), [replace(plain, silhouette=left_half), lost, plain])
    assert (mask[10:30, 10:20] == 255).all() and (mask[10:30, 20:30] == 253).all()
    assert np.count_nonzero(mask) == 400


def test_more_targets_than_there_is_room_for_lines_are_drawn():
    box = Box(1, 1, 4, 4)
    tracks = {f"näme {n}" * 9: Track(State.TRACKING, box, 1.0, 3.0, box) for n in range(16)}
    assert draw_tracks(np.zeros((8, 8), np.uint8), tracks).shape == (8, 8, 3)
