"""Opens whatever a user names as a source of frames."""

from __future__ import annotations

from pathlib import Path

from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.source import Frame, FrameSource
from srrt_core.datasets.video import VideoFile

__all__ = ["Frame", "FrameSource", "open_frames"]


def open_frames(source: str | Path) -> FrameSource:
    """Open a video, an image folder, a bag, a camera (`0`, `/dev/video0`) or a stream's URL."""
    path = Path(source)
    return ImageFiles.in_folder(path) if path.is_dir() else VideoFile(path)
