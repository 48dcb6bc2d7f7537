"""The regulation loop."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from pathlib import Path

from srrt_core import sweep
from srrt_core.bases import Candidate, Query, Sighting
from srrt_core.geometry import Box, Image, SearchRegion
from srrt_core.inputs import checked_box, checked_frame, checked_time
from srrt_core.judge import Judge
from srrt_core.models import Model, Plan
from srrt_core.motion import Motion, roomy
from srrt_core.regulators import Regulator
from srrt_core.regulators.fixed import FixedRadius
from srrt_core.settings import TrackerSettings
from srrt_core.target import Target
from srrt_core.track import State, Track


class Tracker:
    """Follows one target. It is loaded and warm once constructed.

    The keywords are those of `TrackerSettings`. `model` may also be a loaded `Model`, and
    `regulator` replaces the model's own. Raises `SetupError` if a device or weights are missing.
    """

    def __init__(
        self,
        model: str | Model = TrackerSettings.model,
        weights: str | Path | None = None,
        device: str = TrackerSettings.device,
        threads: int | None = None,
        radius: float | None = None,
        redetect: bool = TrackerSettings.redetect,
        *,
        runtime: str = TrackerSettings.runtime,
        carry: int = TrackerSettings.carry,
        regulator: Regulator | None = None,
    ) -> None:
        name = "" if isinstance(model, Model) else model
        settings = TrackerSettings(name, weights, device, runtime, threads, radius, redetect, carry)
        self._model = model if isinstance(model, Model) else Plan.of(settings).load()
        fixed = radius and FixedRadius(float(radius))
        self._regulator = regulator or fixed or self._model.regulator
        self._redetect = redetect
        self._target: Target | None = None

    @property
    def device(self) -> str:
        """Where and how the network runs, such as "cpu int8"."""
        return self._model.device

    def spawn(self) -> Tracker:
        """A tracker for another target, with these settings and on these loaded networks."""
        twin = copy.copy(self)
        twin._target = None
        return twin

    def init(self, frame: Image, box: Iterable[float]) -> Track:
        """Start on what `box`, as x, y, width and height, holds. Any earlier target is dropped.

        A bad frame or box raises `ValueError`, and the earlier target goes on.
        """
        drawn = checked_box(box, checked_frame(frame))
        region = SearchRegion(roomy(drawn), self._regulator.choose(frame, drawn))
        memory, first = self._model.base.start(frame, drawn, region)
        judge = Judge(self._model.thresholds)
        self._target = Target(memory, Motion(drawn), judge, Box.of_frame(frame), region.radius)
        return Track(State.TRACKING, drawn, 1.0, region.radius, region.box, first.silhouette)

    def update(self, frame: Image, time: float | None = None) -> Track:
        """Find the target in the next frame, taken at `time` seconds or else one frame on.

        A bad frame or time raises `ValueError` and changes nothing.
        """
        if self._target is None:
            raise ValueError("there is no target yet: call init before update")
        target = self._target.entering(checked_frame(frame))
        expected = target.motion.expect(checked_time(time))
        tile = self._redetect and sweep.tile(target.frame_box, expected, target.judge.lost_frames)
        if tile:
            sighting = self._survey(frame, target, tile)
        else:
            sighting, expected = self._regulated_search(frame, target, expected)
        accepted = target.judge.accept(sighting.candidates, expected)
        self._target = target.after(accepted, frame, time, self._model.base)
        return _report(target, sighting, accepted)

    def _regulated_search(
        self, frame: Image, target: Target, expected: Box
    ) -> tuple[Sighting, Box]:
        """Also gives the expected box, which the base tracker may have bettered."""
        judge, region = (
            target.judge,
            SearchRegion(expected, self._regulator.choose(frame, expected)),
        )
        sighting = self._search(frame, Query(target.memory, region, thorough=target.unsettled))
        expected = sighting.region.expected
        while radius := self._regulator.widen(
            sighting.region.radius, judge.doubts(judge.accept(sighting.candidates, expected))
        ):
            wider = self._survey(frame, target, SearchRegion(expected, radius))
            sighting = Sighting(wider.region, sighting.candidates + wider.candidates)
        return sighting, expected

    def _survey(self, frame: Image, target: Target, region: SearchRegion) -> Sighting:
        """A wide search sees coarsely, so what it finds counts only as seen again from close."""
        wide = self._search(frame, Query(target.memory, region, thorough=True))
        suspect = target.judge.suspect(wide.candidates, region.expected)
        if suspect is None:
            return Sighting(wide.region, ())
        around = Box.centred(*suspect.box.centre, *map(max, suspect.box[2:], region.expected[2:]))
        close = Query(target.memory, SearchRegion(around, target.radius), thorough=True)
        return Sighting(wide.region, self._search(frame, close).candidates)

    def _search(self, frame: Image, query: Query) -> Sighting:
        """Without the candidates that lie in the padding beyond the frame."""
        [sighting] = self._model.base.search(frame, [query])
        whole = Box.of_frame(frame)
        visible = (each for each in sighting.candidates if each.box.intersection(whole).area)
        return Sighting(sighting.region, tuple(visible))


def _report(target: Target, sighting: Sighting, accepted: Candidate | None) -> Track:
    region = sighting.region
    if accepted is None:
        score = target.judge.lost_score(sighting.candidates)
        return Track(State.LOST, None, score, region.radius, region.box)
    box = accepted.box.intersection(target.frame_box)
    return Track(
        State.TRACKING, box, accepted.score, region.radius, region.box, accepted.silhouette
    )
