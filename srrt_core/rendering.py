"""Draws tracks on frames, and writes frames to a video."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from srrt_core.geometry import Box, Image, in_colour
from srrt_core.track import State, Track

_Colour = tuple[int, int, int]  # BGR

_TARGET: _Colour = (110, 235, 60)
_REGION: _Colour = (40, 205, 255)
_LOST: _Colour = (80, 80, 255)
_INK: _Colour = (25, 22, 20)
_TEXT: _Colour = (245, 245, 245)
_MASK_OPACITY = 0.35
_LONGEST_NAME = 24
_FONT = cv2.FONT_HERSHEY_SIMPLEX

# OpenCV's wheels carry no H.264 encoder. Of these, browsers play only WebM.
_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG", ".webm": "VP80"}


def draw_track(image: Image, track: Track) -> Image:
    """A BGR copy of `image` that shows the track. `image` is left as it is."""
    return draw_tracks(image, {"": track})


def draw_tracks(image: Image, tracks: Mapping[str, Track]) -> Image:
    """As `draw_track`, with a line of text for each target by name, or to say there is none."""
    canvas = in_colour(image).copy()
    unit = math.sqrt(canvas.shape[0] * canvas.shape[1] / (640 * 360))  # 1 at 360p, 3 at 1080p
    lines = []
    for name, track in tracks.items():
        is_lost = track.state is State.LOST
        label = name[:_LONGEST_NAME]
        _outline(canvas, track.region, _LOST if is_lost else _REGION, max(round(0.9 * unit), 1))
        if track.box:
            _tint(canvas, track)
            # A thick line would swallow a distant target.
            thickness = min(1.4 * unit, min(track.box.width, track.box.height) / 8)
            _outline(canvas, track.box, _TARGET, max(round(thickness), 1))
            if len(tracks) > 1:
                above = round(track.box.x), round(track.box.y - 5 * unit)
                cv2.putText(canvas, label, above, _FONT, 0.4 * unit, _TARGET, 1, cv2.LINE_AA)
        state = f"{label} {track.state}".strip(), _LOST if is_lost else _TARGET
        lines.append([state, (f"score {track.score:.2f}   radius {track.radius:.1f}", _TEXT)])
    top = 0
    for words in lines or [[("no target", _TEXT)]]:
        if top < len(canvas):
            top += _caption(canvas[top:], words, unit)
    return canvas


def draw_masks(size: tuple[int, int], tracks: Sequence[Track]) -> Image:
    """Grey pixels of this width and height: 255 on the first target, 254 on the next, else 0.

    A track without a mask fills its box.
    """
    canvas = np.zeros(size[::-1], np.uint8)
    for index, track in reversed(list(enumerate(tracks))):
        if track.mask is not None:
            canvas[track.mask] = 255 - index
        elif track.box:
            x, y, _, _ = box = track.box
            canvas[round(y) : round(box.bottom), round(x) : round(box.right)] = 255 - index
    return canvas


def _outline(canvas: Image, box: Box, colour: _Colour, thickness: int) -> None:
    """A line just outside the box, edged in dark so that it shows on any background."""
    # A region that reaches outside the frame is drawn along the frame's edge.
    left, top, width, height = box.intersection(Box.of_frame(canvas))
    if not width * height > 0:
        return
    rows, columns = canvas.shape[:2]
    for ring in range(thickness + 1, 0, -1):
        inset = max(thickness - ring, 0)
        corner = max(round(left) - ring, inset), max(round(top) - ring, inset)
        opposite = (
            min(round(left + width) - 1 + ring, columns - 1 - inset),
            min(round(top + height) - 1 + ring, rows - 1 - inset),
        )
        cv2.rectangle(canvas, corner, opposite, _INK if ring > thickness else colour)


def _tint(canvas: Image, track: Track) -> None:
    if track.mask is None or track.mask.shape != canvas.shape[:2]:
        return
    left, top, width, height = cv2.boundingRect(track.mask.view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    pixels, mask = canvas[window], track.mask[window]
    pixels[mask] = (1 - _MASK_OPACITY) * pixels[mask] + _MASK_OPACITY * np.array(_TARGET)


def _caption(canvas: Image, words: list[tuple[str, _Colour]], unit: float) -> int:
    """A line of text on a dark plate at the top left, shrunk to fit. Returns the plate's height."""
    natural = sum(cv2.getTextSize(text, _FONT, 1, 1)[0][0] + 20 for text, _ in words) + 40
    scale = min(0.45 * max(unit, 0.85), canvas.shape[1] / natural)
    weight, gap = max(round(1.6 * scale), 1), max(round(16 * scale), 1)
    sizes = [cv2.getTextSize(text, _FONT, scale, weight)[0] for text, _ in words]
    x, baseline = gap, gap + sizes[0][1]
    plate = canvas[: baseline + gap, : sum(width + 2 * gap for width, _ in sizes)]
    plate //= 4
    for (text, colour), (width, _) in zip(words, sizes, strict=True):
        cv2.putText(canvas, text, (x, baseline), _FONT, scale, colour, weight, cv2.LINE_AA)
        x += width + 2 * gap
    return baseline + gap


class VideoWriter:
    """Writes BGR or grey frames to `path`, at the first frame's size.

    The path is checked at once, but no file is touched before the first frame.
    """

    def __init__(self, path: str | Path, rate: float) -> None:
        self._path, self._rate = Path(path).absolute(), rate
        if self._path.suffix.lower() not in _CODECS:
            raise ValueError(f"{path}: a video's name must end in {', '.join(_CODECS)}")
        if not 0 < rate < math.inf:
            raise ValueError(f"a video's rate must be positive, not {rate}")
        check_writable(Path(path))
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)

    def write(self, image: Image) -> None:
        image = in_colour(image)
        if self._writer is None:
            self._size = image.shape[1], image.shape[0]
            self._writer = self._open()
        if image.shape[1::-1] != self._size:
            # OpenCV would drop the frame without a word.
            image = cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)
        if any(side % 2 for side in self._size):
            # The codecs need even sides, and OpenCV would crop.
            width, height = self._size
            image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        self._writer.write(image)

    def close(self) -> None:
        if self._writer is None:
            return
        self._writer.release()
        self._writer = None
        # OpenCV reports no failed write.
        written = cv2.VideoCapture(str(self._path))
        is_playable = written.grab()
        written.release()
        if not is_playable:
            raise OSError(f"{self._path}: the video came out unreadable; is the disk full?")

    def __enter__(self) -> VideoWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> cv2.VideoWriter:
        codec = _CODECS[self._path.suffix.lower()]
        width, height = (side + side % 2 for side in self._size)
        # MPEG-4 refuses a rate that takes many digits to write.
        rate = float(f"{self._rate:.4g}")
        writer = cv2.VideoWriter(
            str(self._path), cv2.VideoWriter.fourcc(*codec), rate, (width, height)
        )
        if not writer.isOpened():
            raise OSError(
                f"{self._path}: OpenCV cannot write {codec} video of {width}x{height} "
                f"at {rate:g} Hz here; an .avi file may work"
            )
        return writer


def check_writable(file: Path) -> None:
    if not file.parent.is_dir():
        raise OSError(f"cannot write {file}: there is no folder {file.parent}")
    if file.is_dir():
        raise OSError(f"cannot write {file}: it is a folder")
    if not os.access(file if file.exists() else file.parent, os.W_OK):
        raise OSError(f"cannot write {file}: permission denied")
