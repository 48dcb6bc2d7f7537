"""The `sam2` base tracker: crops the search region, runs the passes and reads their masks."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from srrt_core.bases import Candidate, Query, Sighting, in_batches
from srrt_core.bases.peaks import touches_edge
from srrt_core.bases.sam2 import clicks
from srrt_core.bases.sam2.look import Look
from srrt_core.bases.sam2.masks import OFF, bounds, cells_in, clipped, isolate, spills
from srrt_core.bases.sam2.memory import Entry, Memory
from srrt_core.bases.sam2.passes import SIZE
from srrt_core.geometry import Box, Image, Point, SearchRegion, network_input
from srrt_core.runtime import Array, Program
from srrt_core.track import Silhouette

# How far the first mask may reach past the drawn box. Raising it turns a part into its whole.
_OVERHANG = 1.15
# The overlap with the drawn box below which the box itself makes a better first mask.
_LEAST_FIT = 0.3
# How much of the gap between the first mask and the drawn box later boxes keep. Raising it suits
# loosely drawn boxes; it also preserves what the first mask got wrong.
_FRAMING = 0.5
# The likeness by look at which a mask is taken for the target although it grew suddenly, or the
# network denies its presence. Raising it loses more approaching targets, and fewer identities.
_UNMISTAKABLE = 0.85
_BENEFIT_OF_DOUBT = 0.45  # of the score: enough to go on, too little to end a loss or to teach
_SPILL_ALLOWANCE = 1.05  # of the expected box's sides, so that real growth gets through in time
# The network's logit of presence: where it is as often wrong as right, and on a plain target.
_EVEN_PRESENCE, _PLAIN_PRESENCE = 2.0, 7.0
_PRESENCE_SAY = 0.3  # its share of a likeness. Raising it refuses more covers, and more turns.
# A mask is remembered as all or nothing in the first view, as in the network's training, and
# under this score, where its logits would be too faint to teach anything.
_HARD_EDGES, _FAINT_MASK = 50, 0.6


class _Evidence(NamedTuple):
    features: Array
    logits: Array
    pointer: Array
    look: Look

    def hardened(self) -> _Evidence:
        return self._replace(logits=_HARD_EDGES * self.logits)


def _pixels(frame: Image, area: Box) -> Array:
    return network_input(frame, area, SIZE)[None]


def _fit(mask: Array, drawn: Box) -> float:
    found = bounds(mask)
    return found.overlap(drawn) if found else 0.0


def _confined(mask: Array, drawn: Box) -> Array:
    """The user's box says what the target is, whatever the network would add or leave out."""
    mask = clipped(mask, drawn.scaled(_OVERHANG))
    if _fit(mask, drawn) >= _LEAST_FIT:
        return mask
    return np.where(cells_in(drawn, len(mask)), -OFF, OFF).astype(np.float32)


def _framing(mask: Array, drawn: Box) -> Box:
    exact = drawn.relative_to(bounds(mask) or drawn)
    return Box(*(_FRAMING * np.array(exact) + (1 - _FRAMING) * np.array([0, 0, 1, 1])).tolist())


def _with_rim(box: Box) -> Box:
    """A mask's edge runs through the outermost pixels, and a box holds them whole."""
    return Box.centred(*box.centre, box.width + 1, box.height + 1)


def _score(quality: float, presence: float, by_look: float) -> float:
    """The predicted overlap, unless the network doubts that the target is there at all."""
    belief = 1 / (1 + math.exp(_EVEN_PRESENCE - presence))
    if by_look >= _UNMISTAKABLE:
        belief = max(belief, _BENEFIT_OF_DOUBT * quality)
    return min(quality, belief)


def _likeness(by_look: float, presence: float) -> float:
    by_presence = min(max(presence / _PLAIN_PRESENCE, 0.0), 1.0)
    return (1 - _PRESENCE_SAY) * by_look + _PRESENCE_SAY * by_presence


