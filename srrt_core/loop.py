"""The regulation loop. It yields each search that it needs, so that targets can share a batch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from srrt_core.bases import BaseTracker, Candidate, Result, Searches, Sighting
from srrt_core.geometry import Box, Image, SearchRegion
from srrt_core.regulators import Regulator
from srrt_core.searches import CloseLooks, regulated_search, survey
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
        sighting = yield from survey(CloseLooks(target, regulator.narrowest), places)
    else:
        sighting, expected = yield from regulated_search(frame, target, regulator)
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
