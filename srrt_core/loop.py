"""The regulation loop. It yields each search that it needs, so that targets can share a batch."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from srrt_core import sweep
from srrt_core.bases import BaseTracker, Candidate, Query, Sighting
from srrt_core.geometry import Box, Image, SearchRegion
from srrt_core.regulators import Regulator
from srrt_core.target import Target
from srrt_core.track import State, Track

Result = TypeVar("Result")
Searches = Generator[Query, Sighting, Result]


def follow(
    target: Target,
    frame: Image,
    time: float | None,
    base: BaseTracker,
    fixed: Regulator | None,
    redetect: bool,
) -> Searches[tuple[Target, Track]]:
    """One target through one frame. `fixed` overrules the target's own regulator."""
    target = target.entering(frame)
    regulator = fixed or target.regulator
    expected = target.motion.expect(time)
    if tile := redetect and sweep.tile(target.frame_box, expected, target.judge.lost_frames):
        sighting = yield from _survey(target, regulator, tile)
    else:
        sighting, expected = yield from _regulated_search(frame, target, regulator, expected)
    accepted = target.judge.accept(sighting.candidates, expected)
    track = _report(target, sighting, accepted)
    if not fixed:
        target = replace(target, regulator=regulator.after(frame, accepted, track.radius))
    return target.after(accepted, frame, time, base), track


def _regulated_search(
    frame: Image, target: Target, regulator: Regulator, expected: Box
) -> Searches[tuple[Sighting, Box]]:
    """Also gives the expected box, which the base tracker may have bettered."""
    region = SearchRegion(expected, regulator.choose(frame, expected))
    sighting = yield Query(target.memory, region, thorough=target.unsettled)
    expected = sighting.region.expected
    best = partial(target.judge.accept, expected=expected)
    if not sighting.carried:
        regulator = regulator.glanced(frame, expected)
    if lead := regulator.lead(first := best(sighting.candidates)):
        close = yield Query(target.memory, SearchRegion(lead, regulator.narrowest), thorough=True)
        both = sighting.candidates + close.candidates
        sighting = Sighting(sighting.region if best(both) is first else close.region, both)
    while radius := regulator.widen(
        sighting.region.radius, target.judge.doubts(best(sighting.candidates))
    ):
        wider = yield from _survey(target, regulator, SearchRegion(expected, radius))
        sighting = Sighting(wider.region, sighting.candidates + wider.candidates)
    return sighting, expected


def _survey(target: Target, regulator: Regulator, region: SearchRegion) -> Searches[Sighting]:
    """A wide search sees coarsely, so what it finds counts only as seen again from close."""
    wide = yield Query(target.memory, region, thorough=True)
    suspect = target.judge.suspect(wide.candidates, region.expected)
    if suspect is None:
        return Sighting(wide.region, ())
    around = Box.centred(*suspect.box.centre, *map(max, suspect.box[2:], region.expected[2:]))
    close = yield Query(target.memory, SearchRegion(around, regulator.narrowest), thorough=True)
    return Sighting(wide.region, close.candidates)


def _report(target: Target, sighting: Sighting, accepted: Candidate | None) -> Track:
    region = sighting.region
    if accepted is None:
        score = target.judge.lost_score(sighting.candidates)
        return Track(State.LOST, None, score, region.radius, region.box)
    box = accepted.box.intersection(target.frame_box)
    return Track(
        State.TRACKING, box, accepted.score, region.radius, region.box, accepted.silhouette
    )


def run_together(
    loops: Sequence[Searches[Result]], base: BaseTracker, frame: Image
) -> list[Result]:
    """Serves the loops' searches, one batch a round, until each has its result."""
    whole = Box.of_frame(frame)
    results: dict[int, Result] = {}
    waiting = {index: next(loop) for index, loop in enumerate(loops)}
    while waiting:
        answers = zip(waiting, base.search(frame, list(waiting.values())), strict=True)
        waiting = {}
        for index, sighting in answers:
            # A candidate may lie in the padding beyond the frame.
            visible = (each for each in sighting.candidates if each.box.intersection(whole).area)
            try:
                waiting[index] = loops[index].send(replace(sighting, candidates=tuple(visible)))
            except StopIteration as end:
                results[index] = end.value
    return [results[index] for index in range(len(loops))]
