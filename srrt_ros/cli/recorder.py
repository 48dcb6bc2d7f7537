"""`srrt-ros recorder`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import fields
from pathlib import Path

from srrt_ros.process import ros_context, run_until_signal
from srrt_ros.recorder.node import IMAGE_FORMS, RecorderNode, RecorderSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="a new folder for the bag (default: srrt_DATE_TIME)")
    add(
        "--images",
        choices=IMAGE_FORMS,
        help="how raw images are stored; none also leaves out depth (default: %(default)s)",
    )
    add("--quality", type=int, help="of JPEG, from 1 to 100 (default: %(default)s)")
    add("--topics", nargs="+", metavar="TOPIC", help="further topics to record")
    add("--tracker", metavar="NODE", help="the tracker node's name (default: %(default)s)")
    add(
        "--reserve",
        type=float,
        metavar="MB",
        help="stop when the disk has no more than this free (default: %(default)s)",
    )
    parser.set_defaults(**{field.name: field.default for field in fields(RecorderSettings)})


def run(arguments: argparse.Namespace) -> None:
    settings = RecorderSettings(
        **{field.name: getattr(arguments, field.name) for field in fields(RecorderSettings)}
    )
    with ros_context(sys.argv) as context:
        run_until_signal(RecorderNode(settings, context=context))
