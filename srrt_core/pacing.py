"""Answers every frame of a live camera on time, though one search takes several frames."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cache
from threading import Lock
from time import monotonic
from typing import Generic, TypeVar

from srrt_core.carrying import MOST_FLOWED, Answer, Moment, Source
from srrt_core.geometry import Image
from srrt_core.inputs import checked_frame, checked_time
from srrt_core.track import Track
from srrt_core.tracker import Marking, Tracker
from srrt_core.understudy import Understudied, cast

_LONGEST_DEADLINE = 3600

Key = TypeVar("Key", bound=Hashable)


class Pacer(Generic[Key]):
    """Runs one search at a time in a thread, and carries the boxes on while it lasts.

    No box is ever a guess: where there is no understudy and flow fails, the search is awaited.
    Which frames are searched depends on the clock, so results do not repeat exactly. Frames are
    kept while a search lasts, and must not be overwritten.
    """

    def __init__(
        self, tracker_of: Callable[[Key], Tracker], backstage: Executor | None = None
    ) -> None:
        """`backstage` runs the searches for as long as understudies have every target."""
        self.thread = ThreadPoolExecutor(1, "search")
        """Other work for the same model goes here too, and takes turns with the searches."""
        self.told: dict[Key, Track] = {}
        """The last answers, which know of losses that the tracker never saw."""
        self._tracker_of, self._backstage = tracker_of, backstage or self.thread
        self._seeker = ThreadPoolExecutor(1, "seeker")
        self._search: Future[dict[Key, Answer | None]] | None = None
        self._moments: list[Moment] = []  # the one being searched, and those since
        self._answers: dict[Key, Answer] = {}
        self._stand_ins: dict[Key, Answer] = {}  # the answers for the frame being searched
        self._standing_in = Lock()

    def update(
        self,
        moment: Moment,
        targets: Sequence[Key],
        search: Callable[[], Sequence[Track]],
        deadline: float,
    ) -> dict[Key, Answer]:
        """`search` gives the targets' tracks in this frame. It is run unless the thread is busy.

        `deadline` is the seconds to wait for it. A new target has no answer until its first search
        ends, and that is awaited only if no other target has one.
        """
        self._answers = {key: self._answers[key] for key in targets if key in self._answers}
        self._answer(moment, targets, search, monotonic() + deadline)
        self.told = {key: each.track for key, each in self._answers.items()}
        return self._answers

    def _answer(
        self,
        moment: Moment,
        targets: Sequence[Key],
        search: Callable[[], Sequence[Track]],
        due: float,
    ) -> None:
        late = self._search
        if late and not late.done() and (carried := self._carried_into(moment)):
            if len(self._moments) > MOST_FLOWED:
                del self._moments[1::2]  # a new understudy can take longer steps
            self._moments.append(moment)
            self._answers = carried
            return

        whole = self._collect(late, targets) if late else True
        self._moments = [moment]
        carry = cache(lambda: self._carried_into(moment) if whole else None)
        guesses = [each.guess for each in self._answers.values() if isinstance(each, Understudied)]
        thread = self._backstage if all(guesses) and len(guesses) == len(targets) else self.thread
        with self._standing_in:
            self._search = new = thread.submit(self._search_and_catch_up, search, targets)
            # An understudy must see every frame, and after one late search comes another.
            if guesses or late:
                self._stand_ins = carry() or {}
        if not wait([new], due - monotonic()).done and (carried := carry()):
            self._answers = carried
        else:
            self._collect(new, targets)

    def interrupt(self) -> None:
        """The next frame will not follow on from the last, so flow carries nothing into it."""
        before = self._answers
        if self._search:
            self._collect(self._search, ())
        self._answers = {k: each for k, each in before.items() if isinstance(each, Understudied)}

    def close(self) -> None:
        for thread in (self.thread, self._backstage, self._seeker):
            thread.shutdown(cancel_futures=True)

    def _carried_into(self, moment: Moment) -> dict[Key, Answer] | None:
        """Every answer, or else none of them."""
        carried = {}
        for key, answer in self._answers.items():
            if not (moved := answer.into(moment)):
                return None
            carried[key] = moved
        return carried

    def _search_and_catch_up(
        self, search: Callable[[], Sequence[Track]], targets: Sequence[Key]
    ) -> dict[Key, Answer | None]:
        """In the thread, since bringing a result to the newest frame can take several looks."""
        tracks = dict(zip(targets, search(), strict=True))
        with self._standing_in:
            moments = self._moments.copy()
        return {key: self._caught_up(key, track, moments) for key, track in tracks.items()}

    def _caught_up(self, key: Key, track: Track, moments: Sequence[Moment]) -> Answer | None:
        old, is_late = self._stand_ins.get(key), len(moments) > 1
        if not isinstance(old, Understudied):
            return self._carried_anew(key, track, moments)
        if kept := old.reviewed(track, is_late):
            return kept
        if not is_late:
            return self._carried_anew(key, track, moments)
        # Those who were told the understudy's answers see it found anew.
        refound = _refound_at_least(track, old.track.times_refound + 1)
        new = self._carried_anew(key, refound, moments)
        # What cannot be followed to the present was seldom the target.
        return old if old.guess and not (new and new.track.box) else new

    def _carried_anew(self, key: Key, track: Track, moments: Sequence[Moment]) -> Answer | None:
        first, *since = moments
        searched = Answer(track, Source.SEARCHED, first.frame)
        return (cast(self._tracker_of(key), self._seeker, searched) or searched).through(since)

    def _collect(self, search: Future[dict[Key, Answer | None]], targets: Sequence[Key]) -> bool:
        """Wait for the search, and take its answers. False if one got lost on the way."""
        wait([search])
        self._search, self._moments, self._answers, self._stand_ins = None, [], {}, {}
        wanted = {key: answer for key, answer in search.result().items() if key in targets}
        self._answers = {
            key: _following(self.told.get(key), answer) for key, answer in wanted.items() if answer
        }
        return len(self._answers) == len(wanted)


def _following(told: Track | None, answer: Answer) -> Answer:
    """No result takes back that a target was refound, or given up."""
    if told is None:
        return answer
    if told.is_given_up and not answer.track.is_given_up:
        return Answer(told, Source.CARRIED, answer.frame)
    return replace(answer, track=_refound_at_least(answer.track, told.times_refound))


def _refound_at_least(track: Track, times: int) -> Track:
    return replace(track, times_refound=max(track.times_refound, times))


class PacedTracker:
    """A `Pacer` for one started tracker."""

    def __init__(self, tracker: Tracker, deadline: float) -> None:
        """`deadline` is the seconds to wait for the tracker's own answer."""
        if not (isinstance(deadline, int | float) and 0 <= deadline <= _LONGEST_DEADLINE):
            raise ValueError(f"deadline must be 0 to {_LONGEST_DEADLINE} seconds, not {deadline!r}")
        self._tracker, self._deadline = tracker, deadline
        self._pacer = Pacer[Marking | None](lambda _: tracker)

    def update(self, frame: Image, time: float | None = None) -> Track:
        """Without a `time` the clock's is taken, since the tracker sees only some frames."""
        checked_frame(frame)
        time = monotonic() if time is None else checked_time(time)
        tracker, marking = self._tracker, self._tracker.marking
        answers = self._pacer.update(
            Moment(frame, time), [marking], lambda: [tracker.update(frame, time)], self._deadline
        )
        return answers[marking].track
