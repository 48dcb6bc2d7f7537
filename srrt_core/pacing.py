"""Answers every frame of a live camera on time, though one search takes several frames."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Generic, TypeVar

from srrt_core.flow import follow_by_flow
from srrt_core.geometry import Box, Image
from srrt_core.inputs import checked_frame, checked_time
from srrt_core.regulators import Glance
from srrt_core.track import Track
from srrt_core.tracker import Tracker

# Frames answered during one search. Raising it suits slower computers, and leaves a box unchecked
# for longer.
_MOST_FRAMES_AHEAD = 15
# The overlap from which a search only corrects the box that was carried meanwhile. Raising it has
# more results carried through those frames anew, which delays an answer.
_SAME_OBJECT = 0.5

Key = TypeVar("Key", bound=Hashable)


class Source(Enum):
    SEARCHED = auto()
    """The tracker's own answer for this frame."""
    CARRIED = auto()
    """Its last answer, moved here by flow or by the learned regulator's glance."""


@dataclass(frozen=True)
class Answer:
    track: Track
    source: Source
    frame: Image

    def into(self, frame: Image, glance: Glance | None) -> Answer | None:
        """None if nothing can tell where the target went."""
        box = self.track.box
        if box is None:
            return Answer(self.track, Source.CARRIED, frame)
        if frame.shape != self.frame.shape:
            return None
        place = follow_by_flow(self.frame, box, self.track.silhouette, frame)
        place = place or (glance(self.frame, box, frame) if glance else None)
        return self.moved(place, frame) if place else None

    def moved(self, place: Box, frame: Image) -> Answer | None:
        track, visible = self.track, place.intersection(Box.of_frame(frame))
        if track.box is None or not visible.area:
            return None
        region = track.region.relative_to(track.box).placed_in(place)
        silhouette = track.silhouette and track.silhouette.moved(track.box, place)
        moved = replace(track, box=visible, region=region, silhouette=silhouette)
        return Answer(moved, Source.CARRIED, frame)


class Pacer(Generic[Key]):
    """Runs one search at a time in a thread, and carries the boxes on while it lasts.

    Where a box cannot be carried, it waits for the search, so no box is ever a guess. Which frames
    are searched depends on the clock, so results do not repeat exactly. Frames are kept while a
    search lasts, and must not be overwritten.
    """

    def __init__(self, glance: Glance | None = None) -> None:
        self.thread = ThreadPoolExecutor(1, "search")
        """Other work for the same model goes here too, and takes turns with the searches."""
        self._glance = glance
        self._search: Future[dict[Key, Track]] | None = None
        self._frames: list[Image] = []  # the one being searched, and those since
        self._answers: dict[Key, Answer] = {}
        self._stand_ins: dict[Key, Answer] = {}  # the answers for the frame being searched

    def update(
        self,
        frame: Image,
        targets: Sequence[Key],
        search: Callable[[], Sequence[Track]],
        deadline: float,
    ) -> dict[Key, Answer]:
        """`search` gives the targets' tracks in this frame. It is run unless the thread is busy.

        `deadline` is the seconds to wait for it. A new target has no answer until its first search
        ends, and that is awaited only if no other target has one.
        """
        self._answers = {key: self._answers[key] for key in targets if key in self._answers}
        whole = True
        if self._search:
            if not self._search.done() and self._carry(frame):
                self._frames.append(frame)
                return self._answers
            whole = self._collect(self._search, targets)

        new = self.thread.submit(lambda: dict(zip(targets, search(), strict=True)))
        self._search, self._frames, self._stand_ins = new, [frame], {}
        if not wait([new], deadline).done and whole and self._carry(frame):
            self._stand_ins = self._answers
        else:
            self._collect(new, targets)
        return self._answers

    def interrupt(self) -> None:
        """The next frame will not follow on from the last, so nothing is carried into it."""
        if self._search:
            self._collect(self._search, ())
        self._answers = {}

    def _carry(self, frame: Image) -> bool:
        """Every answer into this frame, or else none of them."""
        if not self._answers or len(self._frames) >= _MOST_FRAMES_AHEAD:
            return False
        carried = {}
        for key, answer in self._answers.items():
            if not (moved := answer.into(frame, self._glance)):
                return False
            carried[key] = moved
        self._answers = carried
        return True

    def _collect(self, search: Future[dict[Key, Track]], targets: Sequence[Key]) -> bool:
        """Wait for the search, and bring its results to the last frame. False if one got lost."""
        frames, before = self._frames, self._answers
        self._search, self._frames, self._answers = None, [], {}
        tracks = {key: track for key, track in search.result().items() if key in targets}
        for key, track in tracks.items():
            if answer := self._updated(track, frames, self._stand_ins.get(key), before.get(key)):
                self._answers[key] = answer
        return len(self._answers) == len(tracks)

    def _updated(
        self, track: Track, frames: list[Image], then: Answer | None, now: Answer | None
    ) -> Answer | None:
        """`then` and `now` are what was answered meanwhile, for the first frame and the last."""
        searched = Answer(track, Source.SEARCHED, frames[0])
        guess, latest = (each.track.box if each else None for each in (then, now))
        if track.box and guess and latest and track.box.overlap(guess) >= _SAME_OBJECT:
            return searched.moved(track.box.relative_to(guess).placed_in(latest), frames[-1])
        answer: Answer | None = searched
        for frame in frames[1:]:
            answer = answer.into(frame, self._glance) if answer else None
        return answer


class PacedTracker:
    """A `Pacer` for one started tracker."""

    def __init__(self, tracker: Tracker, deadline: float) -> None:
        """`deadline` is the seconds to wait for the tracker's own answer."""
        self._tracker, self._deadline = tracker, deadline
        self._pacer = Pacer[Tracker](tracker.glance)

    def update(self, frame: Image, time: float | None = None) -> Track:
        checked_frame(frame)
        checked_time(time)
        tracker = self._tracker
        answers = self._pacer.update(
            frame, [tracker], lambda: [tracker.update(frame, time)], self._deadline
        )
        return answers[tracker].track
