import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import patch

import cv2
import numpy as np
import pytest

from srrt_core import Box, State, Track, Tracker
from srrt_core.carrying import Moment, Source
from srrt_core.pacing import PacedTracker, Pacer
from srrt_core.track import Silhouette

TEXTURE = cv2.resize(np.random.default_rng(0).integers(0, 200, (40, 50, 3), np.uint8), (320, 240))
LOST = Track(State.LOST, None, 0.1, 6, Box(0, 0, 99, 99))


def frame(number):
    """Everything moves right by 2 pixels a frame."""
    return np.roll(TEXTURE, 2 * number, axis=1)


def found(number, y=100):
    box = Box(100 + 2 * number, y, 40, 40)
    return Track(State.TRACKING, box, 0.9, 3, box.scaled(3))


class SlowTracker:
    """Each search lasts until the test lets it end. A frame's time is its number."""

    marking, redetect = None, False

    def __init__(self):
        self.searched, self.answer, self.understudy = [], found, None
        self.may_end = threading.Semaphore(1)

    def new_understudy(self):
        return self.understudy and self.understudy.spawn()

    def update(self, image, time):
        self.searched.append(time)
        assert self.may_end.acquire(timeout=60)
        return self.answer(time)


@pytest.fixture
def slow():
    tracker = SlowTracker()
    yield tracker
    tracker.may_end.release()


@pytest.fixture
def paced(slow):
    """Frame 0 is answered, and the search of frame 1 is under way."""
    tracker = PacedTracker(slow, deadline=0.001)
    assert tracker.update(frame(0), 0) == found(0)
    assert tracker.update(frame(1), 1).box == pytest.approx(found(1).box, abs=0.5)
    return tracker


def end_search(paced, slow):
    slow.may_end.release()
    paced._pacer._search.exception()


def test_flow_answers_while_a_search_lasts(paced, slow):
    for number in range(2, 6):
        track = paced.update(frame(number), number)
        assert (*track.box, *track.region) == pytest.approx(
            (*found(number).box, *found(number).region), abs=0.5
        )
    end_search(paced, slow)
    assert slow.searched == [0, 1]


def test_a_late_result_corrects_the_present_and_the_newest_frame_is_searched(paced, slow):
    paced.update(frame(2), 2)
    slow.answer = lambda number: found(number, y=120)
    end_search(paced, slow)
    assert paced.update(frame(3), 3).box == pytest.approx(found(3, y=120).box, abs=0.5)
    end_search(paced, slow)
    assert slow.searched == [0, 1, 3]


def test_a_late_loss_overrules_the_flow(paced, slow):
    slow.answer = lambda number: LOST
    end_search(paced, slow)
    assert [paced.update(frame(number), number) for number in (2, 3)] == [LOST, LOST]


def test_a_small_late_correction_is_applied_to_the_carried_box(paced, slow):
    paced.update(frame(2), 2)
    slow.answer = lambda number: found(number, y=105)
    end_search(paced, slow)
    assert paced.update(frame(3), 3).box == pytest.approx(found(3, y=105).box, abs=0.5)


def test_it_waits_rather_than_repeat_a_box_that_nothing_can_follow(paced, slow):
    slow.answer = lambda number: found(number, y=100 if number < 2 else 30)
    threading.Timer(0.05, slow.may_end.release, [2]).start()
    assert paced.update(TEXTURE[::-1], 2) == found(2, y=30)


def test_it_waits_for_the_tracker_when_the_frames_change_size(paced, slow):
    slow.answer = lambda number: found(number) if number < 2 else LOST
    threading.Timer(0.05, slow.may_end.release, [2]).start()
    assert paced.update(frame(2)[:200], 2) == LOST


@pytest.fixture
def ask(slow):
    """Gives the source of each target's answer, from a pacer whose first search is over."""
    pacer = Pacer(lambda target: slow)

    def ask(number, targets="a"):
        def search():
            return [slow.update(None, number)] * len(targets)

        answers = pacer.update(Moment(frame(number), number), targets, search, 0.001)
        return {name: answer.source for name, answer in answers.items()}

    assert ask(0) == {"a": Source.SEARCHED}
    ask.pacer = pacer
    return ask


def test_a_new_target_holds_up_no_other_and_a_dropped_one_is_gone(ask, slow):
    assert ask(1, "ab") == {"a": Source.CARRIED}
    slow.may_end.release()
    ask.pacer._search.exception()
    assert ask(2, "b") == {"b": Source.CARRIED}


def test_nothing_is_carried_across_an_interruption(ask, slow):
    ask.pacer.interrupt()
    threading.Timer(0.05, slow.may_end.release).start()
    assert ask(1) == {"a": Source.SEARCHED}


def test_flow_never_runs_far_ahead_of_the_tracker(paced, slow):
    for number in range(2, 16):
        paced.update(frame(number), number)
    slow.answer = lambda number: LOST
    threading.Timer(0.05, slow.may_end.release).start()
    assert paced.update(frame(16), 16) == LOST