class Sam2Base:
    def __init__(self, programs: Mapping[str, Program]) -> None:
        self._prompt = programs["prompt"]
        self._search = programs["search"]
        self._check = programs.get("check", self._search)
        self._remember = programs["remember"]

    def start(self, frame: Image, box: Box, region: SearchRegion) -> tuple[Memory, Candidate]:
        pixels = _pixels(frame, region.box)
        drawn = box.relative_to(region.box)
        corners = np.array([[[drawn.x, drawn.y], [drawn.right, drawn.bottom]]], np.float32)
        logits, qualities, _, pointers, features = self._prompt(pixels, corners)
        masks = [isolate(mask, drawn) for mask in logits[0]]
        fits = [_fit(mask, drawn) for mask in masks]
        best = int(np.argmax(fits))
        mask = _confined(masks[best], drawn)
        look = Look.under(mask, features[0], pixels[0])
        first = self._entry(_Evidence(features, mask, pointers[0, best], look).hardened())
        silhouette = Silhouette.over(frame, region.box, mask)
        memory = Memory.of(first, _framing(mask, drawn), box)
        grasp = fits[best] * qualities[0, best].item()
        return memory, Candidate(box, grasp, silhouette=silhouette)

    def outline(self, frame: Image, point: Point) -> Box | None:
        return clicks.outline(Box.of_frame(frame), point, partial(self._clicked, frame))

    def _clicked(self, frame: Image, area: Box, point: Point) -> list[tuple[Array, float]]:
        corner = Box(*point, 0, 0).relative_to(area)[:2]
        corners = np.array([[corner, corner]], np.float32)
        logits, qualities, *_ = self._prompt(_pixels(frame, area), corners)
        return list(zip(logits[0], qualities[0].tolist(), strict=True))

    def search(self, frame: Image, queries: Sequence[Query]) -> list[Sighting]:
        programs = [self._check if query.routine else self._search for query in queries]
        return in_batches(queries, programs, partial(self._run, frame))

    def _run(self, frame: Image, program: Program, queries: Sequence[Query]) -> list[Sighting]:
        crops = np.concatenate([_pixels(frame, query.region.box) for query in queries])
        outputs = program(crops, np.concatenate([each.memory.tokens() for each in queries]))
        return [
            self._sight(frame, query, *(each[row : row + 1] for each in (crops, *outputs)))
            for row, query in enumerate(queries)
        ]

    def _sight(self, frame: Image, query: Query, pixels: Array, *outputs: Array) -> Sighting:
        memory: Memory = query.memory
        area = query.region.box
        expected = query.region.expected.relative_to(area)
        logits, qualities, presence, pointers, features = outputs
        candidates = []
        for whole, quality, pointer in zip(logits[0], qualities[0], pointers[0], strict=True):
            mask = isolate(whole, expected)
            look = Look.under(mask, features[0], pixels[0])
            by_look = look.likeness(memory.looks)
            if not query.thorough and by_look < _UNMISTAKABLE and spills(mask, expected):
                mask = clipped(mask, expected.scaled(_SPILL_ALLOWANCE))
                look = Look.under(mask, features[0], pixels[0])
                by_look = look.likeness(memory.looks)
            if found := bounds(mask):
                candidate = Candidate(
                    _with_rim(memory.framing.placed_in(found.placed_in(area))),
                    _score(quality.item(), presence.item(), by_look),
                    cut_off=touches_edge(found),
                    likeness=_likeness(by_look, presence.item()),
                    silhouette=Silhouette.over(frame, area, mask),
                    evidence=_Evidence(features, mask, pointer, look),
                )
                candidates.append(candidate)
        return Sighting(query.region, tuple(candidates))

    def remember(self, memory: Memory, frame: Image, candidate: Candidate, trusted: bool) -> Memory:
        if not trusted:
            return memory
        evidence: _Evidence = candidate.evidence
        if candidate.score < _FAINT_MASK:
            evidence = evidence.hardened()
        return memory.after(candidate.score, candidate.box, partial(self._entry, evidence))

    def _entry(self, evidence: _Evidence) -> Entry:
        [view] = self._remember(evidence.features, evidence.logits[None])
        return Entry(view, evidence.pointer, evidence.look)
