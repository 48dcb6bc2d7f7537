"""Starting and stopping targets, over DDS."""

import json
import time
from dataclasses import replace

import numpy as np
import pytest
from srrt.msg import Event, Track, TrackArray

from srrt_core import Box, Tracker
from srrt_core.pixels import decode_compressed
from srrt_ros.events import EVENTS_QOS
from srrt_ros.messages import image_message, read_box, read_stamp
from tests.ros.bench import BOX, Bench, header, picture, place, scene, scene_pixels

LANES = (0, 1, 2)


def boxes(report):
    return {track.id: read_box(track.box) for track in report.tracks}


def test_a_start_before_any_image_is_refused_and_a_later_one_works(ready):
    early = ready.start()
    assert (early.success, early.reason) == (False, "no image has come yet")
    ready.show(picture(0))
    assert ready.start().success
    assert boxes(ready.show(picture(1))) == {"car": BOX}


def test_a_bad_start_is_answered_with_its_reason_and_the_track_goes_on(ready):
    ready.follow()
    broken = picture(1)
    broken.height = 999
    for request, reason in [
        ({"box": Box(5, 5, 0, 0)}, "at least"),
        ({"on": -50}, "5.00 s behind"),
        ({"box": None, "point": [9.0, 9.0]}, "gives no masks"),
        ({"box": None, "point": [9.0]}, "x and y"),
        ({"point": [9.0, 9.0]}, "not both"),
        ({"image": broken}, "bytes"),
        ({"image": picture(1), "compressed_image": picture(1, compressed=True)}, "not both"),
    ]:
        response = ready.start(target_id="bad", **request)
        assert not response.success
        assert reason in response.reason
    assert boxes(ready.show(picture(1))) == {"car": BOX}


def test_a_caller_waits_for_its_image_but_not_for_ever(ready, monkeypatch):
    ready.show(picture(0))
    answer = ready.ask_start(on=2)
    ready.probe.until(lambda: ready.node._worker.roster.waiting)
    ready.show(picture(2))
    assert ready.probe.until(answer.result).success
    monkeypatch.setattr("srrt_ros.roster._CALLER_PATIENCE_SECONDS", 0)
    assert "no usable image" in ready.start(on=9).reason


def test_an_ending_node_answers_those_who_wait(ready):
    ready.follow()
    answer = ready.ask_start(on=9, target_id="van")
    ready.probe.until(lambda: ready.node._worker.roster.waiting)
    ready.node.stop_working()
    assert "the node is ending" in ready.probe.until(answer.result).reason
    assert ready.event("stopped 'car'").kind == Event.STOPPED


def test_a_box_two_seconds_late_tracks_like_one_on_time(squares):
    squares.show(scene(0))
    squares.start(place(0), on=0, target_id="on time")
    for number in range(1, 21):
        squares.show(scene(number))
    squares.start(place(0), on=0, target_id="late")
    for number in range(21, 24):
        report = squares.show(scene(number))
        assert boxes(report) == {"late": place(number), "on time": place(number)}
    stamps = [read_stamp(r.header.stamp) for r in squares.reports if "late" in boxes(r)]
    assert min(stamps) >= read_stamp(header(20).stamp)


def test_other_targets_are_answered_while_one_catches_up(bench):
    bench.start_camera()
    bench.start_node("-p", "max_targets:=2", "-p", "deadline:=0.001")
    bench.follow()
    for number in range(1, 8):
        bench.show(picture(number))
    bench.base.may_finish.clear()
    bench.draw(on=0, target_id="van")
    bench.probe.until(lambda: bench.node._worker.roster.starting)
    assert [list(boxes(bench.show(picture(number)))) for number in (8, 9)] == [["car"]] * 2
    bench.base.may_finish.set()
    bench.probe.until(lambda: "van" in boxes(bench.show(picture(10))))


@pytest.mark.parametrize("field", ["image", "compressed_image"])
def test_a_request_that_carries_its_image_is_never_too_old(squares, field):
    for number in range(3, 12):
        squares.show(scene(number))
    carried = image_message(scene_pixels(0), header(0), compressed=field != "image")
    assert "behind" in squares.start(place(0), on=0).reason
    assert squares.start(place(0), on=0, **{field: carried}).success
    assert boxes(squares.show(scene(12))) == {"car": place(12)}
    recorded = decode_compressed(squares.event("following 'car'").image)
    assert np.abs(recorded.astype(int) - scene_pixels(0)).mean() <= (0 if field == "image" else 1)


def test_several_targets_share_one_batch_up_to_the_limit(squares, square_finder, monkeypatch):
    squares.show(scene(0, LANES))
    assert all(squares.start(place(0, n), target_id=str(n)).success for n in LANES)
    assert "max_targets is 3" in squares.start(place(0), target_id="extra").reason
    squares.show(scene(0, LANES))
    batches, search = [], square_finder.search
    monkeypatch.setattr(
        square_finder,
        "search",
        lambda f, queries: batches.append(len(queries)) or search(f, queries),
    )
    report = squares.show(scene(1, LANES))
    assert list(boxes(report).items()) == [(str(n), place(1, n)) for n in (2, 1, 0)]
    assert set(batches) == {3}

    assert squares.stop("1").success
    assert list(boxes(squares.show(scene(2, LANES)))) == ["2", "0"]
    assert not squares.stop("1").success
    assert squares.stop().reason == "stopped '0', '2'"
    assert squares.show(scene(3, LANES)).tracks == []


