"""Frames stored one to a file."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from srrt_core.datasets.source import DEFAULT_RATE, Frame, FrameSource


class ImageFiles(FrameSource):
    def __init__(self, files: Iterable[Path], rate: float = DEFAULT_RATE) -> None:
        self._files = tuple(files)
        self._rate = rate

    @classmethod
    def in_folder(cls, folder: Path, rate: float = DEFAULT_RATE) -> ImageFiles:
        images = [path for path in folder.iterdir() if path.suffix.lower() in (".jpg", ".png")]
        return cls(sorted(images, key=lambda p: [*map(int, re.findall(r"\d+", p.stem))]), rate)

    @property
    def rate(self) -> float:
        return self._rate

    @property
    def count(self) -> int:
        return len(self._files)

    @property
    def files(self) -> tuple[Path, ...]:
        return self._files

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        for index in itertools.takewhile(lambda index: index < self.count, indices):
            image = cv2.imdecode(np.fromfile(self._files[index], np.uint8), cv2.IMREAD_COLOR)
            if image is None:
                raise ValueError(f"{self._files[index]}: not a readable image")
            yield Frame(index, index / self.rate, image)
