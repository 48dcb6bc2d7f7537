"""The CSV that `srrt track` writes."""

from __future__ import annotations

from pathlib import Path

COLUMNS = ("frame", "time", "x", "y", "width", "height", "score", "state", "radius")


def is_track_file(file: Path) -> bool:
    header = ",".join(COLUMNS).encode()
    with file.open("rb") as stream:
        return stream.read(len(header)) == header
