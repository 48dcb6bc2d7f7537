"""The library's front: a tracker for one target, and one update for several."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2

from srrt_core import loop
from srrt_core.alibis import Alibis
from srrt_core.geometry import Box, Image, Point, SearchRegion
from srrt_core.hindsight import Hindsight, Recollection
from srrt_core.inputs import checked_box, checked_frame, checked_mark, checked_time
from srrt_core.judge import Judge
from srrt_core.models import Model, Plan
from srrt_core.motion import Motion, roomy
from srrt_core.overview import Overview
from srrt_core.palette import Palette, colours_in
from srrt_core.regulators import Regulator
from srrt_core.regulators.fixed import FixedRadius
from srrt_core.settings import TrackerSettings
from srrt_core.sweep import Sweep
from srrt_core.target import Target
from srrt_core.track import State, Track


@dataclass(eq=False)
class Marking:
    """One `init`. An update writes into the one that it began with, so it cannot undo a later."""

    target: Target


class Tracker:
    """Follows one target. It is loaded and warm once constructed.

    The keywords are those of `TrackerSettings`. `model` may also be a loaded `Model`, and
    `regulator` a `Regulator`, which replaces the model's own. Raises `SetupError` if a device or
    weights are missing.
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
        give_up_after: float | None = None,
        carry: int | None = None,
        regulator: Regulator | str | Path | None = None,
    ) -> None:
        name = "" if isinstance(model, Model) else model
        own, file = (regulator, None) if isinstance(regulator, Regulator) else (None, regulator)
        settings = TrackerSettings(
            name, weights, device, runtime, threads, radius, redetect, give_up_after, carry, file
        )
        self._model = model if isinstance(model, Model) else Plan.of(settings).load()
        self._regulator = own or self._model.regulator
        self._give_up_after = give_up_after
        self.marking: Marking | None = None
        self.retune(radius=radius, redetect=redetect)

    @property
    def device(self) -> str:
        """Where and how the network runs, such as "cpu int8"."""
        return self._model.device

    @property
    def weights_hash(self) -> str:
        """The SHA-256 of the base tracker's weights file."""
        return self._model.weights_hash

    @property
    def gives_masks(self) -> bool:
        """If it does, it can also start on a point."""
        return self._model.segmenter is not None

    @property
    def redetect(self) -> bool:
        return self._redetect

    def new_understudy(self) -> Tracker | None:
        """A quick tracker for a `Pacer`, if the model has one."""
        model = self._model.understudy
        return Tracker(model, give_up_after=self._give_up_after) if model else None

    def spawn(self) -> Tracker:
        """A tracker for another target, with these settings and on these loaded networks."""
        twin = copy.copy(self)
        twin.marking = None
        return twin

    def retune(self, *, radius: float | None, redetect: bool) -> None:
        """Change these two settings, also of a running track. A bad one raises `ValueError`."""
        TrackerSettings(radius=radius, redetect=redetect)
        self._fixed = FixedRadius(float(radius)) if radius else None
        self._redetect = redetect

    def init(self, frame: Image, box: Iterable[float]) -> Track:
        """Start on what `box`, as x, y, width and height, holds. Any earlier target is dropped.

        A model that gives masks also takes a point on the target, as x and y.
        A bad frame or box raises `ValueError`, and the earlier target goes on.
        """
        mark = checked_mark(box, checked_frame(frame))
        drawn = mark if isinstance(mark, Box) else self._outline(frame, mark)
        region = SearchRegion(roomy(drawn), (self._fixed or self._regulator).narrowest)
        memory, first = self._model.base.start(frame, drawn, region)
        regulator = self._regulator.started(frame, region.expected)
        judge = Judge(self._model.thresholds, palette=Palette((colours_in(frame, drawn),)))
        sweep, overview = Sweep.of(frame, drawn), Overview.of(frame)
        hindsight = Hindsight.of(Recollection(memory, judge))
        motion, alibis = Motion(drawn), Alibis.of(frame, drawn)
        patience = self._give_up_after or math.inf
        target = Target(
            memory, motion, judge, regulator, sweep, overview, hindsight, alibis, patience
        )
        self.marking = Marking(target)
        return Track(State.TRACKING, drawn, 1.0, region.radius, region.box, first.silhouette)

    def update(self, frame: Image, time: float | None = None) -> Track:
        """Find the target in the next frame, taken at `time` seconds or else one frame on.

        A bad frame or time raises `ValueError` and changes nothing.
        """
        return update_together([self], frame, time)[0]

    def _outline(self, frame: Image, point: Point) -> Box:
        if self._model.segmenter is None:
            raise ValueError("this model gives no masks, so it needs a box and not a point")
        box = self._model.segmenter.outline(frame, point)
        if box is None:
            raise ValueError(f"no object stands out at ({point.x:g}, {point.y:g}); draw a box")
        return checked_box(box, frame)


def update_together(
    trackers: Sequence[Tracker], frame: Image, time: float | None = None
) -> list[Track]:
    """`update` for each of these trackers, which share a model, with their searches batched."""
    if not trackers:
        return []
    base = trackers[0]._model.base
    if any(tracker._model.base is not base for tracker in trackers):
        raise ValueError("trackers that are updated together must share a model: use spawn")
    if len(set(trackers)) < len(trackers):
        raise ValueError("a tracker can be updated only once in a frame, and one is listed twice")
    overview, time = Overview.of(checked_frame(frame)), checked_time(time)
    markings = {tracker: tracker.marking for tracker in trackers if tracker.marking}
    if len(markings) < len(trackers):
        raise ValueError("there is no target yet: call init before update")
    targets = {tracker: each.target.entering(overview, time) for tracker, each in markings.items()}
    outcomes: dict[Tracker, tuple[Target, Track]] = {}
    for gain in {target.correction for target in targets.values()}:
        shown = frame if gain == 1 else cv2.convertScaleAbs(frame, alpha=gain)
        steps = {
            tracker: loop.follow(target, shown, base, tracker._fixed, tracker._redetect)
            for tracker, target in targets.items()
            if target.correction == gain
        }
        outcomes.update(zip(steps, loop.run_together([*steps.values()], base, shown), strict=True))
    for tracker, (target, _) in outcomes.items():
        markings[tracker].target = target
    return [outcomes[tracker][1] for tracker in trackers]
