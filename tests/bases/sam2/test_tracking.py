"""The default model as users get it, on generated footage."""

import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest

from srrt_core import Box, State, Tracker
from srrt_core.datasets.flyover import Flyover


def follow(tracker, flyover, frames, convert=lambda frame: frame):
    tracker.init(convert(flyover.frame(0)), flyover.boxes[0])
    return [tracker.update(convert(flyover.frame(index))) for index in frames]


def test_it_follows_the_car_through_a_jump_an_occlusion_and_an_exit(sam2, small_flyover):
    tracks = follow(sam2.spawn(), small_flyover, range(1, len(small_flyover)))
    pairs = list(zip(tracks, small_flyover.boxes[1:], strict=True))
    overlaps = [track.box.overlap(box) if track.box else 0 for track, box in pairs if box]
    assert np.mean(overlaps) > 0.65 and min(overlaps[:100] + overlaps[-10:]) > 0.5
    assert not [track for track, box in pairs if track.box and box and not track.box.overlap(box)]
    assert np.mean([track.state is State.LOST for track, box in pairs if not box]) > 0.85


def test_a_target_that_vanishes_is_lost_at_once_and_stays_so(sam2, small_flyover):
    tracker = sam2.spawn()
    box = follow(tracker, small_flyover, range(1, 7))[-1].box
    x, y, width, height = map(round, box.scaled(1.6))
    empty = small_flyover.frame(7)
    empty[y : y + height, x : x + width] = empty[y + height : y + 2 * height, x : x + width]
    tracks = [tracker.update(empty) for _ in range(20)]
    assert {track.state for track in tracks} == {State.LOST}
    assert max(track.score for track in tracks) < 0.3


def test_the_mask_lies_on_the_target_whoever_tracked_the_frame(sam2, small_flyover):
    for index, track in enumerate(follow(sam2.spawn(), small_flyover, range(1, 5)), 1):
        assert track.mask.shape == (360, 640) and track.mask.dtype == bool
        assert Box(*cv2.boundingRect(track.mask.view(np.uint8))).overlap(track.box) > 0.8
        blue, _, red = np.median(small_flyover.frame(index)[track.mask], axis=0)
        assert red > 2 * blue


def test_int8_tracks_like_plain_torch_and_repeatably(sam2, small_flyover):
    trackers = (sam2.spawn(), sam2.spawn(), Tracker(runtime="torch"))
    tuned, again, plain = (follow(each, small_flyover, range(1, 14)) for each in trackers)
    assert tuned == again
    assert min(a.box.overlap(b.box) for a, b in zip(tuned, plain, strict=True)) > 0.85


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY),
        lambda frame: frame[..., 2:],
        lambda frame: frame[..., ::-1],
        np.asfortranarray,
    ],
    ids=["grey", "one channel", "reversed view", "column order"],
)
def test_any_layout_of_frame_is_tracked(sam2, small_flyover, convert):
    track = follow(sam2.spawn(), small_flyover, range(1, 4), convert)[-1]
    assert track.box.overlap(small_flyover.boxes[3]) > 0.6
    assert {type(value) for value in (*track.box, *track.region, track.score)} == {float}


@pytest.mark.parametrize(
    "box", [(5, 5, 500, 10), (640, 360, 2, 2), (0, 0, 1280, 720), (64.7, 41.7, 32.6, 32.6)]
)
def test_a_box_of_any_shape_starts_a_track(sam2, box):
    tracker, frame = sam2.spawn(), Flyover().frame(0)
    assert tracker.init(frame, box).box == box
    track = tracker.update(frame)
    assert track.state is State.LOST or track.box.intersection(Box(*box)).area


def test_a_targets_memory_is_bounded(sam2, small_flyover):
    tracker = sam2.spawn()
    follow(tracker, small_flyover, range(1, 100))
    # The regulator's networks are shared, so only its references count.
    references = [each.pixels for each in tracker.marking.target.regulator.learned.references]
    own = replace(tracker.marking.target, regulator=references)
    assert len(pickle.dumps(own)) < 2_000_000


def test_a_click_starts_on_the_object_under_it(sam2, small_flyover):
    tracker, box = sam2.spawn(), small_flyover.boxes[0]
    assert tracker.init(small_flyover.frame(0), box.centre).box.overlap(box) > 0.5
    with pytest.raises(ValueError, match="lies outside"):
        tracker.init(small_flyover.frame(0), (-5, 20))
    assert tracker.update(small_flyover.frame(1)).state is State.TRACKING


def zoomed(frame, box, factor):
    """The frame enlarged about the target, which ends up in the middle, and its box there."""
    x, y = box.centre
    to_view = np.array([[factor, 0, 320 - factor * x], [0, factor, 180 - factor * y]])
    view = cv2.warpAffine(frame, to_view, (640, 360), borderMode=cv2.BORDER_REFLECT)
    return view, box.scaled(factor).moved_to(320, 180)


@pytest.mark.parametrize("factors", [(1, 10), (10, 1), (0.3, 0.3), (20, 20)], ids=str)
def test_it_follows_a_tiny_a_frame_filling_and_a_tenfold_changing_target(
    sam2, small_flyover, factors
):
    views = [
        zoomed(small_flyover.frame(index), small_flyover.boxes[index], factor)
        for index, factor in enumerate(np.geomspace(*factors, 30))
    ]
    tracker = sam2.spawn()
    tracker.init(*views[0])
    tracks = [tracker.update(view) for view, _ in views[1:]]
    assert tracks[-1].box.overlap(views[-1][1]) > 0.5 and not tracks[-1].times_refound


def test_a_box_around_a_part_stays_on_that_part(sam2, small_flyover):
    views = [zoomed(small_flyover.frame(i), small_flyover.boxes[i], 6) for i in range(40)]
    part, tracker = Box(0.5, 0, 0.5, 1), sam2.spawn()
    tracker.init(views[0][0], part.placed_in(views[0][1]))
    for view, box in views[1:]:
        assert tracker.update(view).box.overlap(part.placed_in(box)) > 0.6


def test_it_holds_on_through_a_jump_in_exposure(sam2, small_flyover):
    tracker = sam2.spawn()
    follow(tracker, small_flyover, range(1, 6))
    for index in range(6, 12):
        track = tracker.update(small_flyover.frame(index) // 3)
        assert track.box.overlap(small_flyover.boxes[index]) > 0.6
