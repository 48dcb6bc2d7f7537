"""Prepared networks on disk, each used only if it is whole."""

from __future__ import annotations

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock, Timeout

logger = logging.getLogger(__name__)

# A checksum, written last. A build that a kill or a power loss cut short does not match it.
_SEAL = "sha256"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "srrt"


def digest(files: Iterable[Path], *facts: object) -> str:
    """The SHA-256 of these files' contents and these facts."""
    hashed = hashlib.sha256("".join(f"{fact}\n" for fact in facts).encode())
    for file in files:
        with file.open("rb") as stream:
            while block := stream.read(1 << 20):
                hashed.update(block)
    return hashed.hexdigest()


def _contents(folder: Path) -> str:
    files = sorted(file for file in folder.iterdir() if file.name != _SEAL)
    return digest(files, *(file.name for file in files))


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _SEAL).read_bytes() == _contents(folder).encode()
    except FileNotFoundError:
        return False


def build_once(folder: Path, build: Callable[[Path], None]) -> None:
    """Have `build` fill `folder`, unless it is whole. A process that comes second waits."""
    if _is_whole(folder):
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        logger.info("Waiting for another process to prepare %s.", folder.name)
        held = lock.acquire()
    with held:
        if _is_whole(folder):
            return
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        build(folder)
        (folder / _SEAL).write_text(_contents(folder))