def test_a_new_box_under_an_id_corrects_that_target_in_its_place(squares):
    squares.show(scene(0, LANES))
    for lane, name in [(0, "car"), (1, "van"), (2, "car")]:
        assert squares.start(place(0, lane), target_id=name).success
    report = squares.show(scene(1, LANES))
    assert list(boxes(report).items()) == [("van", place(1, 1)), ("car", place(1, 2))]


@pytest.mark.parametrize("on", [0, None], ids=["stamped", "unstamped"])
def test_a_repeated_start_is_harmless(ready, monkeypatch, on):
    monkeypatch.setattr("srrt_ros.precedents._REPEAT_SECONDS", 1000)
    ready.show(picture(0))
    twins = [ready.ask_start(on=on), ready.ask_start(on=on)]
    assert [ready.probe.until(twin.result).success for twin in twins] == [True, True]
    ready.show(picture(1))
    assert "already following" in ready.start(on=on).reason
    assert ready.base.starts == [0]


def test_a_late_start_does_not_undo_a_stop(ready):
    ready.show(picture(0))
    ready.start(on=0)
    ready.show(picture(1))
    ready.show(picture(2))
    ready.stop("car")
    assert "has since ended" in ready.start(on=0).reason
    assert "before the stop" in ready.start(on=1).reason
    assert ready.show(picture(3)).tracks == []
    assert ready.start(on=3).success


def test_a_stop_also_ends_starts_that_wait_or_are_on_their_way(ready):
    ready.show(picture(0))
    ready.show(picture(1))
    assert not ready.stop("van").success
    assert "before the stop" in ready.start(on=0, target_id="van").reason
    ready.draw_and_wait(on=3)
    assert ready.stop("car").success
    assert ready.show(picture(3)).tracks == []


def test_the_same_box_starts_again_after_a_stop_if_it_means_a_new_image(ready):
    ready.show(picture(5))
    for _ in range(2):
        assert ready.start().reason == "following 'car'"
        ready.stop()
    for _ in range(2):  # a bag that loops
        ready.show(picture(1))
        assert ready.start(on=1).reason == "following 'car'"
        ready.show(picture(5))
        ready.stop()


def test_a_late_listener_gets_every_event_with_the_weights_hash(ready):
    ready.follow()
    ready.start(Box(0, 0, 0, 0))
    ready.start(target_id="van")
    ready.stop()
    events = ready.probe.collect(Event, "tracker/events", EVENTS_QOS)
    ready.probe.until(lambda: len(events) == 6)
    assert [(event.number, event.kind, event.id) for event in events] == [
        (1, Event.SETTINGS, ""),
        (2, Event.STARTED, "car"),
        (3, Event.REFUSED, "car"),
        (4, Event.STARTED, "van"),
        (5, Event.STOPPED, "car"),
        (6, Event.STOPPED, "van"),
    ]
    assert {(e.weights_hash, json.loads(e.settings)["model"]) for e in events} == {("f00d", "sam2")}
    assert (events[1].image_stamp, read_box(events[1].box)) == (header(0).stamp, BOX)


def test_events_and_steps_replay_a_paced_flight_exactly(bench, square_model, monkeypatch):
    search = square_model.base.search
    monkeypatch.setattr(square_model.base, "search", lambda *a: time.sleep(0.02) or search(*a))
    bench.start_camera()
    quick = replace(square_model, base=type(square_model.base)())
    bench.start_node("-p", "deadline:=0.001", model=replace(square_model, understudy=quick))
    for number in range(30):
        if number == 6:
            bench.start(place(1), on=1)
        if number == 15:
            bench.set(radius=5.0)
        bench.show(scene(number))

    frames = {read_stamp(header(number).stamp): scene_pixels(number) for number in range(30)}
    started, tracks = bench.event("following"), [t for r in bench.reports for t in r.tracks]
    steps = [step for track in tracks for step in track.steps]
    assert {track.start for track in tracks} == {started.number}
    assert [step.number for step in steps] == list(range(1, len(steps) + 1))
    assert Track.CARRIED in {track.source for track in tracks}
    tracker = Tracker(square_model)
    tracker.init(frames[read_stamp(started.image_stamp)], read_box(started.box))
    for step in steps:
        tracker.retune(radius=step.fixed_radius or None, redetect=step.redetect)
        track = tracker.update(frames[read_stamp(step.stamp)], step.time)
        assert (track.box or (0, 0, 0, 0), track.radius) == (read_box(step.box), step.radius)


def test_two_cameras_run_side_by_side(ready, new_context, run_node, cleanup, ros_arguments):
    # The first rule for a name wins, so this namespace goes before the test's own.
    ros_arguments[1:1] = ["-r", f"__ns:={ready.probe.get_namespace()}/rear"]
    rear_probe = type(ready.probe)(new_context())
    cleanup.callback(rear_probe.destroy_node)
    rear = Bench(rear_probe, new_context, run_node)
    rear.start_camera()
    rear.start_node()
    ready.follow()
    overheard = ready.probe.collect(TrackArray, "rear/tracker/tracks")
    ready.probe.until(lambda: rear.show(picture(1, size=(80, 60))) and overheard)
    assert (overheard[0].image_width, overheard[0].tracks) == (80, [])
    assert boxes(ready.show(picture(1))) == {"car": BOX}
