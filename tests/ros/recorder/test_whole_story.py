"""Play, start by topic, record, and evaluate the bag: processes, with the real default model."""

import json

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rosbags.rosbag2 import Reader
from srrt.msg import TargetInit, TrackArray

from srrt_core.cli import main
from srrt_core.datasets.annotations import read_annotations
from srrt_ros.messages import box_message


def test_a_recorded_flight_replays_exactly(probe, start_process, clip, tmp_path, capsys):
    bag, figures = tmp_path / "flight", tmp_path / "figures.json"
    reports = probe.collect(TrackArray, "tracker/tracks")
    boxes = probe.create_publisher(TargetInit, "tracker/init", 1)
    settings = probe.create_client(SetParameters, "player/set_parameters")
    recorder = start_process("recorder", bag, "--images", "png")
    tracker = start_process("tracker", "--threads", 1)
    player = start_process("player", clip / "video.mp4", "--paused", "--speed", 0.3)

    def recorded(*topics):
        metadata = bag / "metadata.yaml"
        return metadata.exists() and all(topic in metadata.read_text() for topic in topics)

    probe.until(lambda: recorded("image", "tracks", "events", "/diagnostics"))
    probe.until(lambda: boxes.get_subscription_count() == 2 and settings.service_is_ready())
    first = read_annotations(clip / "groundtruth.txt")[0].box
    boxes.publish(TargetInit(id="car", box=box_message(first)))
    probe.until(lambda: reports and reports[-1].tracks)
    unpause = Parameter("paused", value=False).to_parameter_msg()
    settings.call_async(SetParameters.Request(parameters=[unpause]))
    probe.until(lambda: player.poll() is not None)
    for process in (tracker, recorder):
        process.terminate()
        output = process.communicate()[0]
        assert process.returncode == 0, output

    options = ["--as-flown", "--json", figures, "--store", tmp_path / "store"]
    assert main(["eval", *map(str, [bag, *options])]) == 0
    assert "first divergence   none" in capsys.readouterr().out
    results = json.loads(figures.read_text())
    replay = results["as-flown"]["by_sequence"]["flight"]["replay"]
    assert replay["identical"] == replay["steps"] > 0
    assert replay["unlike_the_flight"] == []
    assert results["recorded"]["by_sequence"]["flight"]["recording"]["lost_spells"] == 0
    with Reader(bag) as reader:
        assert reader.topics[boxes.topic_name].msgcount == 1
