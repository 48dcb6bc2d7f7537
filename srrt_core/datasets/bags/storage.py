"""Reads the records of a bag's files, whatever their format and compression."""

from __future__ import annotations

import io
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

import zstandard

from srrt_core.datasets.bags.mcap_file import read_mcap
from srrt_core.datasets.bags.record import DamageError, Record, Topic
from srrt_core.datasets.bags.sqlite_file import read_sqlite


def read_records(
    files: Iterable[Path],
    wanted: Callable[[Topic], bool],
    on_damage: Callable[[str], object] = lambda problem: None,
) -> Iterator[Record]:
    """In order of arrival. A damaged file gives the records before the damage."""
    for file in files:
        try:
            yield from _read_file(file, wanted)
        except (DamageError, zstandard.ZstdError) as error:
            on_damage(f"{file}: {error}")


def _read_file(file: Path, wanted: Callable[[Topic], bool]) -> Iterator[Record]:
    name = file.name.lower()
    if name.endswith(".db3"):
        yield from read_sqlite(file, wanted)
        return
    with _open(file) as stream:
        if name.endswith(".db3.zstd"):
            # SQLite reads only files.
            with tempfile.NamedTemporaryFile(suffix=".db3") as unpacked:
                shutil.copyfileobj(stream, unpacked)
                unpacked.flush()
                yield from read_sqlite(Path(unpacked.name), wanted)
        else:
            yield from read_mcap(stream, wanted)


def _open(file: Path) -> IO[bytes]:
    if file.suffix.lower() == ".zstd":
        return io.BufferedReader(zstandard.open(file, "rb"))
    return file.open("rb")
