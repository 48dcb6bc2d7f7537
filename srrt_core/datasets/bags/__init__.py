"""Reads and writes rosbag2 with no ROS installed. Importing it loads none of the bag libraries."""

from __future__ import annotations

from pathlib import Path

from srrt_core.datasets.bags.files import is_bag
from srrt_core.datasets.source import FrameSource

__all__ = ["is_bag", "open_bag_frames"]


def open_bag_frames(path: Path, topic: str | None = None) -> FrameSource:
    from srrt_core.datasets.bags.recording import Recording

    frames = Recording.read(path, topic).frames
    frames.require_images()
    return frames