def squares(*places):
    picture = np.zeros((240, 320), np.uint8)
    for x, y in places:
        picture[y : y + 40, x : x + 40] = 250
    return picture


def square(number, y=100):
    """Where `found` has it."""
    return squares((100 + 2 * number, y))


@pytest.fixture
def understudied(slow, square_model):
    """As `paced`, with an understudy that sees bright squares."""
    slow.understudy = Tracker(square_model, radius=3, redetect=False)
    tracker = PacedTracker(slow, deadline=0.001)
    assert tracker.update(square(0), 0) == found(0)
    assert tracker.update(square(1), 1).box == found(1).box
    return tracker


def test_an_understudy_answers_however_long_a_search_lasts(understudied, slow):
    for number in range(2, 40):
        track = understudied.update(square(number), number)
        assert (track.box, track.region) == (found(number).box, found(number).region)
        assert len(understudied._pacer._moments) <= 16
    assert slow.searched == [0, 1]


def test_an_understudy_loses_and_refinds_and_the_count_never_falls(understudied, slow):
    track = understudied.update(squares(), 2)
    assert (track.state, track.box, track.mask, track.times_refound) == (State.LOST, None, None, 0)
    assert track.score < 0.1
    track = understudied.update(square(3), 3)
    assert (track.box, track.times_refound) == (found(3).box, 1)
    end_search(understudied, slow)
    assert understudied.update(square(4), 4).times_refound == 1


def test_a_late_result_corrects_an_understudys_boxes(understudied, slow):
    understudied.update(square(2), 2)
    slow.answer = lambda number: found(number, y=105)
    end_search(understudied, slow)
    for number in (3, 4):
        assert understudied.update(square(number), number).box == found(number, y=105).box


@pytest.mark.parametrize("frames", [2, 3, 4, 25])
def test_a_result_on_another_object_takes_the_understudy_there(slow, square_model, frames):
    def both(number):
        return squares((100 + 2 * number, 100), (100 + 2 * number, 10))

    slow.understudy = Tracker(square_model, radius=3, redetect=False)
    paced = PacedTracker(slow, deadline=0.001)
    assert [paced.update(both(number), number).box.y for number in range(frames)] == [100] * frames
    slow.answer = lambda number: found(number, y=10)
    end_search(paced, slow)
    track = paced.update(both(frames), frames)
    assert (track.box, track.times_refound) == (found(frames, y=10).box, frames > 2)


@pytest.mark.parametrize("is_late", [True, False])
def test_only_a_loss_that_began_in_the_newest_frame_overrules_an_understudy(
    understudied, slow, is_late
):
    if is_late:
        understudied.update(square(2), 2)
    slow.answer = lambda number: LOST
    end_search(understudied, slow)
    slow.may_end.release(2)
    understudied._deadline = 60
    for number in (3, 4):
        box = understudied.update(square(number), number).box
        assert box == (found(number).box if is_late else None)


@pytest.mark.parametrize("redetect", [True, False])
def test_an_understudy_seeks_a_lost_target_everywhere_if_the_tracker_may(
    understudied, slow, redetect
):
    slow.redetect = redetect
    for number in range(2, 30):
        track = understudied.update(squares((270, 190)), number)
        understudied._pacer._seeker.submit(int).result()
    assert (track.box, track.times_refound) == ((270, 190, 40, 40) if redetect else None, redetect)


def test_the_count_outlasts_an_interruption(understudied, slow):
    understudied.update(squares(), 2)
    understudied.update(square(3), 3)
    slow.may_end.release(2)
    understudied._pacer.interrupt()
    track = understudied.update(square(4), 4)
    assert (track.box, track.times_refound) == (found(4).box, 1)


def test_an_understudy_goes_on_when_the_frames_change_size(slow, square_model):
    mask = Silhouette.over(square(0), found(0).box, np.ones((4, 4), np.float32))
    slow.answer = lambda number: replace(found(number), silhouette=mask)
    slow.understudy = Tracker(square_model)
    paced = PacedTracker(slow, deadline=0.001)
    paced.update(square(0), 0)
    track = paced.update(square(1).repeat(2, axis=0).repeat(2, axis=1), 1)
    assert (track.box, track.mask.shape) == ((204, 200, 80, 80), (480, 640))
    assert track.mask[240, 244]


def test_a_tracker_that_gives_up_leaves_the_target_to_its_understudy(understudied, slow):
    understudied.update(square(2), 2)
    slow.answer = lambda number: LOST if number == 1 else replace(LOST, radius=0.0)
    end_search(understudied, slow)
    slow.may_end.release(9)
    understudied._deadline = 60
    for number in range(3, 7):
        assert understudied.update(square(number), number).box == found(number).box
        understudied._pacer.interrupt()


def test_a_target_that_the_understudy_gave_up_stays_lost(slow, square_model):
    model = replace(square_model, understudy=square_model)
    slow.understudy = Tracker(model, give_up_after=2).new_understudy()
    paced = PacedTracker(slow, deadline=0.001)
    paced.update(square(0), 0)
    radii = [paced.update(squares(), number).radius for number in range(1, 6)]
    assert radii == [3, 3, 3, 0, 0]
    for number in (6, 7, 9):
        end_search(paced, slow)
        track = paced.update(square(number), number)
        assert (track.box, track.is_given_up) == (None, True)


