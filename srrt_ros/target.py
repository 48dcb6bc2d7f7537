"""A target of the node's: the library's tracker, and a record of what it was asked."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from srrt.msg import Step

from srrt_core.geometry import Image
from srrt_core.settings import TrackerSettings
from srrt_core.track import Track
from srrt_core.tracker import Tracker, update_together
from srrt_ros.history import HeldImage
from srrt_ros.messages import answer_fields


@dataclass(eq=False)
class Target:
    """Only a search, or its start, changes `tracker`."""

    id: str
    tracker: Tracker
    start: int = 0
    """The number of the event that started it."""
    updates: int = 0
    times_refound: int = 0
    steps: deque[Step] = field(default_factory=deque)

    def take_steps(self) -> list[Step]:
        """Those that ended since the last call."""
        return [self.steps.popleft() for _ in range(len(self.steps))]


def follow(
    targets: Sequence[Target], image: HeldImage, pixels: Image, settings: TrackerSettings
) -> list[Track]:
    """Every update of the library's goes through here, so that a replay can repeat them all."""
    for target in targets:
        target.tracker.retune(radius=settings.radius, redetect=settings.redetect)
    tracks = update_together([target.tracker for target in targets], pixels, image.time)
    for target, track in zip(targets, tracks, strict=True):
        target.updates += 1
        target.times_refound = track.times_refound
        step = Step(
            number=target.updates,
            stamp=image.message.header.stamp,
            time=image.time,
            fixed_radius=float(settings.radius or 0),
            redetect=settings.redetect,
            **answer_fields(track),
        )
        target.steps.append(step)
    return tracks
