"""A quick tracker that answers every frame for a slow one, whose late results correct it.

It has a judge of its own: a bare look or flow would hand the box to whatever covers the target.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from srrt_core.carrying import Answer, Moment, Source, moved_to
from srrt_core.geometry import Box
from srrt_core.track import State, Track
from srrt_core.tracker import Tracker

# The overlap from which a result only corrects the understudy's box. Raising it starts more of
# them anew, which then forget the look-alikes that they knew.
_AGREEING = 0.4


def _is_given_up(track: Track) -> bool:
    return not track.radius


class Understudy:
    def __init__(self, tracker: Tracker, moment: Moment, box: Box) -> None:
        self._tracker = tracker
        self._last = tracker.init(moment.frame, box)

    def update(self, moment: Moment) -> Track:
        """Its `times_refound` counts this frame alone."""
        before, self._last = self._last, self._tracker.update(*moment)
        return replace(self._last, times_refound=self._last.times_refound - before.times_refound)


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

    def into(self, moment: Moment) -> Understudied:
        frame, own = moment.frame, self.understudy.update(moment)
        moved = own.box and moved_to(self.confirmed, self.correction.placed_in(own.box), frame)
        lost = replace(self.track, state=State.LOST, box=None, silhouette=None)
        track = replace(
            own if _is_given_up(own) else moved or lost,
            score=own.score,
            times_refound=self.track.times_refound + own.times_refound,
        )
        return replace(self, track=track, source=Source.CARRIED, frame=frame, guess=own.box)

    def reviewed(self, track: Track, is_late: bool) -> Understudied | None:
        """With the slow tracker's result for this frame; None if that overrules the understudy."""
        # Patience runs out by the loss that was reported, which is the understudy's.
        if _is_given_up(track) or (is_late and _is_given_up(self.track)):
            return self
        searched = replace(self, track=track, source=Source.SEARCHED)
        if track.box is None:
            # A tracker that misses frames often loses a target that is in plain view.
            return searched if is_late or self.guess is None else None
        if self.guess is None or self.guess.overlap(track.box) < _AGREEING:
            return None
        return replace(searched, confirmed=track, correction=track.box.relative_to(self.guess))


def cast(tracker: Tracker, track: Track, moments: Sequence[Moment]) -> Answer | None:
    """An understudy that starts on the first moment's `track`, and is brought to the last."""
    first, *since = moments
    if track.box is None:
        return None
    with suppress(ValueError):  # too little of the box is in the frame to start on
        understudy = Understudy(tracker, first, track.box)
        started = Understudied(
            track,
            Source.SEARCHED,
            first.frame,
            understudy=understudy,
            guess=track.box,
            confirmed=track,
        )
        return started.through(since)
    return None
