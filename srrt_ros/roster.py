"""Decides which targets are followed, by serving the requests to start and stop."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from typing import NamedTuple

from srrt_core.inputs import checked_mark
from srrt_core.tracker import Tracker
from srrt_ros.events import Events
from srrt_ros.inbox import ENDING, Inbox
from srrt_ros.parameters import Parameters
from srrt_ros.precedents import Precedents
from srrt_ros.requests import Outcome, StartRequest, StopRequest
from srrt_ros.settings import MAX_TARGETS
from srrt_ros.start import Start
from srrt_ros.target import Target

_MOST_WAITING = 2 * MAX_TARGETS
# How long a service's caller is kept waiting for the image that its request names.
_CALLER_PATIENCE_SECONDS = 4.0


class _Entry(NamedTuple):
    target: Target
    content: object
    """Of the request that started it."""
    stamped: bool


class Roster:
    """For the worker's thread. A request waits for its image, starts, catches up and then runs."""

    def __init__(
        self,
        tracker: Tracker,
        inbox: Inbox,
        search_thread: Executor,
        parameters: Parameters,
        events: Events,
    ) -> None:
        self._tracker, self._inbox, self._search_thread = tracker, inbox, search_thread
        self._parameters, self._events = parameters, events
        self._precedents = Precedents()
        self.waiting: list[StartRequest] = []
        self.starting: dict[Start, Future[None]] = {}  # each with its current turn
        self._entries: dict[str, _Entry] = {}  # oldest first; a correction keeps its place

    @property
    def running(self) -> list[Target]:
        """The targets that have caught up, newest first."""
        behind = {start.target for start in self.starting}
        targets = (entry.target for entry in reversed(self._entries.values()))
        return [target for target in targets if target not in behind]

    @property
    def followed_id(self) -> str | None:
        """It stays the same while that target is corrected, so a gimbal does not swing away."""
        return self._parameters.node.follow_id or next(reversed(self._entries), None)

    def serve(self) -> list[Start]:
        """Move every request on, without waiting for the model. Returns those that caught up."""
        for request in self._inbox.take_requests():
            if isinstance(request, StopRequest):
                self._stop(request)
            else:
                self._receive(request)
        for start in self._ready_starts():
            self._admit(start)
        return [start for start in list(self.starting) if self._advance(start)]

    def close(self) -> None:
        self._drop(StopRequest(""), ENDING)

    def _receive(self, request: StartRequest) -> None:
        def repeat(original: Future[Outcome]) -> None:
            if not original.result().success:
                request.answer(*original.result())
            elif request.target_id in self._entries:
                request.answer(True, f"already following {request.target_id!r} from this box")
            else:
                self._refuse(request, "it repeats the start of a target that has since ended")

        if original := self._precedents.original_of(request):
            original.add_done_callback(repeat)
        elif self._precedents.overtaken(request):
            self._refuse(request, "it was drawn on an image from before the stop")
        elif request.awaited and not (request.moment or request.carried):
            self._refuse(request, "no image has come yet")
        else:
            self.waiting.append(request)
            if len(self.waiting) > _MOST_WAITING:
                self._refuse(self.waiting.pop(0), f"{_MOST_WAITING} later boxes are waiting")

    def _rivals(self, first: str, second: str) -> bool:
        """Whether a target with one id takes the place of a target with the other."""
        return first == second or self._parameters.node.max_targets == 1

    def _ready_starts(self) -> list[Start]:
        """Takes from the waiting requests those that can start now, in their order."""
        ready: list[Start] = []
        # The last good box wins, so those before it are not worth an inference.
        for request in self.waiting[::-1]:
            name = request.target_id
            # One under way ends first, or a stream of boxes would never yield a track.
            if any(self._rivals(name, start.target.id) for start in self.starting):
                continue
            try:
                if any(self._rivals(name, start.target.id) for start in ready):
                    raise ValueError("a later box took its place")
                if not (start := self._prepare(request)):
                    continue
                ready.insert(0, start)
            except ValueError as error:
                self._refuse(request, str(error))
            self.waiting.remove(request)
        return ready

    def _prepare(self, request: StartRequest) -> Start | None:
        found = request.find_image(self._inbox.images())
        if found is None:
            if request.awaited and time.monotonic() - request.arrival > _CALLER_PATIENCE_SECONDS:
                raise ValueError("no usable image with its stamp came")
            return None
        image, pixels = found
        checked_mark(request.mark, pixels)
        target = Target(request.target_id, self._tracker.spawn())
        return Start(request, target, image, pixels, self._parameters.tracker, self._inbox)

    def _admit(self, start: Start) -> None:
        settings = self._parameters.node
        names = {*self._entries, *(other.target.id for other in self.starting)}
        if start.target.id not in names and 1 < settings.max_targets <= len(names):
            self._refuse(start.request, f"max_targets is {settings.max_targets}; stop one first")
        else:
            # With a long deadline no image slips past the new target, so results repeat.
            wait([self._take_turn(start, start.init)], settings.deadline)

    def _take_turn(self, start: Start, work: Callable[[], None]) -> Future[None]:
        turn = self.starting[start] = self._search_thread.submit(work)
        turn.add_done_callback(lambda _: self._inbox.wake())
        return turn

    def _advance(self, start: Start) -> bool:
        """True once it has caught up."""
        # Another start may just have replaced it.
        if start not in self.starting or not self.starting[start].done():
            return False
        try:
            self.starting[start].result()
        except ValueError as error:  # from `init`: a point at which the model sees nothing
            self._refuse(start.request, str(error))
        else:
            if not start.target.start:
                self._enter(start)
            if not start.caught_up:
                self._take_turn(start, start.catch_up)
                return False
        del self.starting[start]
        self._inbox.wake()  # for any request that waited behind it
        return start.caught_up

    def _enter(self, start: Start) -> None:
        """Only now that the new target is sure to run do its rivals end."""
        request, name = start.request, start.target.id
        for other in [other for other in self._entries if self._rivals(name, other)]:
            if other != name:
                self._end(other, f"replaced by {name!r}")
        if corrected := self._entries.get(name):
            self._precedents.note_end(corrected.content, corrected.stamped)
        self._entries[name] = _Entry(start.target, request.content, bool(request.stamp))
        reason = f"following {name!r}{' from a new box' if corrected else ''}"
        start.target.start = self._events.started(start, reason)
        request.answer(True, reason)

    def _stop(self, request: StopRequest) -> None:
        # Also for an unknown id, whose start may still be on its way.
        self._precedents.note_stop(request)
        names = self._drop(request, "on request")
        if names or not request.target_id:
            request.answer(True, f"stopped {', '.join(map(repr, sorted(names))) or 'no target'}")
        else:
            reason = f"there is no target {request.target_id!r}"
            self._events.refused(f"refused to stop: {reason}", request.target_id)
            request.answer(False, reason)

    def _drop(self, stop: StopRequest, why: str) -> set[str]:
        """Whatever `stop` covers, however far it has come. Returns their ids."""
        unborn = [start for start in self.starting if not start.target.start]
        requests = [*self.waiting, *(start.request for start in unborn)]
        self.waiting = [each for each in self.waiting if not stop.covers(each.target_id)]
        for start in unborn:
            if stop.covers(start.target.id):
                del self.starting[start]
        names = {*self._entries, *(request.target_id for request in requests)}
        for request in requests:
            if stop.covers(request.target_id):
                self._refuse(request, f"stopped before it started: {why}")
        for name in list(filter(stop.covers, self._entries)):
            self._end(name, why)
        return set(filter(stop.covers, names))

    def _end(self, name: str, why: str) -> None:
        target, content, stamped = self._entries.pop(name)
        for start in [start for start in self.starting if start.target is target]:
            start.abandoned = True
            del self.starting[start]
        self._precedents.note_end(content, stamped)
        self._events.stopped(name, f"stopped {name!r}: {why}")

    def _refuse(self, request: StartRequest, reason: str) -> None:
        name = request.target_id
        self._events.refused(f"refused the box for {name!r}: {reason}", name, request.mark)
        request.answer(False, reason)
