"""Replays of scripted flights, in which a bright square moves two pixels a frame."""

import cv2
import numpy as np
import pytest

from srrt_core import Box, Tracker
from srrt_core.datasets.layouts import find_sequences
from srrt_core.evaluation import as_flown
from tests.datasets.bags.script import MS, BagScript, stamp

FRAMES = range(12)


def square(frame):
    return Box(6.0 + 2 * frame, 18.0, 12.0, 12.0)


def picture(frame):
    image = np.zeros((48, 64, 3), np.uint8)
    x, y, width, height = map(int, square(frame))
    image[y : y + height, x : x + width] = 255
    return image


def camera(frames=FRAMES):
    return BagScript().images(frames, picture=picture)


def fly(script, frames, start=2, answers=None, unrecorded=(), radius=0.0):
    """A track for each frame, holding the step of that frame."""
    for number, frame in enumerate(frames, 1):
        box = (answers or {}).get(frame, square(frame))
        header = script.header(stamp(frame))
        call = number, header.stamp, frame / 25, radius, True
        step = script.make("srrt/Step", *call, *script.answer(box), 1.0, 3.0)
        track = script.track("car", box, start=start, steps=[step])
        if frame not in unrecorded:
            report = script.make("srrt/TrackArray", header, 64, 48, [track])
            script.add("/tracker/tracks", stamp(frame) + 30 * MS, report)
    return script


@pytest.fixture
def evaluate(srrt, tmp_path, monkeypatch, square_model):
    """Gives the exit status, and each sequence's replay or the reason why it has none."""
    monkeypatch.setattr(as_flown, "Tracker", lambda model, **rest: Tracker(square_model, **rest))

    def run(script, *options):
        status, figures = srrt("eval", script.write(tmp_path / "bag"), "--as-flown", *options)
        own = figures["as-flown"]
        replays = {name: each["replay"] for name, each in own["by_sequence"].items()}
        return status, replays | own["failures"]

    return run


def test_only_the_frames_that_the_node_processed_are_replayed(evaluate, square_finder, capsys):
    status, replays = evaluate(fly(camera().started(1, square(1)), [3, 4, 7], radius=4.0))
    assert (status, replays["bag"]["steps"], replays["bag"]["identical"]) == (0, 3, 3)
    assert replays["bag"]["unlike_the_flight"] == []
    assert [query.region.radius for query in square_finder.queries] == [4, 4, 4]
    assert "first divergence   none" in capsys.readouterr().out


def test_the_first_difference_and_the_first_divergence_are_named(evaluate, caplog):
    answers = {3: square(3)._replace(y=18.5), 5: None, 6: Box(50, 2, 9, 9)}
    status, replays = evaluate(fly(camera().started(0, square(0)), range(2, 8), answers=answers))
    assert (status, replays["bag"]["identical"]) == (1, 3)
    assert replays["bag"]["first_difference"]["frame"] == 3
    assert replays["bag"]["first_divergence"] == {
        "step": 4,
        "frame": 5,
        "stamp": stamp(5),
        "flown": None,
        "replayed": list(square(5)),
    }
    assert "bag diverges at step 4, frame 5, stamp 1700000000.323456789: flown LOST" in caplog.text


def test_what_makes_a_replay_unlike_the_flight_is_listed(evaluate):
    script = camera([0, 1, 3, 4, 5]).started(0, square(0), weights_hash="f00d", device="cuda:0")
    _, replays = evaluate(fly(script, range(1, 6), unrecorded=[4]), "--radius", 5)
    assert replays["bag"]["unlike_the_flight"] == [
        "the bag lacks the image or the track of 2 of 5 steps, first of step 2",
        "the weights are , not f00d",
        "it ran on cpu, not cuda:0",
        "radius is 5.0, not None",
    ]


def test_a_correction_is_replayed_apart_though_its_track_is_logged_first(evaluate):
    script = camera().started(0, square(0)).started(5, square(5), number=3, after=80 * MS)
    status, replays = evaluate(fly(fly(script, [1, 2, 3]), [6, 8], start=3))
    identical = {name: replay["identical"] for name, replay in replays.items()}
    assert (status, identical) == (0, {"bag-car.1": 3, "bag-car.2": 2})


def test_a_restarted_node_that_numbers_its_events_anew_is_told_apart(tmp_path):
    script = BagScript().images(range(60)).started(0, square(0)).started(50, square(0))
    script.messages.append((stamp(55), *script.messages[-1][1:]))  # Latched, and heard again.
    sequences, _ = find_sequences(fly(fly(script, [1, 2, 3]), [51]).write(tmp_path / "bag"))
    assert [len(sequence.flight.steps) for sequence in sequences] == [3, 1]


def test_a_start_that_carried_its_image_needs_none_in_the_bag(evaluate):
    carried = cv2.imencode(".png", picture(0))[1].ravel()
    script = camera(range(4, 9)).started(0, square(0), image=carried)
    status, replays = evaluate(fly(script, [4, 5]))
    assert (status, replays["bag"]["identical"]) == (0, 2)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (camera().init(0).tracks(range(4)), "no event tells of its start"),
        (fly(camera(range(6, 9)).started(0, square(0)), [6, 7]), "start recording earlier"),
        (fly(BagScript().started(0, square(0)), [1, 2]), "holds tracks but no images"),
    ],
    ids=["no events", "recorded late", "no images"],
)
def test_a_flight_that_cannot_be_replayed_says_why(evaluate, script, reason):
    status, replays = evaluate(script)
    assert status == 1
    assert reason in replays["bag"]


def test_footage_that_is_no_bag_is_refused(srrt, write_clip, tmp_path, capsys):
    write_clip(tmp_path / "clip")
    assert srrt("eval", tmp_path / "clip", "--as-flown") == (1, None)
    assert "--as-flown needs a bag" in capsys.readouterr().err
