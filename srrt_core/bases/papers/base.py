"""The shell around the papers' networks: crops, the window penalty and SKRT's template update."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from srrt_core.bases import Candidate, Query, Sighting, in_batches
from srrt_core.bases.papers.settings import TEMPLATE_RADIUS, PaperSettings
from srrt_core.geometry import Box, Image, SearchRegion, network_input
from srrt_core.regulators import wide_enough
from srrt_core.runtime import Array, Program

_LEAST_SIDE = 10.0  # pixels, as in the authors' trackers
# What a new template needs. Raising it keeps the templates purer, and staler.
_UPDATE_CONFIDENCE = 0.5


@dataclass(frozen=True)
class _Memory:
    box: Box
    templates: Mapping[str, tuple[Array, ...]]
    """As each network encoded them: the latest first, and the initial one last."""
    history: tuple[Array, ...]
    """The features of the last search regions, the latest first."""
    age: int = 0
    """Of the latest template, in frames."""


class PaperBase:
    def __init__(
        self, programs: Mapping[str, Program], settings: PaperSettings, sees_every_frame: bool
    ) -> None:
        self._programs, self._settings = programs, settings
        self._sees_every_frame = sees_every_frame

    def _crop(self, frame: Image, region: SearchRegion, served: int) -> Array:
        return network_input(frame, self._settings.area(region), self._settings.size(served))

    def _refer(self, member: str, frame: Image, box: Box) -> list[Array]:
        pixels = self._crop(frame, SearchRegion(box, TEMPLATE_RADIUS), TEMPLATE_RADIUS)
        return [each[0] for each in self._programs[f"refer_{member}"](pixels[None])]

    def start(self, frame: Image, box: Box, region: SearchRegion) -> tuple[_Memory, Candidate]:
        frames, templates = self._settings.frames, {}
        for member in self._settings.members:
            template, *kept = self._refer(member, frame, box)
            templates[member] = (template,) * frames
        return _Memory(box, templates, tuple(kept) * (frames - 1)), Candidate(box, 1.0)

    def search(self, frame: Image, queries: Sequence[Query]) -> list[Sighting]:
        served = [int(wide_enough(self._settings.radii, each.region.radius)) for each in queries]
        return in_batches(queries, served, partial(self._search, frame))

    def _search(self, frame: Image, radius: int, queries: Sequence[Query]) -> list[Sighting]:
        member = self._settings.member(radius)
        regions = [self._region(query, radius) for query in queries]
        rows = (
            (self._crop(frame, region, radius), *memory.templates[member], *memory.history)
            for region, memory in zip(regions, (query.memory for query in queries), strict=True)
        )
        outputs = self._programs[f"search{radius}"](*map(np.stack, zip(*rows, strict=True)))
        return [self._sighting(frame, *row) for row in zip(regions, *outputs, strict=True)]

    def _region(self, query: Query, served: int) -> SearchRegion:
        """Equation 1 centres it on the last box, whatever motion the loop foresees."""
        on_last = self._sees_every_frame and not query.thorough
        expected = query.memory.box if on_last else query.region.expected
        return SearchRegion(expected, max(query.region.radius, float(served)))

    def _sighting(
        self, frame: Image, region: SearchRegion, scores: Array, corners: Array, *kept: Array
    ) -> Sighting:
        penalty, per_cell = self._settings.window_penalty, self._settings.boxes_per_cell
        taper = np.hanning(math.isqrt(len(scores) // per_cell))
        window = np.tile(np.outer(taper, taper).ravel(), per_cell)
        best = np.argmax((1 - penalty) * scores + penalty * window)
        x, y, right, bottom = corners[best].tolist()
        box = Box(x, y, right - x, bottom - y).placed_in(self._settings.area(region))
        evidence = tuple(each.copy() for each in kept)  # a view would hold on to the whole batch
        candidate = Candidate(_within(frame, box), scores[best].item(), evidence=evidence)
        return Sighting(region, (candidate,))

    def remember(
        self, memory: _Memory, frame: Image, candidate: Candidate, trusted: bool
    ) -> _Memory:
        frames, interval = self._settings.frames, self._settings.update_interval
        history = (*candidate.evidence, *memory.history)[: frames - 1]
        memory = _Memory(candidate.box, memory.templates, history, memory.age + 1)
        if not (0 < interval <= memory.age and trusted and candidate.score > _UPDATE_CONFIDENCE):
            return memory
        templates = {
            member: (self._refer(member, frame, candidate.box)[0], *old[:-2], old[-1])[:frames]
            for member, old in memory.templates.items()
        }
        return replace(memory, templates=templates, age=0)


def _within(frame: Image, box: Box) -> Box:
    """With its centre in the frame, and no larger than that."""
    limits = frame.shape[1::-1]
    centre = np.clip(box.centre, 0, limits)
    return Box.centred(*centre.tolist(), *np.clip(box[2:], _LEAST_SIDE, limits).tolist())
