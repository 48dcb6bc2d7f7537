from dataclasses import fields
from pathlib import Path

import pytest
from rclpy.node import Node
from rclpy.parameter import Parameter

from srrt_core.settings import TrackerSettings
from srrt_ros.parameters import declare_settings
from srrt_ros.settings import NodeSettings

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


def test_a_change_that_would_have_no_effect_is_refused(node_with):
    node = node_with()
    declare_settings(node, TrackerSettings())
    results = node.set_parameters(
        [Parameter("device", value="cpu"), Parameter("radius", value=4.0)]
    )
    assert [result.successful for result in results] == [False, False]


@pytest.mark.parametrize("defaults", [TrackerSettings(), NodeSettings()], ids=["tracker", "node"])
def test_the_shipped_file_and_the_manual_agree_with_the_settings(node_with, defaults):
    config = ROOT / "config" / "tracker.yaml"
    assert declare_settings(node_with("--params-file", str(config)), defaults) == defaults
    for setting in fields(defaults):
        assert f" {setting.name}:" in config.read_text()
        assert f"| `{setting.name}` |" in (ROOT / "docs" / "ros.md").read_text()
