"""Answers every frame of a live camera on time, though one search takes several frames."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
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
# more results carried through those frames anew, which delays an answer.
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
                if len(self._frames) >= _MOST_FRAMES_AHEAD:
                    del self._frames[1::2]  # there are spotters, which need only a few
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
        if not self._answers:
            return False
        carried, is_overdue = {}, len(self._frames) >= _MOST_FRAMES_AHEAD
        for key, answer in self._answers.items():
            spotter = self._spotter_of(key)
            if (is_overdue and not spotter) or not (moved := answer.into(frame, spotter)):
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
            searched = Answer(track, Source.SEARCHED, frames[0])
            answer = _corrected(searched, self._stand_ins.get(key), before.get(key))
            if answer := answer or _carried(searched, frames[1:], self._spotter_of(key)):
                self._answers[key] = answer
        return len(self._answers) == len(tracks)


def _corrected(searched: Answer, then: Answer | None, now: Answer | None) -> Answer | None:
    """`then` and `now` were answered meanwhile, for the searched frame and the newest."""
    box, guess = searched.track.box, then.track.box if then else None
    if not (box and guess and now and now.track.box and box.overlap(guess) >= _SAME_OBJECT):
        return None
    return searched.moved(box.relative_to(guess).placed_in(now.track.box), now.frame)


def _carried(searched: Answer, frames: list[Image], spotter: Spotter | None) -> Answer | None:
    """A spotter costs more than flow and reaches further, so it is shown only two of the frames."""
    if spotter and len(frames) > 2:
        frames = [frames[len(frames) // 2 - 1], frames[-1]]
    answer: Answer | None = searched
    for frame in frames:
        # Each gets a look, even if the last one failed.
        answer = replace(answer, unseen_frames=0).into(frame, spotter) if answer else None
    return answer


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
