"""All that is known of one target between frames."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from srrt_core.bases import BaseTracker, Candidate
from srrt_core.geometry import Box, Image
from srrt_core.judge import Judge
from srrt_core.motion import Motion
from srrt_core.regulators import Regulator


@dataclass(frozen=True)
class Target:
    """Replaced whole after each frame, so that a frame that fails changes nothing."""

    memory: Any
    motion: Motion
    judge: Judge
    frame_box: Box
    regulator: Regulator
    unsettled: bool = False
    """The last frame says nothing about this one: the target was lost, or the size changed."""

    def entering(self, frame: Image) -> Target:
        frame_box = Box.of_frame(frame)
        if frame_box == self.frame_box:
            return self
        motion = self.motion.rescaled(self.frame_box, frame_box)
        return replace(self, motion=motion, frame_box=frame_box, unsettled=True)

    def after(
        self, accepted: Candidate | None, frame: Image, time: float | None, base: BaseTracker
    ) -> Target:
        judge = self.judge.after(accepted)
        if accepted is None:
            return replace(self, judge=judge, unsettled=True)
        motion = self.motion.after(accepted.box, time)
        return replace(
            self,
            memory=base.remember(self.memory, frame, accepted, judge.trusts(accepted)),
            motion=motion.stopped() if self.unsettled else motion,
            judge=judge,
            unsettled=False,
        )
