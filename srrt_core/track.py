"""What the tracker reports for one frame."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from srrt_core.geometry import Box, Image


class State(str, Enum):
    TRACKING = "TRACKING"
    LOST = "LOST"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True, eq=False)
class Silhouette:
    """A coarse mask, positive on the target, stretched over `area` of a frame."""

    logits: NDArray[Any]
    area: Box
    frame_size: tuple[int, int]  # width, height

    @classmethod
    def over(cls, frame: Image, area: Box, logits: NDArray[Any]) -> Silhouette:
        return cls(logits, area, (frame.shape[1], frame.shape[0]))

    def moved(self, before: Box, after: Box) -> Silhouette:
        """As the target's box moved."""
        return replace(self, area=self.area.relative_to(before).placed_in(after))

    def covers(self, points: NDArray[Any]) -> NDArray[np.bool_]:
        """For each row of x and y, whether it is on the target."""
        cells = np.array(self.logits.shape[::-1])
        places = ((points - self.area[:2]) / self.area[2:] * cells).astype(int).clip(0, cells - 1)
        return self.logits[places[:, 1], places[:, 0]] > 0

    def paint(self) -> NDArray[np.bool_]:
        step_x = self.area.width / self.logits.shape[1]
        step_y = self.area.height / self.logits.shape[0]
        to_frame = np.array(
            [
                [step_x, 0, self.area.x + (step_x - 1) / 2],
                [0, step_y, self.area.y + (step_y - 1) / 2],
            ]
        )
        return cv2.warpAffine(self.logits, to_frame, self.frame_size) > 0


@dataclass(frozen=True)
class Track:
    state: State
    box: Box | None
    """None while lost."""
    score: float
    """From 0 to 1."""
    radius: float
    """The widest radius searched in this frame."""
    region: Box
    """The area searched at that radius. It may reach outside the frame."""
    silhouette: Silhouette | None = field(default=None, repr=False, compare=False)
    times_refound: int = 0
    """How often it was found again, or taken back from another object, by its look alone."""

    @property
    def is_given_up(self) -> bool:
        """It was lost for too long, and is sought no more."""
        return not self.radius

    @cached_property
    def mask(self) -> NDArray[np.bool_] | None:
        """The target's pixels at the frame's size, made on first use; None while lost."""
        return self.silhouette.paint() if self.silhouette else None
