"""Writes small footage whose every frame tells its number by its brightness."""

from pathlib import Path

import cv2
import numpy as np

from srrt_core.geometry import Box
from srrt_core.rendering import VideoWriter

_LEVELS, _STEP = 20, 12


def picture(number):
    return np.full((48, 64, 3), number % _LEVELS * _STEP + _STEP, np.uint8)


def numbers(frames):
    return [round(frame.image.mean() / _STEP) - 1 for frame in frames]


def box(number):
    return Box(10.0 + number % _LEVELS, 8.0, 12.0, 9.0)


def rows(count, separator=","):
    return "".join(separator.join(f"{v:g}" for v in box(n)) + "\n" for n in range(count))


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def encoded(number, suffix=".jpg"):
    return cv2.imencode(suffix.lower(), picture(number))[1].tobytes()


def write_images(folder, frame_numbers, pattern="{}.jpg"):
    for number in frame_numbers:
        write(folder / pattern.format(number), encoded(number, Path(pattern).suffix))
    return folder


def write_video(file, count, rate=25):
    file.parent.mkdir(parents=True, exist_ok=True)
    with VideoWriter(file, rate) as video:
        for number in range(count):
            video.write(picture(number))
    return file


def write_sequence(folder, count=4):
    write_video(folder / "video.mp4", count)
    write(folder / "groundtruth.txt", rows(count))
    return folder
