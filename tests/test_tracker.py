"""The loop, with a base tracker that sees bright squares."""

import gc
import inspect
import subprocess
import sys
import weakref
from dataclasses import fields
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from srrt_core import Box, State, Tracker, update_together
from srrt_core.bases import Candidate, Sighting
from srrt_core.geometry import SearchRegion
from srrt_core.settings import TrackerSettings

START = (100, 100, 20, 20)


@cache
def _ground(size):
    """It shows that the camera stands still, in a channel that the base tracker ignores."""
    return cv2.resize(np.random.default_rng(0).integers(0, 255, (45, 80), np.uint8), size)


def scene(*squares, size=(640, 360)):
    """Each square is x, y and optionally a score."""
    frame = np.zeros((size[1], size[0], 3), np.uint8)
    frame[..., 1] = _ground(size)
    for x, y, *score in squares:
        frame[y : y + 20, x : x + 20, 0] = round(255 * (score[0] if score else 1))
    return frame


@pytest.fixture
def started(square_model):
    def start(**keywords):
        tracker = Tracker(square_model, **keywords)
        tracker.init(scene((100, 100)), START)
        return tracker

    return start


def test_a_steady_target_costs_one_narrow_search(started, square_finder):
    track = started().update(scene((104, 98)))
    assert (track.state, track.box, track.radius) == (State.TRACKING, (104, 98, 20, 20), 3)
    assert track.region == pytest.approx((80, 80, 60, 60), abs=0.1)
    assert len(square_finder.queries) == 1


@pytest.mark.parametrize("x", [128, 145], ids=["cut off", "outside"])
def test_a_jump_widens_the_search_in_the_same_frame(started, x):
    track = started().update(scene((x, 100)))
    assert (track.box, track.radius) == ((x, 100, 20, 20), 6)


def test_a_wide_search_reaches_further_across_a_thin_target(square_model):
    tracker = Tracker(square_model)
    tracker.init(scene(), (300, 150, 20, 45))
    assert tracker.update(scene()).region[2:] == pytest.approx((6 * 30, 6 * 45))


def test_a_fixed_radius_never_widens(started):
    track = started(radius=2).update(scene((145, 100)))
    assert (track.state, track.box, track.mask, track.radius) == (State.LOST, None, None, 2)


def test_a_jump_needs_more_evidence_than_going_on(started):
    assert started().update(scene((102, 100, 0.4))).state is State.TRACKING
    assert started().update(scene((145, 100, 0.4))).state is State.LOST


def test_a_slightly_better_neighbour_does_not_take_the_track(started):
    assert started(radius=4).update(scene((100, 100, 0.8), (122, 100, 0.9))).box == START


def test_only_strong_sightings_teach_the_memory(started, square_finder):
    tracker = started()
    for score in (0.9, 0.4, 0.1):
        tracker.update(scene((100, 100, score)))
    assert square_finder.taught == [True, False]


def test_the_score_while_lost_is_below_any_while_tracking(started):
    rejected = started().update(scene((145, 100, 0.49)))
    assert 0 < rejected.score < started().update(scene((100, 100, 0.31))).score


@pytest.mark.parametrize(
    ("redetect", "score", "found"), [(True, 0.9, True), (True, 0.6, False), (False, 0.9, False)]
)
def test_a_convincing_target_is_found_again_across_the_frame(started, redetect, score, found):
    tracker = started(redetect=redetect)
    tracks = [tracker.update(scene((600, 320, score))) for _ in range(40)]
    assert tracks[0].state is State.LOST
    assert tracks[-1].box == ((600, 320, 20, 20) if found else None)


def test_a_lost_frame_has_a_budget_of_searches(started, square_finder):
    tracker = started()
    decoys = scene(*((x, y, 0.35) for x in range(0, 640, 40) for y in range(0, 360, 40)))
    for _ in range(3):
        tracker.update(scene())
    for _ in range(20):
        square_finder.queries.clear()
        assert tracker.update(decoys).state is State.LOST
        assert len(square_finder.queries) <= 4
        assert sum(not each.rough for each in square_finder.queries) <= 2


def test_a_track_counts_the_times_that_it_was_found_again(started):
    tracker, seen = started(), scene((100, 100))
    frames = seen, scene(), scene(), seen, seen, scene(), seen
    assert [tracker.update(each).times_refound for each in frames] == [0, 0, 0, 1, 1, 1, 2]


@pytest.mark.parametrize(("patience", "found"), [(None, True), (3, True), (1.5, False)])
def test_the_search_can_be_given_up(started, square_finder, patience, found):
    tracker = started(give_up_after=patience)
    for step in range(22):
        tracker.update(scene(), time=step / 10)
    square_finder.queries.clear()
    tracks = [tracker.update(scene((100, 100)), time=2.2 + step / 10) for step in range(4)]
    assert (tracks[-1].state is State.TRACKING) == bool(square_finder.queries) == found


