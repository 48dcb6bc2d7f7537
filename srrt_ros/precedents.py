"""Recent starts and stops, by which a repeated or an overtaken request is recognised."""

from __future__ import annotations

from concurrent.futures import Future
from typing import Any

from srrt_ros.requests import Moment, Outcome, StartRequest, StopRequest

# The same box without a stamp is a repeat if it follows the last copy this closely, in seconds.
# Raising it suits slower senders, and ignores more operators who mean to start again.
_REPEAT_SECONDS = 2.0
_REMEMBERED = 100


class Precedents:
    def __init__(self) -> None:
        # Each start's outcome, lap and latest arrival, by its content.
        self._starts: dict[object, tuple[Future[Outcome], int, float]] = {}
        self._stops: dict[str, Moment] = {}

    def original_of(self, request: StartRequest) -> Future[Outcome] | None:
        """The outcome of the request that this one repeats. If there is none, it is noted."""
        lap = request.moment.lap if request.moment else 0
        original = None
        if request.content in self._starts:
            outcome, earlier_lap, arrival = self._starts[request.content]
            recent = request.arrival - arrival < _REPEAT_SECONDS
            refused = outcome.done() and not outcome.result().success
            # In another lap of a bag, the same stamp names a new image.
            if (lap == earlier_lap if request.stamp else recent) and not refused:
                original = outcome
        _note(self._starts, request.content, (original or request.outcome, lap, request.arrival))
        return original

    def note_end(self, content: object, stamped: bool) -> None:
        """A target has ended. Its box without a stamp now means a new start."""
        if not stamped:
            self._starts.pop(content, None)

    def note_stop(self, request: StopRequest) -> None:
        if request.moment:
            _note(self._stops, request.target_id, request.moment)

    def overtaken(self, request: StartRequest) -> bool:
        """Whether its target was stopped after the image that it was drawn on."""
        now = request.moment
        stops = (self._stops.get(name) for name in ("", request.target_id))
        return any(
            now and stop and stop.lap == now.lap and 0 < request.stamp < stop.stamp
            for stop in stops
        )


def _note(entries: dict[Any, Any], key: object, value: object) -> None:
    entries.pop(key, None)
    entries[key] = value
    if len(entries) > _REMEMBERED:
        del entries[next(iter(entries))]
