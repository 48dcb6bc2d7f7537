"""All that is known of one target between frames."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from srrt_core.alibis import Alibis
from srrt_core.bases import BaseTracker, Candidate
from srrt_core.geometry import Box, Image
from srrt_core.hindsight import Hindsight, Recollection
from srrt_core.judge import Judge
from srrt_core.motion import Motion
from srrt_core.neighbours import Neighbours, is_apart
from srrt_core.overview import Overview, Pan, pan_between
from srrt_core.regulators import Regulator
from srrt_core.sweep import Sweep

_USUAL_FRAME = 1 / 30  # seconds, for frames without times
_OTHER_EXPOSURE = 1.25  # the gain that is corrected. A smaller one may be a wrong measurement.
_LINGERING = 0.995  # of it, each frame, so that errors do not add up over a long loss


@dataclass(frozen=True)
class Target:
    """Replaced whole after each frame, so that a frame that fails changes nothing."""

    memory: Any
    motion: Motion
    judge: Judge
    regulator: Regulator
    sweep: Sweep
    overview: Overview
    hindsight: Hindsight
    alibis: Alibis
    patience: float
    """The seconds for which it is sought once lost."""
    unsettled: bool = False
    """The last frame says nothing about this one: the target was lost, or the picture changed."""
    times_refound: int = 0
    exposure: float = 1.0
    """How much brighter the picture has become since the last sighting."""
    before_break: Target | None = None
    """As it was before glare, darkness, blur or a cut hid the camera's motion in this loss."""
    is_resumed: bool = False
    """That scene has come back with this frame."""

    @cached_property
    def expected(self) -> Box:
        return self._inside(self.motion.places[0])

    @property
    def runner_up(self) -> Box | None:
        """Where it is if the other forecast is right, as when a lorry was taken for the scenery."""
        if self.judge.lost_frames and not self.is_resumed:
            return None  # the sweep looks there
        return next(map(self._inside, self.motion.places[1:]), None)

    def _inside(self, box: Box) -> Box:
        """One that has left is expected back where it went out."""
        (x, y), frame = box.centre, self.overview.frame
        return box.moved_to(min(max(x, 0), frame.width), min(max(y, 0), frame.height))

    @property
    def is_given_up(self) -> bool:
        return self.judge.seconds_lost > self.patience

    @property
    def correction(self) -> float:
        """The gain under which a lost target would look as it did."""
        is_off = max(self.exposure, 1 / self.exposure) > _OTHER_EXPOSURE
        is_sought = self.judge.lost_frames and not self.is_given_up
        return 1 / self.exposure if is_off and is_sought else 1.0

    def entering(self, overview: Overview, time: float | None) -> Target:
        if overview.frame != self.overview.frame:
            return self._rescaled(overview)._panned(Pan(None), overview, time)
        before = self.before_break
        if before and (back := pan_between(before.overview, overview)).shift:
            return replace(self._resumed(before)._panned(back, overview, time), is_resumed=True)
        pan = pan_between(self.overview, overview)
        known = self if before or pan.shift else replace(self, before_break=self)
        return known._panned(pan, overview, time)

    def _rescaled(self, overview: Overview) -> Target:
        frames = self.overview.frame, overview.frame
        return replace(
            self,
            motion=self.motion.rescaled(*frames),
            judge=replace(self.judge, usual_size=0.0),
            sweep=self.sweep.rescaled(*frames),
            unsettled=True,
            before_break=None,
        )

    def _resumed(self, before: Target) -> Target:
        """With all that was known of the scene, which is in view again."""
        frames, seconds = self.judge.lost_frames, self.judge.seconds_lost
        return replace(
            self,
            motion=replace(self.motion, panned=before.motion.panned),
            judge=replace(before.judge, lost_frames=frames, seconds_lost=seconds, upset=1.0),
            sweep=self.sweep.restarted() if self.judge.adrift else self.sweep,
            alibis=before.alibis,
            exposure=before.exposure,
            before_break=None,
        )

    def _panned(self, pan: Pan, overview: Overview, time: float | None) -> Target:
        judge = self.judge
        elapsed = self.motion.seconds_until(time) or _USUAL_FRAME
        # How other scenery moves says nothing about the target.
        motion = self.motion.entering(time, None if judge.adrift else pan.shift)
        return replace(
            self,
            motion=motion,
            judge=judge.entering(pan, motion.spread, elapsed),
            sweep=self.sweep.restarted() if pan.is_cut else self.sweep,
            overview=overview,
            alibis=self.alibis.entering(pan.shift),
            unsettled=self.unsettled or pan.is_cut,
            exposure=1.0 if pan.is_cut else self.exposure**_LINGERING * pan.gain,
            is_resumed=False,
        )

    def cannot_be(self, box: Box, frame: Image) -> bool:
        """Only a jump or the end of a loss is questioned."""
        is_break = self.judge.lost_frames or is_apart(box, self.expected)
        return bool(is_break) and self.alibis.has_one(frame, box)

    def taken_back(self, box: Box) -> Target:
        """As it was known before the track slid off it, and about to be found again at `box`."""
        memory, judge = before = self.hindsight.older
        return replace(
            self,
            memory=memory,
            judge=replace(judge, lost_frames=1, neighbours=Neighbours(), upset=1.0, usual_size=0.0),
            motion=Motion(box, self.motion.time, self.motion.interval, steps=1.0),
            hindsight=Hindsight.of(before),
        )

    def after(
        self, accepted: Candidate | None, seen: Iterable[Candidate], frame: Image, base: BaseTracker
    ) -> Target:
        judge = self.judge.after(accepted, seen, self.expected)
        if accepted is None:
            return replace(self, judge=judge, sweep=self.sweep.advanced(), unsettled=True)
        trusted = judge.trusts(accepted)
        memory = base.remember(self.memory, frame, accepted, trusted)
        is_weak = judge.finds_weak(accepted)
        alibis = self.alibis
        if trusted and not is_weak:
            alibis = alibis.after(frame, accepted.box, self.expected)
        return replace(
            self,
            memory=memory,
            hindsight=self.hindsight.after(Recollection(memory, judge), is_weak),
            alibis=alibis,
            motion=self.motion.after(accepted.box),
            judge=judge,
            sweep=self.sweep.after(frame, accepted, trusted),
            unsettled=False,
            exposure=1.0,
            before_break=None,
            times_refound=self.times_refound + bool(self.judge.lost_frames),
        )
