"""A quick tracker that answers every frame for a slow one, whose late results correct it.

It has a judge of its own: a bare look or flow would hand the box to whatever covers the target.
"""

from __future__ import annotations

from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace

from srrt_core.carrying import Answer, Moment, Source, moved_to
from srrt_core.geometry import Box
from srrt_core.track import State, Track
from srrt_core.tracker import Tracker

# The overlap from which a result only corrects the understudy's box. Raising it starts more of
# them anew, which then forget the look-alikes that they knew.
_AGREEING = 0.4
# Narrow searches for a lost target before each wide one. Raising it regains a half-hidden target
# sooner, and a distant one later.
_NARROW_TRIES = 4


class Understudy:
    """To stay on time, it searches widely only for a lost target, and then in another thread."""

    def __init__(
        self, tracker: Tracker, first: Track, principal: Tracker, seeker: Executor
    ) -> None:
        self._tracker, self._principal, self._seeker = tracker, principal, seeker
        self._last, self._radius = first, first.radius
        self._misses = 0
        self._seeking: Future[Track] | None = None

    def update(self, moment: Moment) -> Track:
        """Its `times_refound` counts this frame alone."""
        before = self._last.times_refound
        if self._seeking and self._seeking.done():
            self._last, self._seeking, self._misses = self._seeking.result(), None, 0
        if not self._seeking:
            if self._misses >= _NARROW_TRIES and self._principal.redetect:
                self._seeking = self._seeker.submit(self._search, moment, None)
            else:
                self._last = self._search(moment, self._radius)
                self._misses = 0 if self._last.box else self._misses + 1
        return replace(self._last, times_refound=self._last.times_refound - before)

    def _search(self, moment: Moment, radius: float | None) -> Track:
        self._tracker.retune(radius=radius, redetect=radius is None)
        return self._tracker.update(*moment)


@dataclass(frozen=True, kw_only=True)
class Understudied(Answer):
    """Only the newest of those that share an understudy can be taken on."""

    understudy: Understudy
    guess: Box | None
    """Its box in this frame."""
    confirmed: Track
    """The slow tracker's last with a box."""
    correction: Box = Box(0.0, 0.0, 1.0, 1.0)
    """The box to report, relative to the understudy's."""
    is_alone: bool = False
    """The slow tracker has lost the target since, in a late result."""

    def into(self, moment: Moment) -> Understudied:
        frame, own = moment.frame, self.understudy.update(moment)
        moved = own.box and moved_to(self.confirmed, self.correction.placed_in(own.box), frame)
        lost = replace(self.track, state=State.LOST, box=None, silhouette=None)
        track = replace(
            own if own.is_given_up else moved or lost,
            score=own.score,
            times_refound=self.track.times_refound + own.times_refound,
        )
        return replace(self, track=track, source=Source.CARRIED, frame=frame, guess=own.box)

    def reviewed(self, track: Track, is_late: bool) -> Understudied | None:
        """With the slow tracker's result for this frame; None if that overrules the understudy."""
        searched = replace(self, track=track, source=Source.SEARCHED)
        if track.box is None:
            # A tracker that misses frames often loses a target in plain view, or even gives it up.
            if is_late or self.is_alone:
                return replace(self if self.guess or track.is_given_up else searched, is_alone=True)
            return None if self.guess else searched
        if self.guess is None or self.guess.overlap(track.box) < _AGREEING:
            return None
        correction = track.box.relative_to(self.guess)
        return replace(searched, confirmed=track, correction=correction, is_alone=False)


def cast(principal: Tracker, seeker: Executor, searched: Answer) -> Understudied | None:
    """`principal`'s answer with a new understudy, if it has one and that can start there."""
    track, frame = searched.track, searched.frame
    if not (track.box and (tracker := principal.new_understudy())):
        return None
    try:
        first = tracker.init(frame, track.box)
    except ValueError:  # too little of the box is in the frame
        return None
    understudy = Understudy(tracker, first, principal, seeker)
    return Understudied(
        track, searched.source, frame, understudy=understudy, guess=track.box, confirmed=track
    )
