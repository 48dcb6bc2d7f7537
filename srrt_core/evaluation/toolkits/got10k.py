"""A tracker for the experiments of the `got10k` toolkit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from got10k.trackers import Tracker as ToolkitTracker

from srrt_core.evaluation.peers import Follower
from srrt_core.evaluation.trace import Array
from srrt_core.geometry import Box, Image


class Got10kTracker(ToolkitTracker):
    """Holds the last box while lost. The toolkit reuses whatever it has stored under `name`."""

    def __init__(self, tracker: Follower, name: str = "SRRT") -> None:
        super().__init__(name, is_deterministic=True)
        self._tracker = tracker

    def init(self, image: Any, box: Iterable[float]) -> None:
        self._box = Box(*map(float, box))
        self._tracker.init(_as_bgr(image), self._box)

    def update(self, image: Any) -> Array:
        self._box = self._tracker.update(_as_bgr(image)).box or self._box
        return np.array(self._box)


def _as_bgr(pillow_image: Any) -> Image:
    return cv2.cvtColor(np.asarray(pillow_image.convert("RGB")), cv2.COLOR_RGB2BGR)
