"""The searches of one frame: the first, and those that doubt calls for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from srrt_core.bases import Candidate, Query, Searches, Sighting
from srrt_core.geometry import Box, Image, SearchRegion
from srrt_core.motion import roomy, squarer
from srrt_core.regulators import Regulator
from srrt_core.target import Target

# In score: what an object that kept its place in a jerking picture needs over one that kept it in
# the scene. Raising it trusts the camera's measured motion more.
_PLAINLY_BETTER = 0.05
_FITTING = 0.5  # the overlap with the expected box from which a second look would show nothing new
_SAME_AIM = 0.6  # the overlap from which one close look serves for two. Raising it costs time.
_FRESH_LOSS = 3  # lost frames. After them, what is half seen there is seldom the target.


@dataclass
class CloseLooks:
    """Those of one frame. They cost the most, and several hints often point at one object."""

    target: Target
    radius: float
    taken: list[Sighting] = field(default_factory=list)

    def at(self, box: Box) -> Searches[Sighting]:
        for sighting in self.taken:
            if sighting.region.expected.overlap(box) >= _SAME_AIM:
                return sighting
        sighting = yield Query(self.target.memory, SearchRegion(box, self.radius), thorough=True)
        self.taken.append(sighting)
        return sighting


def regulated_search(
    frame: Image, target: Target, regulator: Regulator
) -> Searches[tuple[Sighting, Box]]:
    """Also gives the expected box, which the search may have bettered."""
    sighting = yield from _first_search(target, regulator.choose(frame, target.expected))
    expected = sighting.region.expected
    best = partial(target.judge.accept, expected=expected)
    found = best(sighting.candidates)
    looks = CloseLooks(target, regulator.narrowest, [] if found else [sighting])
    if found is None and regulator.widest and target.judge.lost_frames < _FRESH_LOSS:
        sighting = yield from _second_look(looks, sighting)
        found = best(sighting.candidates)
    is_erratic = regulator.outreached(target.motion.spread)
    if is_erratic or target.judge.doubts(found):
        regulator = regulator.glanced(frame, expected)
    # A lead may be a look-alike, so it never competes with what was found at the forecast.
    if found is None and (lead := regulator.lead()) and not target.judge.rules_out(lead, expected):
        close = yield from looks.at(lead)
        both = sighting.candidates + close.candidates
        found = best(both)
        sighting = Sighting(close.region if found else sighting.region, both)
    is_doubtful = is_erratic or target.judge.doubts(found)
    asked = 0.0
    # A base tracker may search less widely than it is asked to.
    while radius := regulator.widen(max(asked, sighting.region.radius), is_doubtful):
        asked = radius
        wider = yield from survey(looks, [SearchRegion(expected, radius)], found)
        sighting = replace(wider, candidates=sighting.candidates + wider.candidates)
        found = best(sighting.candidates)
        is_doubtful = target.judge.doubts(found)
    return sighting, expected


def _first_search(target: Target, radius: float) -> Searches[Sighting]:
    """At the better forecast, and at the other too if that leaves the matter open."""
    judge, other = target.judge, target.runner_up
    first = yield Query(target.memory, SearchRegion(target.expected, radius), target.unsettled)
    if other is None:
        return first
    found = judge.accept(first.candidates, first.region.expected)
    if found and not target.motion.may_be_jerked:
        return first
    second = yield Query(target.memory, SearchRegion(other, radius), thorough=True)
    rival = judge.accept(second.candidates, second.region.expected)
    is_outdone = rival and (found is None or found.score < rival.score + _PLAINLY_BETTER)
    return second if is_outdone else first


def _second_look(looks: CloseLooks, sighting: Sighting) -> Searches[Sighting]:
    """At what was half seen aside, or in another shape. A region that fits it shows it better."""
    judge, expected = looks.target.judge, sighting.region.expected
    misfits = (each for each in sighting.candidates if each.box.overlap(expected) < _FITTING)
    if (suspect := judge.suspect(misfits, expected, None)) is None:
        return sighting
    close = yield from looks.at(roomy(suspect.box))
    firm = tuple(each for each in close.candidates if not judge.finds_weak(each))
    return replace(sighting, candidates=sighting.candidates + firm)


def survey(
    looks: CloseLooks, regions: Sequence[SearchRegion], found: Candidate | None = None
) -> Searches[Sighting]:
    """These searches see roughly, so what they find counts only as seen again from close."""
    target = looks.target
    where: dict[int, tuple[SearchRegion, Box]] = {}
    glimpses: tuple[Candidate, ...] = ()
    for region in regions:
        is_wide = region.radius > looks.radius
        searched = SearchRegion(squarer(region.expected), region.radius) if is_wide else region
        rough = yield Query(target.memory, searched, thorough=True, rough=True)
        where |= {id(each): (rough.region, region.expected) for each in rough.candidates}
        glimpses += rough.candidates
    suspect = target.judge.suspect(glimpses, target.expected, found)
    if suspect is None:
        return Sighting(rough.region, (), glimpses=glimpses)
    searched, sought = where[id(suspect)]
    close = yield from looks.at(suspect.box.at_least(sought))
    return Sighting(searched, close.candidates, glimpses=glimpses)
