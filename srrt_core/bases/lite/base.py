"""The `lite` base tracker: crops the search region, runs the network and reads its peaks."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from srrt_core.bases import Candidate, Query, Sighting
from srrt_core.bases.lite.passes import SIZES
from srrt_core.bases.lite.references import CELLS, sampling
from srrt_core.bases.lite.settings import REFERENCES, STRIDE
from srrt_core.bases.peaks import peaks
from srrt_core.geometry import Box, Image, SearchRegion, network_input
from srrt_core.runtime import Array, Program

_RENEWAL = 0.2
_STRANGE = 0.7
_FRAMING = 1.0
_SIZE_RATE = 0.6


class _Evidence(NamedTuple):
    features: Array
    """cells x channels, of the whole crop."""
    box: Box
    """From 0 to 1 across the crop."""

    def reference(self) -> Array:
        side = math.isqrt(len(self.features))
        # Not a matrix product: that would wake BLAS's threads, which then spin.
        return np.einsum("rc,cf->rf", sampling(np.array(self.box), side), self.features)


@dataclass(frozen=True)
class _Memory:
    first: Array
    latest: Array
    box: Box
    framing: Box
    score: float = 1.0


def _size_for(region: SearchRegion) -> int:
    return next(size for widest, size in SIZES.items() if region.radius <= widest)


class LiteBase:
    def __init__(self, programs: Mapping[str, Program], width: int) -> None:
        self._programs = {size: programs[f"search{size}"] for size in SIZES.values()}
        self._blank = np.zeros((REFERENCES * CELLS, 2 * width), np.float32)

    def _run(
        self, frame: Image, regions: Sequence[SearchRegion], references: Sequence[Array]
    ) -> list[tuple[Array, ...]]:
        """The pass's outputs for each region. Those of one size share a batch."""
        outputs: dict[int, tuple[Array, ...]] = {}
        for size in set(map(_size_for, regions)):
            batch = [index for index, region in enumerate(regions) if _size_for(region) == size]
            pixels = np.stack([network_input(frame, regions[i].box, size) for i in batch])
            results = self._programs[size](pixels, np.stack([references[i] for i in batch]))
            outputs.update(zip(batch, zip(*results, strict=True), strict=True))
        return [outputs[index] for index in range(len(regions))]

    def start(self, frame: Image, box: Box, region: SearchRegion) -> tuple[_Memory, Candidate]:
        # At the scale that references have in training, whatever the radius of the searches.
        region = replace(region, radius=min(SIZES.values()) / STRIDE / 3)
        [(*_, features)] = self._run(frame, [region], [self._blank])
        drawn = box.relative_to(region.box)
        first = _Evidence(features, drawn).reference()
        [(scores, corners, *_)] = self._run(frame, [region], [np.concatenate([first, first])])
        found = [peak.box for peak in peaks(scores, corners) if peak.box.overlap(drawn) > 0.5]
        framing = drawn.relative_to(found[0] if found else drawn)
        framing = Box(
            *(_FRAMING * np.array(framing) + (1 - _FRAMING) * np.array([0, 0, 1, 1])).tolist()
        )
        return _Memory(first, first, box, framing), Candidate(box, 1.0)

    def search(self, frame: Image, queries: Sequence[Query]) -> list[Sighting]:
        references = [
            np.concatenate(
                [
                    each.memory.first,
                    each.memory.latest
                    if each.thorough or each.memory.score < _STRANGE
                    else each.memory.first,
                ]
            )
            for each in queries
        ]
        outputs = self._run(frame, [query.region for query in queries], references)
        return [_sighting(query, *each) for query, each in zip(queries, outputs, strict=True)]

    def remember(
        self, memory: _Memory, frame: Image, candidate: Candidate, trusted: bool
    ) -> _Memory:
        if not trusted:
            return replace(memory, box=candidate.box, score=candidate.score)
        latest = memory.latest + _RENEWAL * (candidate.evidence.reference() - memory.latest)
        return replace(memory, latest=latest, box=candidate.box, score=candidate.score)


def _steadied(box: Box, before: Box, rate: float) -> Box:
    sides = (old * (new / old) ** rate for old, new in zip(before[2:], box[2:], strict=True))
    return Box.centred(*box.centre, *sides)


def _sighting(
    query: Query, scores: Array, corners: Array, radii: Array, features: Array
) -> Sighting:
    area, candidates = query.region.box, []
    memory = query.memory
    for peak in peaks(scores, corners):
        rate = 1 if query.thorough else _SIZE_RATE
        box = _steadied(memory.framing.placed_in(peak.box).placed_in(area), memory.box, rate)
        candidate = Candidate(
            box,
            peak.score,
            cut_off=peak.cut_off,
            next_radius=radii[peak.cell].item(),
            evidence=_Evidence(features, memory.framing.placed_in(peak.box)),
        )
        candidates.append(candidate)
    return Sighting(query.region, tuple(candidates))
