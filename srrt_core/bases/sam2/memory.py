"""What the `sam2` base tracker keeps of one target, in fixed slots."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from srrt_core.bases.sam2.look import Look
from srrt_core.bases.sam2.passes import POINTERS, VIEWS
from srrt_core.geometry import Box
from srrt_core.runtime import Array

# The score that an archived entry needs. Raising it keeps the archive purer, and staler.
_ARCHIVE_SCORE = 0.7
# Entries between archived ones. Raising it reaches further back, and follows change more slowly.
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
    since_archived: int = 0

    @classmethod
    def of(cls, first: Entry, framing: Box) -> Memory:
        return cls(first, first, (first,) * (POINTERS - 2), framing)

    def with_entry(self, entry: Entry, score: float) -> Memory:
        if score < _ARCHIVE_SCORE or self.since_archived + 1 < _ARCHIVE_SPACING:
            return replace(self, newest=entry, since_archived=self.since_archived + 1)
        return replace(self, newest=entry, archive=(entry, *self.archive[:-1]), since_archived=0)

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
