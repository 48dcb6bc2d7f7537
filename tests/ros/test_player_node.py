import numpy as np
import pytest
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage, Image, TimeReference
from srrt.msg import TrackArray

from srrt_core.datasets.frames import open_frames
from srrt_ros.messages import SECOND, read_image, read_stamp
from srrt_ros.player_node import Playback, PlayerNode


@pytest.fixture
def play(clip, new_context, run_node):
    def start(**playback):
        source = open_frames(clip / "video.mp4")
        node = PlayerNode(source, Playback(**playback), context=new_context())
        return node, run_node(node)

    return start


def frame_numbers(positions):
    return [round(30 * read_stamp(position.time_ref) / SECOND) for position in positions]


@pytest.mark.parametrize("kind", [Image, CompressedImage])
def test_a_paused_player_repeats_the_first_frame_with_new_stamps(play, probe, clip, kind):
    images = probe.collect(kind, "image")
    play(paused=True, compressed=kind is CompressedImage, frame_id="nose")
    probe.until(lambda: len(images) > 2)
    first = next(iter(open_frames(clip / "video.mp4"))).image
    assert np.abs(read_image(images[2]).astype(int) - first).mean() < 2
    assert read_stamp(images[2].header.stamp) > read_stamp(images[1].header.stamp)
    assert images[2].header.frame_id == "nose"


def test_a_resumed_player_plays_every_frame_and_ends(play, probe):
    positions = probe.collect(TimeReference, "player/position")
    player, running = play(paused=True, speed=4.0)
    probe.until(lambda: positions)
    player.set_parameters([Parameter("paused", value=False)])
    probe.until(lambda: running.done() and frame_numbers(positions)[-1] == 19)
    assert [number for number in frame_numbers(positions) if number] == list(range(1, 20))
    assert running.exception() is None


def test_a_looping_player_starts_again(play, probe):
    positions = probe.collect(TimeReference, "player/position")
    play(loop=True, speed=4.0)
    probe.until(lambda: len(positions) > 21)
    assert set(np.diff(frame_numbers(positions))) == {1, -19}


def test_lockstep_waits_for_each_answer_and_keeps_the_clips_intervals(play, probe, monkeypatch):
    monkeypatch.setattr("srrt_ros.player_node._RESEND_SECONDS", 0.05)
    positions = probe.collect(TimeReference, "player/position")
    answers = probe.create_publisher(TrackArray, "tracker/tracks", 10)
    play(lockstep=True)
    probe.until(lambda: len(positions) > 3)
    first = positions[0].header
    assert set(frame_numbers(positions)) == {0}
    probe.until(
        lambda: frame_numbers(positions)[-1] == 1, lambda: answers.publish(TrackArray(header=first))
    )
    assert read_stamp(positions[-1].header.stamp) - read_stamp(first.stamp) == SECOND // 30


@pytest.mark.parametrize("speed", [0, -1, float("nan")])
def test_a_speed_that_is_not_positive_is_refused(speed):
    with pytest.raises(ValueError, match="speed must be positive"):
        Playback(speed=speed)
