"""The examples beside a real tracker node, whose model follows a bright square."""

import runpy
from pathlib import Path

import pytest

from srrt_core import Tracker
from srrt_core.settings import TrackerSettings
from srrt_ros.tracker_node import TrackerNode


@pytest.fixture
def examples():
    return Path(__file__).resolve().parents[3] / "examples"


@pytest.fixture
def start_tracker(new_context, run_node, square_model):
    def start():
        # Neither limit may be met on a loaded machine, or a frame would get another answer.
        context = new_context("-p", "deadline:=60.0", "-p", "stale_timeout:=60.0")
        run_node(TrackerNode(TrackerSettings(), lambda **_: Tracker(square_model), context=context))

    return start


@pytest.fixture
def start_example(probe, examples, cleanup):
    """The example's callbacks run with the probe's, inside `until`."""

    def start(file, name, **options):
        node = runpy.run_path(str(examples / file))[name](context=probe.context, **options)
        cleanup.callback(node.destroy_node)
        probe.spinner.add_node(node)
        return node

    return start
