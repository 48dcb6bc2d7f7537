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
    seconds_lost: float = 0.0
    unsettled: bool = False
    """The last frame says nothing about this one: the target was lost, or the picture changed."""
    times_refound: int = 0

    @cached_property
    def expected(self) -> Box:
        return self._inside(self.motion.places[0])

    @property
    def runner_up(self) -> Box | None:
        """Where it is if the other forecast is right, as when a lorry was taken for the scenery."""
        return next(map(self._inside, self.motion.places[1:]), None)

    def _inside(self, box: Box) -> Box:
        """One that has left is expected back where it went out."""
        (x, y), frame = box.centre, self.overview.frame
        return box.moved_to(min(max(x, 0), frame.width), min(max(y, 0), frame.height))

    @property
    def is_given_up(self) -> bool:
        return self.seconds_lost > self.patience

    def entering(self, overview: Overview, time: float | None) -> Target:
        motion, judge, sweep = self.motion, self.judge, self.sweep
        is_resized = overview.frame != self.overview.frame
        pan = Pan(None) if is_resized else pan_between(self.overview, overview)
        if is_resized:
            motion = motion.rescaled(self.overview.frame, overview.frame)
            sweep = sweep.rescaled(self.overview.frame, overview.frame)
            judge = replace(judge, usual_size=0.0)
        elapsed = motion.seconds_until(time) or _USUAL_FRAME
        # How other scenery moves says nothing about the target.
        motion = motion.entering(time, None if judge.adrift else pan.shift)
        return replace(
            self,
            motion=motion,
            judge=judge.entering(pan, motion.spread, elapsed),
            sweep=sweep.restarted() if pan.is_cut else sweep,
            overview=overview,
            alibis=self.alibis.entering(pan.shift),
            seconds_lost=self.seconds_lost + elapsed if judge.lost_frames else 0.0,
            unsettled=self.unsettled or is_resized or pan.is_cut,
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
            times_refound=self.times_refound + bool(self.judge.lost_frames),
        )
