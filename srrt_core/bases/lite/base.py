"""The `lite` base tracker: crops the search region, runs the network and reads its peaks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from srrt_core.bases import Candidate, Query, Sighting, in_batches
from srrt_core.bases.lite.passes import SIZES
from srrt_core.bases.lite.references import CELLS, reference
from srrt_core.bases.lite.settings import REFERENCES, STRIDE, TARGET_CELLS
from srrt_core.bases.peaks import peaks, touches_edge
from srrt_core.geometry import SAME_OBJECT, Box, Image, SearchRegion, network_input
from srrt_core.palette import colours_in
from srrt_core.runtime import Array, Program

# How far each trusted sighting moves the second reference. Raising it follows quicker changes of
# look, and lets the box drift.
_RENEWAL = 0.1
_MOST_RENEWAL = 0.5  # for a sighting that it would itself have scored far lower
# The overlap with the drawn box below which the network's own box says nothing about its bias.
_LEAST_FIT = 0.5
# How much of that bias later boxes are corrected for. Raising it also keeps one frame's error.
_FRAMING = 0.5


class _Evidence(NamedTuple):
    features: Array
    """cells x channels, of the whole crop."""
    area: Box
    """Of the frame, which the crop shows."""
    box: Box
    score: float
    """What the network itself made of it. An expert may teach it another box and score."""


@dataclass(frozen=True)
class _Memory:
    first: Array
    lately: Array
    framing: Box
    """The box to report, relative to the network's."""


def _size_for(region: SearchRegion) -> int:
    return next(size for widest, size in SIZES.items() if region.radius <= widest)


class LiteBase:
    def __init__(self, programs: Mapping[str, Program], width: int) -> None:
        self._programs = {size: programs[f"search{size}"] for size in SIZES.values()}
        self._blank = np.zeros((REFERENCES * CELLS, 2 * width), np.float32)

    def _run(
        self, frame: Image, size: int, regions: Sequence[SearchRegion], references: Sequence[Array]
    ) -> Iterator[tuple[Array, ...]]:
        """The pass's outputs for each region."""
        pixels = np.array([network_input(frame, region.box, size) for region in regions])
        return zip(*self._programs[size](pixels, np.array(references)), strict=True)

    def start(self, frame: Image, box: Box, region: SearchRegion) -> tuple[_Memory, Candidate]:
        # At the scale that references have in training, whatever the radius of the searches.
        size = min(SIZES.values())
        region = replace(region, radius=size / STRIDE / TARGET_CELLS)
        run = partial(self._run, frame, size, [region])
        drawn = box.relative_to(region.box)
        [(*_, features)] = run([self._blank])
        first = reference(features, drawn)
        [(scores, corners, *_)] = run([np.concatenate([first, first])])
        found = (peak.box for peak in peaks(scores, corners))
        own = next((each for each in found if each.overlap(drawn) > _LEAST_FIT), drawn)
        framing = drawn.relative_to(drawn.towards(own, _FRAMING))
        return _Memory(first, first, framing), Candidate(box, 1.0)

    def search(self, frame: Image, queries: Sequence[Query]) -> list[Sighting]:
        sizes = [_size_for(query.region) for query in queries]
        return in_batches(queries, sizes, partial(self._search, frame))

    def _search(self, frame: Image, size: int, queries: Sequence[Query]) -> list[Sighting]:
        references = [np.concatenate([each.memory.first, each.memory.lately]) for each in queries]
        outputs = self._run(frame, size, [query.region for query in queries], references)
        return [
            _sighting(frame, query, *each) for query, each in zip(queries, outputs, strict=True)
        ]

    def remember(
        self, memory: _Memory, frame: Image, candidate: Candidate, trusted: bool
    ) -> _Memory:
        features, area, own_box, own_score = candidate.evidence
        box = candidate.box.relative_to(area)
        if not trusted or (own_box != candidate.box and touches_edge(box)):
            return memory
        known = own_score if own_box.overlap(candidate.box) >= SAME_OBJECT else 0.0
        share = min(_RENEWAL + max(candidate.score - known, 0.0), _MOST_RENEWAL)
        change = reference(features, box) - memory.lately
        return replace(memory, lately=memory.lately + share * change)


def _sighting(frame: Image, query: Query, *outputs: Array) -> Sighting:
    scores, corners, radii, likenesses, features = outputs
    candidates = []
    for peak in peaks(scores, corners):
        placed = query.memory.framing.placed_in(peak.box).placed_in(query.region.box)
        candidate = Candidate(
            placed,
            peak.score,
            cut_off=peak.cut_off,
            likeness=(peak.score + likenesses[peak.cell].item()) / 2,  # each is low for a stranger
            next_radius=radii[peak.cell].item(),
            evidence=_Evidence(features, query.region.box, placed, peak.score),
            colours=None if query.rough else colours_in(frame, placed),
        )
        candidates.append(candidate)
    return Sighting(query.region, tuple(candidates))