def test_a_result_that_cannot_be_followed_to_the_present_leaves_the_understudy_be(
    understudied, slow
):
    understudied.update(square(2), 2)
    slow.answer = lambda number: replace(found(number), box=Box(270, 0, 40, 40))
    end_search(understudied, slow)
    track = understudied.update(square(3), 3)
    assert (track.box, track.times_refound) == (found(3).box, 0)


def test_within_the_deadline_a_target_is_given_up_as_by_the_tracker_alone(square_model):
    tracker = Tracker(replace(square_model, understudy=square_model), give_up_after=4)
    plain, paced = tracker.spawn(), PacedTracker(tracker, deadline=60)
    for each in (tracker, plain):
        each.init(square(0), found(0).box)
    for number in range(1, 16):
        picture = squares() if 2 < number < 12 else square(number)
        track = plain.update(picture, number)
        assert paced.update(picture, number) == track
    assert track.is_given_up


def test_searches_go_backstage_only_while_understudies_have_every_target(square_model):
    tracker = Tracker(replace(square_model, understudy=square_model))
    pacer = Pacer(lambda target: tracker, ThreadPoolExecutor(1, "backstage"))
    threads = []

    def search():
        threads.append(threading.current_thread().name)
        return [LOST if number == 2 else found(number)]

    for number in range(5):
        pacer.update(Moment(squares() if number == 2 else square(number), number), "a", search, 60)
    assert [name.startswith("backstage") for name in threads] == [False, True, True, False, True]


def test_within_the_deadline_an_understudy_changes_no_answer(slow, square_model):
    slow.understudy = Tracker(square_model, radius=3, redetect=False)
    slow.may_end.release(4)
    paced = PacedTracker(slow, deadline=60)
    pictures = [square(0), square(1), squares(), square(3), square(4, y=30)]
    tracks = [paced.update(picture, number) for number, picture in enumerate(pictures)]
    assert tracks == [found(number) for number in range(5)]


def test_a_box_too_thin_for_an_understudy_to_start_on_is_still_answered(slow, square_model):
    slow.understudy = Tracker(square_model)
    slow.answer = lambda number: replace(found(number), box=Box(0, 100, 1, 40))
    assert PacedTracker(slow, deadline=60).update(square(0), 0) == slow.answer(0)


def test_the_default_models_understudy_follows_its_target_and_nothing_else(sam2, small_flyover):
    understudy = sam2.new_understudy()
    understudy.init(small_flyover.frame(0), small_flyover.boxes[0])
    for number in range(1, 6):
        box = understudy.update(small_flyover.frame(number)).box
        assert box.overlap(small_flyover.boxes[number]) > 0.6
    assert understudy.update(np.zeros_like(small_flyover.frame(0))).box is None


def test_a_new_marking_is_not_undone_by_the_search_under_way(sam2, small_flyover):
    tracker, picture, old = sam2.spawn(), small_flyover.frame(0), small_flyover.boxes[0]
    paced, new = PacedTracker(tracker, deadline=0), Box(20, 20, 60, 60)
    tracker.init(picture, old)
    paced.update(picture)
    began, may_end, base = threading.Event(), threading.Event(), tracker._model.base
    search = base.search

    def held(image, queries):
        if not began.is_set():
            began.set()
            may_end.wait(60)
        return search(image, queries)

    with patch.object(base, "search", held):
        paced.update(picture)
        assert began.wait(60)
        tracker.init(picture, new)
        may_end.set()
        assert paced.update(picture).box.overlap(new) > 0.5
    paced._pacer.interrupt()


def test_a_frame_without_a_time_takes_the_clocks(slow):
    slow.answer = lambda time: LOST
    with patch("srrt_core.pacing.monotonic", return_value=12.5):
        PacedTracker(slow, deadline=60).update(frame(0))
    assert slow.searched == [12.5]


@pytest.mark.parametrize("deadline", [-1, float("nan"), float("inf"), "x"])
def test_a_bad_deadline_is_refused(slow, deadline):
    with pytest.raises(ValueError, match="deadline must be"):
        PacedTracker(slow, deadline)


def test_within_the_deadline_every_answer_is_the_trackers_own(slow):
    slow.may_end.release(4)
    paced = PacedTracker(slow, deadline=60)
    assert [paced.update(frame(n), n) for n in range(4)] == [found(n) for n in range(4)]


def test_a_bad_frame_is_refused_at_once_and_a_failed_search_is_raised(paced, slow):
    with pytest.raises(ValueError, match="uint8"):
        paced.update(TEXTURE.astype(float), 2)
    slow.answer = lambda number: 1 / 0
    end_search(paced, slow)
    with pytest.raises(ZeroDivisionError):
        paced.update(frame(2), 2)
