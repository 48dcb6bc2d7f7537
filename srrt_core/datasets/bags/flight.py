"""Every call that the live node made of the library, gathered from its events and tracks."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from srrt_core.datasets.bags.frames import BagFrames
from srrt_core.datasets.bags.messages import box_of, nanoseconds_of, stamp_of
from srrt_core.datasets.bags.record import SECOND
from srrt_core.geometry import Box

# A recorder may log a target's first tracks ahead of its event. Raising this allows for a busier
# recorder, and confuses the events of a node that is restarted within that time.
_EVENT_LAG = SECOND // 2


@dataclass(frozen=True, eq=False)
class StartEvent:
    """A call of `Tracker.init`. msg/Event.msg describes the fields."""

    number: int
    target: str
    box: Box
    point: tuple[float, ...]
    stamp: int
    """The image's."""
    image: bytes
    settings: dict[str, Any]
    weights_hash: str
    device: str
    received: int


@dataclass(frozen=True)
class Step:
    """A call of `Tracker.update`. msg/Step.msg describes the fields."""

    number: int
    stamp: int
    time: float
    fixed_radius: float | None
    redetect: bool
    box: Box | None
    """The answer; None for lost."""
    received: int


@dataclass(frozen=True)
class Flight:
    """One target, from a start until it is stopped or started again."""

    start: StartEvent
    steps: tuple[Step, ...]
    frames: BagFrames
    """The whole bag's."""


@dataclass
class Logbook:
    """Takes one node's messages as the bag gives them."""

    _starts: dict[tuple[int, int], StartEvent] = field(default_factory=dict)
    _steps: list[tuple[tuple[int, str], Step]] = field(default_factory=list)

    def add_event(self, event: Any, received: int) -> None:
        if event.kind != event.STARTED:
            return
        settings = json.loads(event.settings)
        if not isinstance(settings, dict):
            raise ValueError("its settings are not a JSON object")
        start = StartEvent(
            event.number,
            event.id,
            box_of(event.box),
            tuple(map(float, event.point)),
            nanoseconds_of(event.image_stamp),
            bytes(event.image),
            settings,
            event.weights_hash,
            event.device,
            received,
        )
        # Events are latched, so a recorder that subscribes anew gets them again.
        self._starts.setdefault((event.number, stamp_of(event)), start)

    def add_tracks(self, message: Any, received: int) -> None:
        for track in message.tracks:
            for step in getattr(track, "steps", ()):  # Older bags have none.
                box = box_of(step.box) if step.state == track.TRACKING else None
                call = nanoseconds_of(step.stamp), step.time, step.fixed_radius or None
                own = Step(step.number, *call, bool(step.redetect), box, received)
                self._steps.append(((track.start, track.id), own))

    def flights(self, frames: BagFrames) -> list[Flight]:
        """In the order of their starts."""
        steps: dict[StartEvent, list[Step]] = {start: [] for start in self._starts.values()}
        # A node that is restarted numbers its events from 1 again.
        namesakes: dict[tuple[int, str], list[StartEvent]] = {}
        for start in steps:
            namesakes.setdefault((start.number, start.target), []).append(start)
        for name, step in self._steps:
            if starts := namesakes.get(name):
                before = [start for start in starts if start.received <= step.received + _EVENT_LAG]
                steps[before[-1] if before else starts[0]].append(step)
        return [Flight(start, tuple(own), frames) for start, own in steps.items()]
