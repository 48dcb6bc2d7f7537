import json
import math
from dataclasses import fields
from pathlib import Path

import pytest
from rclpy.node import Node
from srrt.msg import Event

from srrt_core.settings import TrackerSettings
from srrt_ros.parameters import declare_settings
from srrt_ros.settings import NodeSettings
from tests.ros.bench import scene

ROOT = Path(__file__).parents[2]


@pytest.fixture
def node_with(new_context, cleanup):
    def make(*arguments):
        node = Node("tracker", context=new_context(*arguments))
        cleanup.callback(node.destroy_node)
        return node

    return make


def test_parameters_override_the_command_lines_defaults(node_with):
    node = node_with("-p", "radius:=4", "-p", "redetect:=false", "-p", "weights:=''")
    settings = declare_settings(node, TrackerSettings(radius=2.0, threads=1))
    assert settings == TrackerSettings(radius=4.0, threads=1, redetect=False)


@pytest.mark.parametrize(
    ("assignment", "reason"),
    [
        ("radius:=wide", "radius must be of type float"),
        ("threads:=1.5", "threads must be of type int"),
        ("radius:=99", "radius must be from"),
        ("stale_timeout:=0", "stale_timeout must be positive"),
    ],
)
def test_a_bad_value_is_refused_by_name(node_with, assignment, reason):
    node = node_with("-p", assignment)
    with pytest.raises(ValueError, match=reason):
        declare_settings(node, TrackerSettings())
        declare_settings(node, NodeSettings())


def test_a_misspelt_name_is_reported_with_the_likely_one(bench):
    bench.start_node("-p", "max_target:=2", "-p", "use_sim_time:=false")
    assert "did you mean 'max_targets'?" in bench.logged("unknown parameter 'max_target'")
    assert bench.diagnosed("unknown parameter").message.count("unknown") == 1


def test_every_parameter_is_described(ready):
    names = [setting.name for kind in (TrackerSettings, NodeSettings) for setting in fields(kind)]
    described = dict(zip(names, ready.node.describe_parameters(names), strict=True))
    assert all(each.description for each in described.values())
    assert described["max_targets"].additional_constraints == "from 1 to 16"


def test_a_change_reaches_the_running_track_and_the_events(squares):
    squares.follow_square()
    assert squares.set(radius=5, follow_id=7).successful
    [track] = squares.show(scene(1)).tracks
    assert (track.radius, track.steps[-1].fixed_radius) == (5, 5)
    settings = json.loads(squares.event("radius is now 5.0").settings)
    assert (settings["radius"], settings["follow_id"]) == (5.0, "7")
    assert squares.set(radius="").successful
    assert squares.show(scene(2)).tracks[0].radius == 3


def test_a_bad_change_is_refused_and_the_old_values_kept(squares):
    squares.follow_square()
    for change, reason in [
        ({"radius": 99.0}, "radius must be from"),
        ({"radius": None}, "cannot be deleted"),
        ({"radius": 5.0, "deadline": math.nan}, "deadline must be positive"),
        ({"max_targets": 17}, "from 1 to 16"),
        ({"clicks": "thrice"}, "one of auto"),
        ({"redetect": "no"}, "of type bool"),
        ({"device": "cpu"}, "read-only"),
    ]:
        result = squares.set(**change)
        assert not result.successful
        assert reason in result.reason
    assert squares.node.get_parameter("max_targets").value == 3
    assert squares.show(scene(1)).tracks[0].radius == 3
    assert squares.event("one of auto").kind == Event.REFUSED


@pytest.mark.parametrize("defaults", [TrackerSettings(), NodeSettings()], ids=["tracker", "node"])
def test_the_shipped_file_and_the_manual_agree_with_the_settings(node_with, defaults):
    config = ROOT / "config" / "tracker.yaml"
    assert declare_settings(node_with("--params-file", str(config)), defaults) == defaults
    for setting in fields(defaults):
        assert f" {setting.name}:" in config.read_text()
        assert f"| `{setting.name}` |" in (ROOT / "docs" / "ros.md").read_text()
