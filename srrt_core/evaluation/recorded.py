"""Summarises the tracks that a bag recorded, and lines them up with the truth by stamp."""

from __future__ import annotations

from dataclasses import dataclass

from srrt_core.datasets.sequence import Sequence
from srrt_core.track import Track


@dataclass(frozen=True)
class RecordedRun:
    """What the live tracker reported for a sequence's target."""

    indices: tuple[int, ...]
    """The sequence's frames that got a result, rising. The others were skipped."""
    tracks: tuple[Track, ...]
    """One for each of `indices`."""
    summary: dict[str, object]
    """Rate, skipped frames, latency, lost spells and radius use; needs no truth; fit for JSON."""

    def describe(self) -> str:
        """The summary as lines for a terminal."""
        return "\n".join(f"{name}: {value}" for name, value in self.summary.items())


def recorded_run(sequence: Sequence) -> RecordedRun | None:
    """None unless the sequence is a bag's and the bag holds tracks of its target."""
    return None
