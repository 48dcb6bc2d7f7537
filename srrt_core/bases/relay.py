"""A base tracker made of two: plain correlation carries the easy frames between a network's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from srrt_core.bases import BaseTracker, Candidate, Query, Sighting
from srrt_core.bases.anchor import Anchor
from srrt_core.geometry import Box, Image, SearchRegion

_CARRIED = object()  # the evidence of a carried candidate
# A box that has grown since the network's last may hold scenery, which correlation would follow.
_SWELLING = 1.12  # the growth of a side beyond which a sighting is not carried
_SETTLED = 1.04  # and beyond which it is not sure
_SURE = 0.75  # the score that a sure sighting needs too


@dataclass(frozen=True)
class _Memory:
    inner: Any
    anchor: Anchor | None
    last: Candidate
    """The network's, of which the anchor is a picture."""


class Relay:
    def __init__(self, strong: BaseTracker, carry: int) -> None:
        self._strong, self._carry = strong, carry

    def start(self, frame: Image, box: Box, region: SearchRegion) -> tuple[_Memory, Candidate]:
        inner, first = self._strong.start(frame, box, region)
        return _Memory(inner, None, first), first

    def search(self, frame: Image, queries: Sequence[Query]) -> list[Sighting]:
        carried = [self._carried(frame, query) for query in queries]
        hard = [
            replace(query, memory=query.memory.inner)
            for query, sighting in zip(queries, carried, strict=True)
            if sighting is None
        ]
        answers = iter(self._strong.search(frame, hard) if hard else ())
        return [sighting or next(answers) for sighting in carried]

    def remember(
        self, memory: _Memory, frame: Image, candidate: Candidate, trusted: bool
    ) -> _Memory:
        if memory.anchor and candidate.evidence is _CARRIED:
            return replace(memory, anchor=memory.anchor.aged())
        inner = self._strong.remember(memory.inner, frame, candidate, trusted)
        growth = max(candidate.box.relative_to(memory.last.box)[2:])
        if not trusted or growth > _SWELLING:
            return _Memory(inner, None, candidate)
        is_sure = candidate.score >= _SURE and growth <= _SETTLED
        return _Memory(inner, Anchor.of(frame, candidate.box, is_sure), candidate)

    def _carried(self, frame: Image, query: Query) -> Sighting | None:
        """The network's last candidate, moved to where its picture is now."""
        memory: _Memory = query.memory
        if query.thorough or not memory.anchor or memory.anchor.age >= self._carry:
            return None
        if (box := memory.anchor.find(frame, query.region.expected)) is None:
            return None
        last = memory.last
        silhouette = last.silhouette and last.silhouette.moved(last.box, box)
        moved = Candidate(box, last.score, silhouette=silhouette, evidence=_CARRIED)
        return Sighting(query.region, (moved,))
