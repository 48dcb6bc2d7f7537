"""Answers every frame of a live camera on time, though one search takes several frames."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from time import monotonic
from typing import Generic, TypeVar

from srrt_core.carrying import Answer, Source, Spotter
from srrt_core.geometry import Image
from srrt_core.inputs import checked_frame, checked_time
from srrt_core.track import Track
from srrt_core.tracker import Marking, Tracker

# Frames that are held during one search. Without a spotter, flow answers no more than these.
_MOST_FRAMES_AHEAD = 15
_LONGEST_DEADLINE = 3600
# The overlap from which a search only corrects the box that was carried meanwhile. Raising it has
# more results carried through those frames anew, which delays the next search.
_SAME_OBJECT = 0.5

Key = TypeVar("Key", bound=Hashable)


class Pacer(Generic[Key]):
    """Runs one search at a time in a thread, and carries the boxes on while it lasts.

    No box is ever a guess: a target that its spotter cannot see is lost, and without a spotter the
    search is awaited. Which frames are searched depends on the clock, so results do not repeat
    exactly. Frames are kept while a search lasts, and must not be overwritten.
    """

    def __init__(self, spotter_of: Callable[[Key], Spotter | None]) -> None:
        self.thread = ThreadPoolExecutor(1, "search")
        """Other work for the same model goes here too, and takes turns with the searches."""
        self._spotter_of = spotter_of
        self._search: Future[dict[Key, Answer | None]] | None = None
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
        due = monotonic() + deadline
        self._answers = {key: self._answers[key] for key in targets if key in self._answers}
        late = self._search
        if late and not late.done() and (carried := self._carried_into(frame)):
            if len(self._frames) >= _MOST_FRAMES_AHEAD:
                del self._frames[1::2]  # there are spotters, which need only a few
            self._frames.append(frame)
            self._answers = carried
            return carried

        whole = self._collect(late, targets) if late else True
        self._frames = [frame]
        self._search = new = self.thread.submit(self._search_and_catch_up, search, targets)
        carry = cache(lambda: self._carried_into(frame) if whole else None)
        if late:
            carry()  # while it waits, since this search will probably be late too
        if not wait([new], due - monotonic()).done and (carried := carry()):
            self._answers = self._stand_ins = carried
        else:
            self._collect(new, targets)
        return self._answers

    def prepare(self) -> None:
        """For the time between frames: take any look that the next answer would wait for."""
        if self._search and not self._search.done():
            answers = self._answers.items()
            self._answers = {key: each.checked(self._spotter_of(key)) for key, each in answers}

    def interrupt(self) -> None:
        """The next frame will not follow on from the last, so nothing is carried into it."""
        if self._search:
            self._collect(self._search, ())
        self._answers = {}

    def _carried_into(self, frame: Image) -> dict[Key, Answer] | None:
        """Every answer, or else none of them."""
        carried, is_overdue = {}, len(self._frames) >= _MOST_FRAMES_AHEAD
        for key, answer in self._answers.items():
            spotter = self._spotter_of(key)
            if (is_overdue and not spotter) or not (moved := answer.into(frame, spotter)):
                return None
            carried[key] = moved
        return carried

    def _search_and_catch_up(
        self, search: Callable[[], Sequence[Track]], targets: Sequence[Key]
    ) -> dict[Key, Answer | None]:
        """In the thread, since bringing a result to the newest frame can take several looks."""
        tracks = search()
        (first, *since), stand_ins, newest = self._frames.copy(), self._stand_ins, self._answers
        answers = {}
        for key, track in zip(targets, tracks, strict=True):
            searched = Answer(track, Source.SEARCHED, first)
            answer = _corrected(searched, stand_ins.get(key), newest.get(key), len(since))
            answers[key] = answer or searched.through(since, self._spotter_of(key))
        return answers

    def _collect(self, search: Future[dict[Key, Answer | None]], targets: Sequence[Key]) -> bool:
        """Wait for the search, and take its answers. False if one got lost on the way."""
        wait([search])
        self._search, self._frames, self._answers, self._stand_ins = None, [], {}, {}
        wanted = {key: answer for key, answer in search.result().items() if key in targets}
        self._answers = {key: answer for key, answer in wanted.items() if answer}
        return len(self._answers) == len(wanted)


def _corrected(
    searched: Answer, then: Answer | None, now: Answer | None, age: int
) -> Answer | None:
    """`then` and `now` were answered meanwhile: for the searched frame, and `age` frames on."""
    box, guess = searched.track.box, then.track.box if then else None
    if not (box and guess and now and now.track.box and box.overlap(guess) >= _SAME_OBJECT):
        return None
    place = box.relative_to(guess).placed_in(now.track.box)
    return searched.moved(place, now.frame, min(now.flowed_frames, age))


class PacedTracker:
    """A `Pacer` for one started tracker."""

    def __init__(self, tracker: Tracker, deadline: float) -> None:
        """`deadline` is the seconds to wait for the tracker's own answer."""
        if not (isinstance(deadline, int | float) and 0 <= deadline <= _LONGEST_DEADLINE):
            raise ValueError(f"deadline must be 0 to {_LONGEST_DEADLINE} seconds, not {deadline!r}")
        self._tracker, self._deadline = tracker, deadline
        self._pacer = Pacer[Marking | None](lambda _: tracker.spotter)

    def update(self, frame: Image, time: float | None = None) -> Track:
        """Without a `time` the clock's is taken, since the tracker sees only some frames."""
        checked_frame(frame)
        time = monotonic() if time is None else checked_time(time)
        tracker, marking = self._tracker, self._tracker.marking
        answers = self._pacer.update(
            frame, [marking], lambda: [tracker.update(frame, time)], self._deadline
        )
        return answers[marking].track
