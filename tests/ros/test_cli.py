"""The commands as processes, with the real default model."""

import signal

import pytest
from srrt.msg import TargetInit, Track, TrackArray

from srrt_core.datasets.flyover import Flyover
from srrt_ros.messages import box_message


@pytest.fixture
def following(probe, start_process, clip):
    """Starts a tracker on a looping clip, and returns it and its reports once it has a target."""

    def start(prelude=""):
        reports = probe.collect(TrackArray, "tracker/tracks")
        init = probe.create_publisher(TargetInit, "tracker/init", 1)
        request = TargetInit(box=box_message(Flyover((640, 360)).boxes[0]))
        tracker = start_process("tracker", prelude=prelude)
        start_process("player", clip / "video.mp4", "--loop")
        probe.until(
            lambda: (reports and reports[-1].tracks) or tracker.poll() is not None,
            meanwhile=lambda: init.publish(request),
        )
        return tracker, reports

    return start


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_ends_a_working_tracker_quietly(following, number):
    tracker, _ = following()
    tracker.send_signal(number)
    output = tracker.communicate()[0]
    assert tracker.returncode == 0, output
    assert "ready on" in output
    assert not any(word in output for word in ("Traceback", "ERROR", "terminate called"))


def test_a_signal_while_loading_ends_the_tracker_quietly(start_process):
    # In steps, as real loading is: a signal that comes just before a sleep waits for its end.
    slow = "lambda *_, **__: [time.sleep(0.1) for _ in range(9999)]"
    tracker = start_process(
        "tracker", prelude=f"import srrt_core, time; srrt_core.Tracker.__init__ = {slow}"
    )
    next(line for line in tracker.stdout if "loading" in line)
    tracker.terminate()
    assert (tracker.communicate()[0], tracker.returncode) == ("", 0)


def test_a_dead_worker_ends_the_process_with_a_failure(following, probe):
    # The fault waits for a signal: during a catch-up there is no box yet to take back.
    tracker, reports = following(
        "import signal, srrt_ros.target as t; fault = lambda *_: 1/0\n"
        "signal.signal(signal.SIGUSR1, lambda *_: setattr(t, 'update_together', fault))"
    )
    tracker.send_signal(signal.SIGUSR1)
    output = tracker.communicate()[0]
    assert tracker.returncode == 1
    assert "ZeroDivisionError" in output
    probe.until(lambda: reports[-1].tracks and reports[-1].tracks[0].state == Track.LOST)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tracker", "--ros-args", "-p", "device:=cuda:99"], "cuda"),
        (["tracker", "--ros-args", "--params-file", "nowhere.yaml"], "nowhere.yaml"),
        (["player", "nowhere.mp4"], "nowhere.mp4"),
    ],
)
def test_a_bad_start_fails_with_its_cause(start_process, arguments, cause):
    process = start_process(*arguments)
    output = process.communicate()[0]
    assert process.returncode == 1
    assert cause in output.partition("srrt-ros: error: ")[2].lower()
    assert "Traceback" not in output
