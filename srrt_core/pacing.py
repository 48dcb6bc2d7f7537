"""Answers every frame of a live camera on time, though one search takes several frames."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from enum import Enum, auto
from time import monotonic
from typing import Generic, TypeVar

from srrt_core.bases.flow import Patch
from srrt_core.geometry import Box, Image
from srrt_core.inputs import checked_frame, checked_time
from srrt_core.track import Track
from srrt_core.tracker import Tracker

# Frames answered during one search. Raising it suits slower computers, and leaves a box unchecked
# for longer.
_MOST_FRAMES_AHEAD = 12
# Of the time between frames, how long a new search is awaited where flow has failed. Raising it
# holds fewer boxes behind a slow camera, and starts to skip frames.
_PATIENCE = 0.6
# Seconds. After a search that took longer, the next is awaited where flow has failed. Raising it
# answers more frames on a slow computer, with boxes that are that much older.
_LONGEST_HOLD = 0.4

Key = TypeVar("Key", bound=Hashable)


class Source(Enum):
    SEARCHED = auto()
    """The tracker's own answer for this frame."""
    CARRIED = auto()
    """Its last answer, moved here by flow."""
    HELD = auto()
    """Flow failed on the way here, and the box stood still meanwhile."""


@dataclass(frozen=True)
class Answer:
    track: Track
    source: Source
    frame: Image

    def into(self, frame: Image) -> Answer:
        moved = _moved_by_flow(self.track, self.frame, frame)
        held = moved is None or self.source is Source.HELD
        return Answer(moved or self.track, Source.HELD if held else Source.CARRIED, frame)


def _moved_by_flow(track: Track, before: Image, after: Image) -> Track | None:
    """None if flow cannot tell where the target went."""
    box = track.box
    if box is None:
        return track
    step = Patch.around(before, box, track.silhouette).follow(after)
    if step is None or not (visible := step.box.intersection(Box.of_frame(after))).area:
        return None
    region = track.region.relative_to(box).placed_in(step.box)
    silhouette = track.silhouette and track.silhouette.moved(box, step.box)
    return replace(track, box=visible, region=region, silhouette=silhouette)


class Pacer(Generic[Key]):
    """Runs one search at a time in a thread, and lets optical flow answer while it lasts.

    When a search ends, its boxes are carried through the frames that came meanwhile. Which frames
    are searched depends on the clock, so results do not repeat exactly. Frames are kept for that
    long, and must not be overwritten.
    """

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "search")
        """Other work for the same model goes here too, and takes turns with the searches."""
        self._search: Future[dict[Key, Track]] | None = None
        self._frames: list[Image] = []  # the one being searched, and those since
        self._answers: dict[Key, Answer] = {}
        self._last_call, self._last_cost = monotonic(), 0.0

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
        now = monotonic()
        patient_until, self._last_call = now + _PATIENCE * (now - self._last_call), now
        self._keep(targets)
        if self._search and (self._search.done() or not self._can_carry(frame)):
            self._collect(self._search, targets)
        if self._search:
            self._frames.append(frame)
            self._carry(frame)
            return self._answers

        new = self._search = self.thread.submit(self._run, targets, search)
        self._frames = [frame]
        if not wait([new], deadline).done and self._can_carry(frame):
            self._carry(frame)
            held = any(each.source is Source.HELD for each in self._answers.values())
            patience = None if self._last_cost > _LONGEST_HOLD else patient_until - monotonic()
            if not (held and wait([new], patience).done):
                return self._answers
        self._collect(new, targets)
        return self._answers

    def interrupt(self) -> None:
        """The next frame will not follow on from the last, so nothing is carried into it."""
        if self._search:
            self._collect(self._search, ())
        self._answers = {}

    def _run(
        self, targets: Sequence[Key], search: Callable[[], Sequence[Track]]
    ) -> dict[Key, Track]:
        began = monotonic()
        tracks = dict(zip(targets, search(), strict=True))
        self._last_cost = monotonic() - began
        return tracks

    def _keep(self, targets: Sequence[Key]) -> None:
        self._answers = {key: self._answers[key] for key in targets if key in self._answers}

    def _can_carry(self, frame: Image) -> bool:
        shapes = {answer.frame.shape for answer in self._answers.values()}
        return shapes == {frame.shape} and len(self._frames) < _MOST_FRAMES_AHEAD

    def _carry(self, frame: Image) -> None:
        self._answers = {key: answer.into(frame) for key, answer in self._answers.items()}

    def _collect(self, search: Future[dict[Key, Track]], targets: Sequence[Key]) -> None:
        """Wait for the search, and carry its result through the frames since."""
        searched, *since = self._frames
        self._search, self._frames = None, []
        tracks = search.result()
        self._answers = {key: Answer(tracks[key], Source.SEARCHED, searched) for key in tracks}
        self._keep(targets)
        for frame in since:
            self._carry(frame)


class PacedTracker:
    """A `Pacer` for one started tracker."""

    def __init__(self, tracker: Tracker, deadline: float) -> None:
        """`deadline` is the seconds to wait for the tracker's own answer."""
        self._tracker, self._deadline = tracker, deadline
        self._pacer = Pacer[Tracker]()

    def update(self, frame: Image, time: float | None = None) -> Track:
        checked_frame(frame)
        checked_time(time)
        tracker = self._tracker
        answers = self._pacer.update(
            frame, [tracker], lambda: [tracker.update(frame, time)], self._deadline
        )
        return answers[tracker].track