@pytest.mark.parametrize("x", [100, 260], ids=["scenery alone", "with the target"])
def test_a_jerk_far_beyond_the_widest_search_is_followed(started, x):
    jerked = scene((x, 100))
    jerked[..., 1] = np.roll(jerked[..., 1], 160, axis=1)
    track = started().update(jerked)
    assert (track.box, track.radius) == ((x, 100, 20, 20), 3)


def test_a_neighbour_that_a_jerk_puts_in_the_targets_place_does_not_take_the_track(started):
    jerked = np.roll(scene((100, 100), (200, 100)), -100, axis=1)
    tracker = started()
    tracker.update(scene((100, 100), (200, 100)))
    assert tracker.update(jerked).box == (0, 100, 20, 20)


@pytest.mark.parametrize("level", [0, 255], ids=["darkness", "glare"])
def test_the_scene_is_taken_up_again_after_blank_frames(started, level):
    tracker = started()
    for _ in range(5):
        assert tracker.update(np.full((360, 640, 3), (0, level, level), np.uint8)).box is None
    # Too faint for a target that could be anywhere.
    panned = np.roll(scene((100, 100, 0.55), (300, 200)), 90, axis=1)
    assert tracker.update(panned).box == (190, 100, 20, 20)


def test_only_a_lost_target_is_sought_in_the_exposure_that_it_was_seen_in(started):
    def lit(gain, *squares):
        return cv2.convertScaleAbs(scene(*squares), alpha=gain)

    hidden = started()
    seen = hidden.spawn()
    seen.init(lit(1, (400, 200)), (400, 200, 20, 20))
    for gain in (1, 0.6, 0.4):
        update_together([hidden, seen], lit(gain, (400, 200)))
    tracks = update_together([hidden, seen], lit(0.4, (100, 100), (400, 200)))
    assert [track.box for track in tracks] == [(100, 100, 20, 20), (400, 200, 20, 20)]
    assert tracks[0].score > 0.8 and tracks[1].score == pytest.approx(0.4)


def test_what_is_half_seen_aside_gets_a_second_look(started, square_finder, monkeypatch):
    def search(frame, queries):
        """It sees the target well only in a narrow region that is centred on it."""
        [query], aside = queries, Box(120, 100, 20, 20)
        score = 0.9 if query.region.expected == aside else 0.22
        return [Sighting(query.region, (Candidate(aside, score),) * (query.region.radius == 3))]

    monkeypatch.setattr(square_finder, "search", search)
    track = started().update(scene((120, 100)))
    assert (track.box, track.score) == ((120, 100, 20, 20), 0.9)


def test_an_object_that_several_searches_point_at_gets_one_close_look(started, square_finder):
    assert started().update(scene((100, 100, 0.22))).state is State.LOST
    assert [each.rough for each in square_finder.queries] == [False, True]


def test_a_known_look_alike_does_not_draw_the_close_look_from_the_target(started, square_finder):
    tracker = started()
    tracker.update(scene((100, 100), (79, 79)))
    tracker.update(scene())
    square_finder.queries.clear()
    assert tracker.update(scene((79, 79), (135, 100, 0.6))).box == (135, 100, 20, 20)
    assert all(
        not each.region.expected.overlap(Box(79, 79, 20, 20)) for each in square_finder.queries
    )


def test_a_jerk_before_a_gap_does_not_lead_the_search_astray(started):
    tracker = started(redetect=False)
    tracker.update(scene((100, 100)), time=1.0)
    tracker.update(scene((145, 100)), time=1.03)
    assert tracker.update(scene((145, 100)), time=2.0).box == (145, 100, 20, 20)


def test_the_track_survives_a_change_of_resolution(started):
    doubled = scene((100, 100)).repeat(2, axis=0).repeat(2, axis=1)
    assert started().update(doubled).box == (200, 200, 40, 40)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((5, 5, 0, 0), "at least 2 pixels"),
        ((5, 5, -9, 9), "at least 2 pixels"),
        ((5, 5, float("nan"), 9), "finite"),
        ((700, 5, 9, 9), "outside the 640x360 frame"),
        ((500, 250, 540, 280), "a width and a height, not a corner"),
        ((5, 5, 9), "four numbers"),
        ("5599", "four numbers"),
        (None, "four numbers"),
    ],
)
def test_a_bad_box_is_refused_and_the_track_goes_on(started, box, cause):
    tracker = started()
    with pytest.raises(ValueError, match=cause):
        tracker.init(scene(), box)
    assert tracker.update(scene((101, 100))).box == (101, 100, 20, 20)


