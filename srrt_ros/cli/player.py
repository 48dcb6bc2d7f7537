"""`srrt-ros player`."""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import fields

from srrt_core.datasets.frames import open_frames
from srrt_ros.player_node import Playback, PlayerNode
from srrt_ros.process import ros_context, run_until_signal
from srrt_ros.transport import large_image_environment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", help="a video, an image folder, or a camera (0, /dev/video0)")
    add_pace_options(parser)
    for flag, description in {
        "--loop": "start again at the end",
        "--paused": "repeat the first frame until the parameter `paused` is set to false",
        "--compressed": "publish JPEG as CompressedImage",
        "--best-effort": "publish best effort instead of reliably",
    }.items():
        parser.add_argument(flag, action="store_true", help=description)
    parser.add_argument("--frame-id", default=Playback.frame_id, help="for the images' headers")


def add_pace_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--speed", type=float, default=Playback.speed, help="a multiple of the clip's own rate"
    )
    parser.add_argument(
        "--lockstep",
        action="store_true",
        help="wait for the tracker's answer to each frame, so that it skips none",
    )


def run(arguments: argparse.Namespace) -> None:
    playback = Playback(
        **{field.name: getattr(arguments, field.name) for field in fields(Playback)}
    )
    source = open_frames(arguments.source)
    os.environ.update(large_image_environment())
    with ros_context(sys.argv) as context:
        run_until_signal(PlayerNode(source, playback, context=context))
