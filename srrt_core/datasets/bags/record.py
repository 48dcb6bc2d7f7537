"""A message as a storage file holds it."""

from __future__ import annotations

from dataclasses import dataclass

SECOND = 1_000_000_000
"""In nanoseconds, the unit of stamps."""


@dataclass(frozen=True)
class Topic:
    name: str
    type: str
    definition: str = ""
    """The text of its .msg files, if the bag has it."""


@dataclass(frozen=True)
class Record:
    topic: Topic
    received: int
    """The recorder's clock."""
    data: bytes


class DamageError(Exception):
    """The rest of a storage file cannot be read."""
