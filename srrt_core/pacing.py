"""Answers every frame of a live camera on time, though one search takes several frames."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace

from srrt_core.bases.flow import Patch
from srrt_core.geometry import Box, Image
from srrt_core.inputs import checked_frame, checked_time
from srrt_core.track import Track
from srrt_core.tracker import Tracker

# Frames answered during one search. Raising it suits slower computers, and leaves a box unchecked
# for longer.
_MOST_FRAMES_AHEAD = 12


@dataclass(frozen=True)
class _Carried:
    """A track, and what flow needs to move it on."""

    track: Track
    frame: Image

    def into(self, frame: Image) -> _Carried | None:
        """None if flow cannot tell where the target went."""
        track, box = self.track, self.track.box
        if box is None:
            return _Carried(track, frame)
        if frame.shape != self.frame.shape:
            return None
        step = Patch.around(self.frame, box, track.silhouette).follow(frame)
        if step is None or not (visible := step.box.intersection(Box.of_frame(frame))).area:
            return None
        region = track.region.relative_to(box).placed_in(step.box)
        silhouette = track.silhouette and track.silhouette.moved(box, step.box)
        return _Carried(replace(track, box=visible, region=region, silhouette=silhouette), frame)


class PacedTracker:
    """Runs a started tracker in a thread, and lets optical flow answer while it is busy.

    When a search ends, its box is carried through the frames that came meanwhile. Which frames are
    searched depends on the clock, so results do not repeat exactly. Frames are kept for that long,
    and must not be overwritten.
    """

    def __init__(self, tracker: Tracker, deadline: float) -> None:
        """`deadline` is the seconds to wait for the tracker's own answer."""
        self._tracker, self._deadline = tracker, deadline
        self._carried: _Carried | None = None
        self._thread = ThreadPoolExecutor(1, "search")
        self._search: Future[Track] | None = None
        self._frames: list[Image] = []  # the one being searched, and those since

    def update(self, frame: Image, time: float | None = None) -> Track:
        """Waits past the deadline only if flow cannot answer."""
        checked_frame(frame)
        checked_time(time)
        if self._search and self._search.done():
            self._catch_up(self._search)
        if self._search:
            self._frames.append(frame)
            if track := self._carry_into(frame):
                return track
            self._frames.pop()
            self._catch_up(self._search)
        search = self._search = self._thread.submit(self._tracker.update, frame, time)
        self._frames = [frame]
        if not wait([search], self._deadline).done and (track := self._carry_into(frame)):
            return track
        self._catch_up(search)
        return search.result()

    def _carry_into(self, frame: Image) -> Track | None:
        may_run_ahead = len(self._frames) <= _MOST_FRAMES_AHEAD
        self._carried = self._carried.into(frame) if self._carried and may_run_ahead else None
        return self._carried.track if self._carried else None

    def _catch_up(self, search: Future[Track]) -> None:
        """Wait for the search, and carry its result through the frames since."""
        searched, *since = self._frames
        self._search, self._frames = None, []
        self._carried = _Carried(search.result(), searched)
        for frame in since:
            self._carried = self._carried.into(frame) if self._carried else None
