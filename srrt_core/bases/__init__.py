"""Base trackers find a remembered target inside a search region."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar, runtime_checkable

from srrt_core.geometry import Box, Image, Point, SearchRegion
from srrt_core.runtime import Array
from srrt_core.track import Silhouette


@dataclass(frozen=True)
class Query:
    memory: Any
    """One target's memory, as `start` or `remember` gave it."""
    region: SearchRegion
    thorough: bool = False
    """The target is in doubt, so no shortcut may answer."""
    rough: bool = False
    """What it finds will be looked at again from close, so a cheap answer will do."""
    routine: bool = False
    """It only confirms what is plain, so a smaller network may answer."""


@dataclass(frozen=True)
class Candidate:
    box: Box
    score: float
    """From 0 to 1."""
    cut_off: bool = False
    """It touches the region's edge, so the target may go on beyond."""
    likeness: float | None = None
    """From 0 to 1: how much it looks like the remembered target, wherever it is."""
    silhouette: Silhouette | None = None
    evidence: Any = None
    """What the base tracker would put into memory."""
    next_radius: float | None = None
    """The radius that it foresees the next frame to need."""
    colours: Array | None = field(default=None, compare=False)
    """`palette.colours_in` its box, for the judge to check if its likeness may overlook them."""


@dataclass(frozen=True)
class Sighting:
    region: SearchRegion
    """What was really searched."""
    candidates: tuple[Candidate, ...]
    glimpses: tuple[Candidate, ...] = ()
    """What rough searches saw besides."""


Result = TypeVar("Result")
Searches = Generator[Query, Sighting, Result]
"""Yields each search that it needs, and is sent what that saw."""


Kind = TypeVar("Kind")


def in_batches(
    queries: Sequence[Query],
    kinds: Sequence[Kind],
    run: Callable[[Kind, Sequence[Query]], list[Sighting]],
) -> list[Sighting]:
    """Each query's sighting, from one run for all that are of its kind."""
    batches: dict[Kind, list[Query]] = {}
    for kind, query in zip(kinds, queries, strict=True):
        batches.setdefault(kind, []).append(query)
    answers = {kind: iter(run(kind, batch)) for kind, batch in batches.items()}
    return [next(answers[kind]) for kind in kinds]


class BaseTracker(Protocol):
    """Holds networks and no target, so that targets share it. Memories are never changed."""

    def start(self, frame: Image, box: Box, region: SearchRegion) -> tuple[Any, Candidate]:
        """The memory of the target in `box`, and how it appears there.

        The candidate's score says how well it made the target out; 1 if it cannot tell.
        """
        ...

    def search(self, frame: Image, queries: Sequence[Query]) -> list[Sighting]: ...

    def remember(self, memory: Any, frame: Image, candidate: Candidate, trusted: bool) -> Any:
        """The memory after an accepted candidate. Only a trusted one may teach a new look."""
        ...


@runtime_checkable
class Segmenter(Protocol):
    """A base tracker that gives masks, and so can tell what a click means."""

    def outline(self, frame: Image, point: Point) -> Box | None:
        """The box of the object at `point`, or None if it sees none there."""
        ...
