import threading
from dataclasses import replace
from unittest.mock import patch

import cv2
import numpy as np
import pytest

from srrt_core import Box, State, Track
from srrt_core.carrying import Source
from srrt_core.pacing import PacedTracker, Pacer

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

    spotter = marking = None

    def __init__(self):
        self.searched, self.answer = [], found
        self.may_end = threading.Semaphore(1)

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


def test_the_spotter_answers_where_flow_fails(paced, slow):
    slow.spotter = lambda image, box: box._replace(y=7)
    assert paced.update(TEXTURE[::-1], 2).box == pytest.approx(found(1, y=7).box, abs=0.5)


def test_a_target_that_the_spotter_cannot_see_is_lost_at_once_and_until_it_can(paced, slow):
    slow.spotter = lambda image, box: None
    # Flow would follow the later of these frames, and with them whatever hides the target.
    for number, image in enumerate([TEXTURE[::-1], frame(1), frame(1)], 2):
        track = paced.update(image, number)
        assert (track.state, track.box, track.score, track.mask) == (State.LOST, None, 0, None)
    slow.spotter = lambda image, box: box.shifted(0, 9)
    track = paced.update(frame(5), 5)
    assert (*track.box, track.score) == pytest.approx((*found(1, y=109).box, 0.9), abs=0.5)


def test_after_a_jerk_the_spotter_looks_where_the_scenery_went(paced, slow):
    truth = found(31).box
    slow.spotter = lambda image, box: truth if box.overlap(truth) > 0.7 else None
    assert [paced.update(frame(31), number).box for number in (2, 3)] == [None, truth]


def test_the_spotter_never_overrules_the_trackers_loss(paced, slow):
    slow.spotter, slow.answer = lambda image, box: box, lambda number: LOST
    end_search(paced, slow)
    assert paced.update(frame(2), 2) == LOST


def test_a_late_result_elsewhere_is_brought_up_to_date_in_two_looks(paced, slow):
    for number in range(2, 12):
        paced.update(frame(number), number)
    slow.spotter = lambda image, box: box.shifted(0, 1)
    slow.answer = lambda number: replace(found(1), box=Box(200, 20, 40, 40))
    with patch("srrt_core.carrying.follow_by_flow", return_value=None):
        end_search(paced, slow)
        assert paced.update(frame(12), 12).box == (200, 20 + 2 + 1, 40, 40)


def test_the_second_of_those_looks_is_taken_though_the_first_saw_nothing(paced, slow):
    for number in range(2, 12):
        paced.update(frame(number), number)
    slow.spotter = lambda image, box: box if np.array_equal(image, frame(11)) else None
    slow.answer = lambda number: replace(found(1), box=Box(200, 20, 40, 40))
    with patch("srrt_core.carrying.follow_by_flow", return_value=Box(9, 9, 40, 40)):
        end_search(paced, slow)
        assert paced.update(frame(12), 12).box == (9, 9, 40, 40)


def test_no_answer_waits_for_more_than_one_look(paced, slow):
    looks = []
    slow.spotter = lambda image, box: looks.append((threading.current_thread(), number))
    slow.answer = lambda number: replace(found(1), box=Box(200, 20, 40, 40))
    for number in range(2, 12):
        paced.update(frame(20 * number), number)
        if number == 7:
            end_search(paced, slow)
    awaited = [number for thread, number in looks if thread is threading.current_thread()]
    assert len(looks) > len(awaited) == len(set(awaited)) > 3


def test_the_default_model_spots_its_target_and_nothing_else(sam2, small_flyover):
    tracker = sam2.spawn()
    assert tracker.spotter is None
    first = small_flyover.boxes[0]
    tracker.init(small_flyover.frame(0), first)
    later, box = small_flyover.frame(5), small_flyover.boxes[5]
    assert tracker.spotter(later, box.shifted(box.width / 2, 0)).overlap(box) > 0.6
    assert tracker.spotter(later, box.shifted(0, -4 * box.height)) is None


def test_it_waits_for_the_tracker_when_the_frames_change_size(paced, slow):
    slow.answer = lambda number: found(number) if number < 2 else LOST
    threading.Timer(0.05, slow.may_end.release, [2]).start()
    assert paced.update(frame(2)[:200], 2) == LOST


@pytest.fixture
def ask(slow):
    """Gives the source of each target's answer, from a pacer whose first search is over."""
    pacer = Pacer(lambda target: None)

    def ask(number, targets="a"):
        def search():
            return [slow.update(None, number)] * len(targets)

        answers = pacer.update(frame(number), targets, search, 0.001)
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


def test_with_a_spotter_a_long_search_holds_up_no_frame_and_flow_is_checked(paced, slow):
    looked = []
    slow.spotter = lambda image, box: looked.append(number) or box.shifted(2, 0)
    for number in range(2, 40):
        assert paced.update(frame(number), number).box == pytest.approx(found(number).box, abs=1)
        assert len(paced._pacer._frames) <= 15
    assert (looked, slow.searched) == (list(range(4, 40, 4)), [0, 1])
    slow.answer = lambda number: found(number, y=30)
    end_search(paced, slow)
    slow.spotter = lambda image, box: box
    assert paced.update(frame(40), 40).box.y == pytest.approx(30, abs=2)


def test_flow_keeps_no_box_for_long_where_the_spotter_sees_no_target(paced, slow):
    slow.spotter = lambda image, box: None
    boxes = [paced.update(frame(number), number).box for number in range(2, 6)]
    assert [box is None for box in boxes] == [False, False, True, True]


@pytest.mark.parametrize("is_there", [True, False])
def test_a_look_taken_between_frames_checks_the_flow_for_the_next(paced, slow, is_there):
    looked = []
    slow.spotter = lambda image, box: looked.append(number) or (box if is_there else None)
    for number in (2, 3):
        paced.update(frame(number), number)
        paced._pacer.prepare()
    assert looked == [3]
    number = 4
    box = paced.update(frame(4), 4).box
    assert box == (pytest.approx(found(4).box, abs=0.5) if is_there else None)
    assert looked == ([3] if is_there else [3, 4])


@pytest.mark.parametrize("ends_after", [3, 5])
def test_a_late_result_lets_flow_run_no_further_unchecked(paced, slow, ends_after):
    slow.spotter = lambda image, box: None
    for number in range(2, ends_after + 1):
        paced.update(frame(number), number)
    end_search(paced, slow)
    boxes = {number: paced.update(frame(number), number).box for number in range(ends_after + 1, 7)}
    assert all(box is None for number, box in boxes.items() if number > 4)


def test_a_new_marking_is_not_undone_by_the_search_under_way(sam2, small_flyover):
    tracker, picture, old = sam2.spawn(), small_flyover.frame(0), small_flyover.boxes[0]
    paced, new = PacedTracker(tracker, deadline=0), Box(20, 20, 60, 60)
    tracker.init(picture, old)
    paced.update(picture)
    began, may_end, base = threading.Event(), threading.Event(), tracker._model.base
    search = base.search

    def held(image, queries):
        if not queries[0].rough and not began.is_set():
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
