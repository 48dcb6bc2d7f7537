"""What the `sam2` base tracker keeps of one target, in fixed slots."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from srrt_core.bases.sam2.look import Look
from srrt_core.bases.sam2.passes import POINTERS, VIEWS
from srrt_core.geometry import Box, has_turned
from srrt_core.runtime import Array

# The score above which the memory needs no refreshing. Raising it costs time, and lets it drift.
_AMPLE_SCORE = 0.8
# Of the box's area from one sighting to the next. Raising it admits masks that spilled over.
_MOST_GROWTH = 1.2
# The score that an archived entry needs. Raising it keeps the archive purer, and staler.
_ARCHIVE_SCORE = 0.7
# Sightings from one archived entry to the next. Raising it reaches further back.
_ARCHIVE_SPACING = 3


@dataclass(frozen=True)
class Entry:
    view: Array
    pointer: Array
    look: Look


@dataclass(frozen=True)
class Memory:
    """The newest entry follows quick changes; the first and the archive undo its mistakes."""

    first: Entry
    newest: Entry
    archive: tuple[Entry, ...]
    """The latest first."""
    framing: Box
    """The box to report, relative to a mask's bounds."""
    box: Box
    """At the last sighting."""
    since_archived: int = 0

    @classmethod
    def of(cls, first: Entry, framing: Box, box: Box) -> Memory:
        return cls(first, first, (first,) * (POINTERS - 2), framing, box)

    def after(self, score: float, box: Box, encode: Callable[[], Entry]) -> Memory:
        """The memory after a trusted sighting, which is encoded only if it is kept."""
        seen = replace(self, box=box, since_archived=self.since_archived + 1)
        if box.area > _MOST_GROWTH * self.box.area and not has_turned(self.box, box):
            return seen
        if score >= _ARCHIVE_SCORE and seen.since_archived >= _ARCHIVE_SPACING:
            entry = encode()
            archive = (entry, *self.archive[:-1])
            return replace(seen, newest=entry, archive=archive, since_archived=0)
        return seen if score > _AMPLE_SCORE else replace(seen, newest=encode())

    @property
    def _entries(self) -> tuple[Entry, ...]:
        return self.first, self.newest, *self.archive

    @property
    def looks(self) -> list[Look]:
        return [entry.look for entry in self._entries[:VIEWS]]

    def tokens(self) -> Array:
        """1 x tokens x 64, as the search pass takes them."""
        views = [entry.view for entry in self._entries[:VIEWS]]
        pointers = [entry.pointer.reshape(1, -1, views[0].shape[-1]) for entry in self._entries]
        return np.concatenate(views + pointers, axis=1)
