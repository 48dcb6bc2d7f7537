"""The regulation loop. It yields each search that it needs, so that targets can share a batch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from srrt_core.bases import BaseTracker, Candidate, Query, Result, Searches, Sighting
from srrt_core.geometry import Box, Image, SearchRegion
from srrt_core.motion import squarer
from srrt_core.regulators import Regulator
from srrt_core.target import Target
from srrt_core.track import State, Track


def follow(
    target: Target, frame: Image, base: BaseTracker, fixed: Regulator | None, redetect: bool
) -> Searches[tuple[Target, Track]]:
    """One target through the frame that it has entered. `fixed` overrules its own regulator."""
    regulator = fixed or target.regulator
    expected = target.expected
    if target.is_given_up:
        return target, _report(target, Sighting(SearchRegion(expected, 0.0), ()), None)
    if places := redetect and target.sweep.places(frame, expected, regulator.narrowest):
        sighting = yield from _survey(target, regulator, places)
    else:
        sighting, expected = yield from _regulated_search(frame, target, regulator, expected)
    accepted = target.judge.accept(sighting.candidates, expected)
    if accepted and target.cannot_be(accepted.box, frame):
        target, accepted = replace(target, judge=target.judge.knowing(accepted.box)), None
    if accepted and target.judge.finds_weak(accepted):
        wide, truer = yield from target.hindsight.review(accepted.box, regulator)
        sighting = replace(sighting, region=wide or sighting.region)
        if truer:
            target, accepted = target.taken_back(truer.box), truer
    if not fixed:
        regulator = regulator.after(frame, accepted, sighting.region.radius)
        target = replace(target, regulator=regulator)
    reported = accepted if accepted and target.judge.vouches_for(accepted) else None
    target = target.after(accepted, sighting.candidates + sighting.glimpses, frame, base)
    return target, _report(target, sighting, reported)


def _regulated_search(
    frame: Image, target: Target, regulator: Regulator, expected: Box
) -> Searches[tuple[Sighting, Box]]:
    """Also gives the expected box, which the base tracker may have bettered."""
    region = SearchRegion(expected, regulator.choose(frame, expected))
    sighting = yield Query(target.memory, region, thorough=target.unsettled)
    expected = sighting.region.expected
    best = partial(target.judge.accept, expected=expected)
    found = best(sighting.candidates)
    if found is None and not target.judge.lost_frames and (other := target.runner_up):
        second = yield Query(target.memory, replace(region, expected=other), thorough=True)
        if target.judge.accept(second.candidates, other):
            return second, other
    is_erratic = regulator.outreached(target.motion.spread)
    if is_erratic or target.judge.doubts(found):
        regulator = regulator.glanced(frame, expected)
    # A lead may be a look-alike, so it never competes with what was found at the forecast.
    if found is None and (lead := regulator.lead()):
        close = yield Query(target.memory, SearchRegion(lead, regulator.narrowest), thorough=True)
        both = sighting.candidates + close.candidates
        found = best(both)
        sighting = Sighting(close.region if found else sighting.region, both)
    is_doubtful = is_erratic or target.judge.doubts(found)
    asked = 0.0
    # A base tracker may search less widely than it is asked to.
    while radius := regulator.widen(max(asked, sighting.region.radius), is_doubtful):
        asked = radius
        wider = yield from _survey(target, regulator, [SearchRegion(expected, radius)], found)
        sighting = replace(wider, candidates=sighting.candidates + wider.candidates)
        found = best(sighting.candidates)
        is_doubtful = target.judge.doubts(found)
    return sighting, expected


def _survey(
    target: Target,
    regulator: Regulator,
    regions: Sequence[SearchRegion],
    found: Candidate | None = None,
) -> Searches[Sighting]:
    """These searches see roughly, so what they find counts only as seen again from close."""
    where: dict[int, tuple[SearchRegion, Box]] = {}
    glimpses: tuple[Candidate, ...] = ()
    for region in regions:
        is_wide = region.radius > regulator.narrowest
        searched = SearchRegion(squarer(region.expected), region.radius) if is_wide else region
        rough = yield Query(target.memory, searched, thorough=True, rough=True)
        where |= {id(each): (rough.region, region.expected) for each in rough.candidates}
        glimpses += rough.candidates
    suspect = target.judge.suspect(glimpses, target.expected, found)
    if suspect is None:
        return Sighting(rough.region, (), glimpses=glimpses)
    searched, sought = where[id(suspect)]
    around = suspect.box.at_least(sought)
    close = yield Query(target.memory, SearchRegion(around, regulator.narrowest), thorough=True)
    return Sighting(searched, close.candidates, glimpses=glimpses)


def _report(target: Target, sighting: Sighting, accepted: Candidate | None) -> Track:
    searched = sighting.region.radius, sighting.region.box
    if accepted is None:
        score = target.judge.lost_score(sighting.candidates)
        return Track(State.LOST, None, score, *searched, times_refound=target.times_refound)
    box = accepted.box.intersection(target.overview.frame)
    score = target.judge.chance(accepted)
    return Track(State.TRACKING, box, score, *searched, accepted.silhouette, target.times_refound)


def run_together(
    loops: Sequence[Searches[Result]], base: BaseTracker, frame: Image
) -> list[Result]:
    """Serves the loops' searches, one batch a round, until each has its result."""
    results: dict[int, Result] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(loops)))
    while answers:
        waiting = {}
        for index, answer in answers.items():
            try:
                waiting[index] = loops[index].send(answer)
            except StopIteration as end:
                results[index] = end.value
        sightings = base.search(frame, list(waiting.values())) if waiting else []
        answers = {i: _within(frame, each) for i, each in zip(waiting, sightings, strict=True)}
    return [results[index] for index in range(len(loops))]


def _within(frame: Image, sighting: Sighting) -> Sighting:
    """A candidate may lie in the padding beyond the frame."""
    whole = Box.of_frame(frame)
    visible = (each for each in sighting.candidates if each.box.intersection(whole).area)
    return replace(sighting, candidates=tuple(visible))
