"""ImageNet VID: Data/…/CLIP/000000.JPEG, and Annotations/…/CLIP/000000.xml."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from srrt_core.datasets.folders import list_folder
from srrt_core.datasets.objects.labelled import Clip, Mark, Picture, read_image, thinned
from srrt_core.geometry import Box


def find(path: Path) -> list[Clip]:
    labels, data = path / "Annotations" / "VID", path / "Data" / "VID"
    if not (labels.is_dir() and data.is_dir()):
        return []
    # Only the training split, so that the other can still score.
    split = "train" if (labels / "train").is_dir() else ""
    folders = sorted({file.parent for file in (labels / split).rglob("*.xml")})
    return [
        Clip(folder.name, partial(_read, folder, data / folder.relative_to(labels)))
        for folder in folders
    ]


def _read(labels: Path, images: Path) -> Iterator[Picture]:
    files = [file for file in list_folder(labels) if file.suffix == ".xml"]
    for number in thinned(len(files)):
        if marks := _marks(files[number]):
            yield Picture(number, read_image(images / f"{files[number].stem}.JPEG"), marks)


def _marks(file: Path) -> dict[int, Mark]:
    marks = {}
    try:
        for entry in ElementTree.parse(file).iter("object"):
            x, y, right, bottom = (
                float(entry.findtext(f"bndbox/{edge}", ""))
                for edge in ("xmin", "ymin", "xmax", "ymax")
            )
            marks[int(entry.findtext("trackid", ""))] = Mark(Box(x, y, right - x, bottom - y))
    except (ElementTree.ParseError, ValueError) as error:
        raise ValueError(f"{file}: not a VID annotation with trackid and bndbox: {error}") from None
    return marks
