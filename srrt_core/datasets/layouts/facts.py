"""What is known of a benchmark's sequences beyond their boxes: attributes and frame ranges."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from srrt_core.datasets.table import read_flags

ATTRIBUTES = {
    "ARC": "aspect ratio change",
    "BC": "background clutter",
    "CM": "camera motion",
    "DEF": "deformation",
    "FCM": "fast camera motion",
    "FM": "fast motion",
    "FOC": "full occlusion",
    "IPR": "in-plane rotation",
    "IV": "illumination variation",
    "LR": "low resolution",
    "MB": "motion blur",
    "OCC": "occlusion",
    "OPR": "out-of-plane rotation",
    "OV": "out of view",
    "POC": "partial occlusion",
    "ROT": "rotation",
    "SOB": "similar object",
    "SV": "scale variation",
    "VC": "viewpoint change",
}


@cache
def read_facts(table: str) -> dict[str, list[str]]:
    """A table from this folder: each sequence's name, then words about it."""
    lines = Path(__file__).with_name(f"{table}.txt").read_text(encoding="utf-8").splitlines()
    return {name: words for name, *words in map(str.split, lines) if name != "#"}


def read_attributes(files: list[Path], order: str) -> list[str]:
    """The attributes flagged in any of `files`, which hold a 0 or 1 for each code in `order`."""
    codes, attributes = order.split(), []
    for file in files:
        flags = read_flags(file)
        if len(flags) != len(codes):
            raise ValueError(f"{file}: {len(flags)} flags for {len(codes)} attributes")
        attributes += [ATTRIBUTES[code] for code, flag in zip(codes, flags, strict=True) if flag]
    return attributes


def existing(*files: Path) -> list[Path]:
    return [file for file in files if file.is_file()]
