"""Frames stored one to a file."""

from __future__ import annotations

import itertools
import logging
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from srrt_core.datasets.folders import counting_order, is_litter
from srrt_core.datasets.source import DEFAULT_RATE, Frame, FrameSource
from srrt_core.files import at_most, check_size
from srrt_core.geometry import Image, in_colour
from srrt_core.inputs import MAX_IMAGE_MEGABYTES
from srrt_core.pixels import decode_compressed, decode_file

_JPEG_SUFFIXES = (".jpg", ".jpeg")
IMAGE_SUFFIXES = (*_JPEG_SUFFIXES, ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")

_NUMBER = re.compile(r"[0-9]+")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ImageFiles(FrameSource):
    place: Path
    """A folder or a zip archive."""
    names: tuple[str, ...]
    frame_rate: float = DEFAULT_RATE
    skips_broken: bool = False
    """With a warning; but never the first that is read, on which a box is drawn."""

    @classmethod
    def at(cls, place: Path, rate: float = DEFAULT_RATE) -> ImageFiles:
        if place.is_dir():
            names = [path.name for path in place.iterdir()]
        elif place.is_file():
            with _open_archive(place) as archive:
                names = archive.namelist()
        else:
            raise ValueError(f"{place}: no such folder of frames")
        return cls(place, _pick_frames(place, filter(is_image, names)), rate)

    @property
    def rate(self) -> float:
        return self.frame_rate

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def files(self) -> tuple[Path, ...]:
        if self.place.is_dir():
            return tuple(self.place / name for name in self.names)
        return (self.place,)

    def numbered(self, first: int, last: int) -> ImageFiles:
        """The frames whose names hold the numbers from `first` to `last`, inclusive."""
        names = {int(found[-1]): name for name in self.names if (found := _NUMBER.findall(name))}
        wanted = range(first, last + 1)
        if missing := [number for number in wanted if number not in names]:
            raise ValueError(f"{self.place}: frame {missing[0]} of {first} to {last} is missing")
        return replace(self, names=tuple(names[number] for number in wanted))

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        present = itertools.takewhile(lambda index: index < self.count, indices)
        for count, (index, data) in enumerate(self._load(present)):
            try:
                image = _decode(data, self.place / self.names[index])
            except ValueError as error:
                if not (self.skips_broken and count):
                    raise
                logger.warning("skipping %s", error)
            else:
                yield Frame(index, index / self.rate, image)

    def _load(self, indices: Iterable[int]) -> Iterator[tuple[int, bytes]]:
        if self.place.is_dir():
            for index in indices:
                yield (
                    index,
                    at_most(MAX_IMAGE_MEGABYTES, self.place / self.names[index]).read_bytes(),
                )
            return
        with _open_archive(self.place) as archive:
            for index in indices:
                yield index, _unpack(archive, self.names[index], self.place)


def is_image(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES) and not any(map(is_litter, name.split("/")))


def _open_archive(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise ValueError(f"{path}: not a whole zip archive") from None


def _unpack(archive: zipfile.ZipFile, name: str, place: Path) -> bytes:
    size = archive.getinfo(name).file_size
    check_size(MAX_IMAGE_MEGABYTES, place / name, size)
    try:
        with archive.open(name) as member:
            return member.read(size)  # Without a size, a wrong header would not bound the memory.
    # The last is for a password, or a compression that Python lacks.
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise ValueError(f"{place}: {error}") from None


def _pick_frames(place: Path, images: Iterable[str]) -> tuple[str, ...]:
    """The one numbered series among `images`, in order, without previews and stray copies."""
    by_pattern = defaultdict(list)
    for name in sorted(images, key=counting_order):
        by_pattern[_NUMBER.sub("#", _stem(name).lower())].append(name)
    if not by_pattern:
        raise ValueError(f"{place}: holds no images ({', '.join(IMAGE_SUFFIXES)})")
    series = [names for names in by_pattern.values() if len(names) > 1]
    loners = [names[0] for names in by_pattern.values() if len(names) == 1]
    if not series:
        return tuple(loners)
    frames, *rivals = series
    twins = [pair for pair in itertools.pairwise(frames) if _same_number(*pair)]
    if rivals or twins:
        one, other = twins[0] if twins else (frames[0], rivals[0][0])
        raise ValueError(
            f"{place}: holds two series of images, such as {one} and {other}; "
            "keep each in a folder of its own"
        )
    if loners:
        logger.warning("%s: left out as not named like the frames: %s", place, ", ".join(loners))
    return tuple(frames)


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _same_number(one: str, other: str) -> bool:
    return counting_order(_stem(one)) == counting_order(_stem(other))


def _decode(data: bytes, path: Path) -> Image:
    try:
        if path.suffix.lower() in _JPEG_SUFFIXES:
            # Unlike a camera topic's frames, photos are turned as a viewer shows them.
            return decode_file(data, cv2.IMREAD_COLOR)
        return in_colour(decode_compressed(data))
    except ValueError as error:
        raise ValueError(f"{path}: not a readable image: {error}") from None
