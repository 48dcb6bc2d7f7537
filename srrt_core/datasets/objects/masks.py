"""A folder of images beside a folder of masks with the same names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from srrt_core.datasets.folders import list_folder
from srrt_core.datasets.images import is_image
from srrt_core.datasets.objects.labelled import Clip, Mark, Picture, read_image
from srrt_core.geometry import Box, Image

_MASK_FOLDER = re.compile(r"(.*[ _-])?masks?", re.IGNORECASE)
_IMAGE_FOLDER = re.compile(r"(.*[ _-])?(images?|imgs?)", re.IGNORECASE)
_SMALLEST_PIECE = 0.1  # of the largest one's area
# A mask drawn in black and white has far more of its values near white than a map of ids has.
_WHITE = 240


def find(path: Path) -> list[Clip]:
    folders = [entry for entry in list_folder(path) if entry.is_dir()] if path.is_dir() else []
    images, masks = (
        _by_stem([folder for folder in folders if pattern.fullmatch(folder.name)])
        for pattern in (_IMAGE_FOLDER, _MASK_FOLDER)
    )
    if images and masks and not images.keys() & masks.keys():
        raise ValueError(f"{path}: no mask has the name of an image")
    return [
        Clip(file.stem, partial(_read, file, masks[stem]))
        for stem, file in images.items()
        if stem in masks
    ]


def _by_stem(folders: list[Path]) -> dict[str, Path]:
    files = (file for folder in folders for file in list_folder(folder) if is_image(file.name))
    return {re.sub(r"[_-]mask$", "", file.stem.lower()): file for file in files}


def _read(image_file: Path, mask_file: Path) -> Iterator[Picture]:
    image, labels = read_image(image_file), read_image(mask_file, cv2.IMREAD_GRAYSCALE)
    if labels.shape != image.shape[:2]:
        raise ValueError(f"{mask_file}: not the size of {image_file.name}")
    masks = _pieces(labels) if labels.max() >= _WHITE else _instances(labels)
    marks = (Mark(Box(*map(float, cv2.boundingRect(mask))), mask) for mask in masks)
    yield Picture(0, image, dict(enumerate(marks)))


def _pieces(labels: Image) -> list[Image]:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((labels > 127).view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    kept = 1 + np.flatnonzero(areas >= _SMALLEST_PIECE * areas.max())
    return [(pieces == piece).view(np.uint8) for piece in kept]


def _instances(labels: Image) -> list[Image]:
    return [(labels == value).view(np.uint8) for value in np.unique(labels) if value]
