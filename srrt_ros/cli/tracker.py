"""`srrt-ros tracker`. Its options are the defaults of the node's parameters."""

from __future__ import annotations

import argparse
import sys

from srrt_core.cli.options import add_tracker_options, tracker_settings
from srrt_ros.process import ros_context, run_until_signal
from srrt_ros.tracker_node import TrackerNode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_tracker_options(parser)


def run(arguments: argparse.Namespace) -> None:
    with ros_context(sys.argv) as context:
        run_until_signal(TrackerNode(tracker_settings(arguments), context=context))