@pytest.mark.parametrize(
    ("frame", "time", "cause"),
    [
        (None, None, "NumPy array, not NoneType"),
        (np.zeros((9, 9, 3), np.float32), None, "uint8, not float32"),
        (np.zeros((3, 90, 90), np.uint8), None, r"not \(3, 90, 90\)"),
        (np.zeros((0, 0, 3), np.uint8), None, "not 0x0"),
        (np.zeros((2, 20000), np.uint8), None, "to 16384 pixels"),
        (scene(), float("nan"), "finite number of seconds"),
        (scene(), "noon", "finite number of seconds"),
    ],
)
def test_a_bad_frame_is_refused_and_the_track_goes_on(started, frame, time, cause):
    tracker = started()
    with pytest.raises(ValueError, match=cause):
        tracker.update(frame, time)
    assert tracker.update(scene((101, 100))).box == (101, 100, 20, 20)


def test_a_box_that_overhangs_the_frame_is_trimmed(square_model):
    assert Tracker(square_model).init(scene(), (-5, 350, 20, 20)).box == (0, 350, 15, 10)


def test_updating_before_starting_says_so(square_model):
    with pytest.raises(ValueError, match="call init"):
        Tracker(square_model).update(scene())


def test_spawned_trackers_follow_their_own_targets(started):
    first = started()
    second = first.spawn()
    second.init(scene((300, 200)), (300, 200, 20, 20))
    both = scene((102, 100), (303, 200))
    assert [each.update(both).box.x for each in (first, second)] == [102, 303]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.none() | st.tuples(st.integers(0, 639), st.integers(0, 359)), max_size=12))
def test_a_track_is_a_box_inside_the_frame_or_lost(started, places):
    tracker = started()
    for place in places:
        track = tracker.update(scene(place) if place else scene())
        assert (track.box is None) == (track.state is State.LOST)
        assert 0 <= track.score <= 1
        if track.box:
            assert track.box[:2] >= place
            assert 0 < track.box.right <= 640 and 0 < track.box.bottom <= 360


def test_the_default_model_keeps_no_frame(sam2, small_flyover):
    tracker, frames = sam2.spawn(), [small_flyover.frame(index) for index in range(3)]
    tracks = [tracker.init(frames[0], small_flyover.boxes[0]), *map(tracker.update, frames[1:])]
    references = [weakref.ref(frame) for frame in frames]
    del frames
    gc.collect()
    assert tracks[-1].box and not any(reference() is not None for reference in references)


def test_every_setting_is_a_keyword_with_the_same_default():
    keywords = inspect.signature(Tracker).parameters
    assert all(keywords[each.name].default == each.default for each in fields(TrackerSettings))


def test_importing_the_library_loads_no_framework():
    code = "import sys; from srrt_core import Tracker; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "onnxruntime", "huggingface_hub", "rclpy"} & set(loaded)


def test_the_command_line_starts_without_opencv():
    code = "import sys, srrt_core.cli; print(*sys.modules)"
    assert "cv2" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_retuning_changes_a_running_track_and_a_bad_value_changes_nothing(square_model):
    tracker = Tracker(square_model)
    tracker.init(scene((100, 100)), START)
    tracker.retune(radius=5, redetect=True)
    with pytest.raises(ValueError, match="radius must be"):
        tracker.retune(radius=99, redetect=False)
    assert tracker.update(scene((101, 100))).radius == 5
    tracker.retune(radius=None, redetect=True)
    assert tracker.update(scene((102, 100))).radius == 3


def test_targets_updated_together_each_get_the_searches_that_they_need(square_model):
    still, jumping = Tracker(square_model), Tracker(square_model)
    still.init(scene((100, 100)), START)
    jumping.init(scene((400, 100)), (400, 100, 20, 20))
    tracks = update_together([still, jumping], scene((100, 100), (435, 100)))
    assert [(track.box.x, track.radius) for track in tracks] == [(100, 3), (435, 6)]
    with pytest.raises(ValueError, match="no target yet"):
        update_together([still, still.spawn()], scene())
    with pytest.raises(ValueError, match="listed twice"):
        update_together([still, still], scene())


def test_a_sighting_is_judged_where_the_base_tracker_expected_it(square_model, monkeypatch):
    frame, first, moved = np.zeros((99, 600, 3), np.uint8), Box(9, 9, 20, 20), Box(500, 9, 20, 20)
    weak = Candidate(moved, 0.3)
    tracker, boxes = Tracker(square_model), []
    for expected in (first, moved):
        sighting = Sighting(SearchRegion(expected, 3), (weak,))
        monkeypatch.setattr(square_model.base, "search", lambda *_, only=sighting: [only])
        tracker.init(frame, first)
        boxes.append(tracker.update(frame).box)
    assert boxes == [None, moved]
