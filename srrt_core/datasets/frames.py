"""Opens whatever a user names as a source of frames."""

from __future__ import annotations

import re
from pathlib import Path

from srrt_core.datasets.bags import is_bag, open_bag_frames
from srrt_core.datasets.camera import open_camera
from srrt_core.datasets.folders import list_folder, split_part
from srrt_core.datasets.images import ImageFiles, is_image
from srrt_core.datasets.source import Frame, FrameSource
from srrt_core.datasets.video import VIDEO_SUFFIXES, VideoFile

__all__ = ["Frame", "FrameSource", "is_camera", "open_frames"]

# Where a sequence's folder may keep its images.
IMAGE_FOLDERS = ("img", "imgs", "images", "frames", "color", "rgb")


def open_frames(source: str | Path) -> FrameSource:
    """Open a video, an image folder, a bag, a camera (`0`, `/dev/video0`) or a stream's URL.

    `BAG:/topic` picks one of a bag's image topics. A sequence's folder stands for its frames.
    """
    if is_camera(source):
        return open_camera(int(str(source)) if str(source).isdecimal() else str(source))
    path, topic = split_part(source)
    if is_bag(path):
        return open_bag_frames(path, topic)
    if topic is not None:
        raise ValueError(f"{path}: not a bag, so it has no topic {topic}")
    return open_stored_frames(path)


def is_camera(source: str | Path) -> bool:
    """Whether it names a camera or a URL. A file or folder called `0` wins over camera 0."""
    text = str(source)
    is_index = text.isdecimal() and len(text) < 4 and not Path(text).exists()
    return is_index or re.match(r"/dev/(video\d|v4l/)|[A-Za-z][\w+]+://", text) is not None


def open_stored_frames(path: Path) -> FrameSource:
    """Open a video, a zip archive of images, or a folder with images or one video."""
    if not path.is_dir():
        if is_image(path.name):
            raise ValueError(f"{path}: a single image; name its folder")
        return ImageFiles.at(path) if path.suffix.lower() == ".zip" else VideoFile.at(path)
    entries = list_folder(path)
    images = sum(is_image(entry.name) for entry in entries)
    videos = [entry for entry in entries if is_video(entry)]
    for entry in entries:
        if entry.name.lower() in IMAGE_FOLDERS and entry.is_dir():
            return ImageFiles.at(entry)
    # Beside a video, a picture or two are previews.
    if images > (2 if videos else 0):
        return ImageFiles.at(path)
    if not videos:
        raise ValueError(f"{path}: holds no video, images or bag")
    if len(videos) > 1:
        usual = [video for video in videos if video.stem in ("video", path.absolute().name)]
        if len(usual) != 1:
            names = ", ".join(video.name for video in videos)
            raise ValueError(f"{path}: holds several videos ({names}); name one of them")
        videos = usual
    return VideoFile.at(videos[0])


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES
