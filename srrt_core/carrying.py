"""Takes a tracker's answer on into newer frames, while the tracker itself is busy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from srrt_core.bases import BaseTracker, Query
from srrt_core.bases.duet import SCOUT_RADIUS
from srrt_core.flow import follow_by_flow
from srrt_core.geometry import SAME_OBJECT, Box, Image, SearchRegion
from srrt_core.motion import roomy
from srrt_core.overview import Overview, pan_between
from srrt_core.track import State, Track

_SPOTTED = 0.4  # the score that it needs. Raising it gives more `LOST`, and fewer wrong boxes.
_LOOKS_APART = 3  # frames, for an unseen target. More looks would starve the search that it needs.
_MOST_FLOWED = 3  # frames between looks. Flow follows the scenery just as well as the target.

Spotter = Callable[[Image, Box], Box | None]
"""Where one target is near this box, by a quick look that changes nothing; None if unseen."""


def spot(base: BaseTracker, memory: Any, frame: Image, box: Box) -> Box | None:
    query = Query(memory, SearchRegion(roomy(box), SCOUT_RADIUS), thorough=True, rough=True)
    [sighting] = base.search(frame, [query])
    best = max(sighting.candidates, key=lambda each: each.score, default=None)
    return best.box if best and best.score >= _SPOTTED else None


def _after_jerk(last: Image, box: Box, frame: Image, spotter: Spotter) -> Box | None:
    """A second look, where the scenery has gone, if that is out of the first one's reach."""
    shift = pan_between(Overview.of(last), Overview.of(frame)).shift
    if shift is None or box.shifted(*shift).overlap(box) >= SAME_OBJECT:
        return None
    return spotter(frame, box.shifted(*shift))


class Source(Enum):
    SEARCHED = auto()
    """The tracker's own answer for this frame."""
    CARRIED = auto()
    """Its last answer, moved here by flow or a spotter; or lost, if they cannot see the target."""


@dataclass(frozen=True)
class Answer:
    track: Track
    source: Source
    frame: Image
    last_seen: Answer | None = None
    """The last with a box, if it is the spotter and not the tracker that has lost the target."""
    unseen_frames: int = 0
    flowed_frames: int = 0

    def into(self, frame: Image, spotter: Spotter | None) -> Answer | None:
        """None if only the tracker can tell. Flow fails on many a target that is in plain view."""
        seen = self.last_seen or self
        box = seen.track.box
        if box is None:
            return Answer(self.track, Source.CARRIED, frame)
        if frame.shape != seen.frame.shape:
            return None
        place, flowed = None, 0
        if seen is self and not (spotter and self.flowed_frames >= _MOST_FLOWED):
            place = follow_by_flow(self.frame, box, self.track.silhouette, frame)
            flowed = self.flowed_frames + 1 if place else 0
        # Two looks in one frame would make its answer late.
        turn = self.unseen_frames % _LOOKS_APART
        if place is None and spotter and turn == 0:
            place = spotter(frame, box)
        elif spotter and turn == 1:
            place = _after_jerk(seen.frame, box, frame, spotter)
        moved = seen.moved(place, frame, flowed) if place else None
        if moved or spotter is None:
            return moved
        lost = replace(seen.track, state=State.LOST, box=None, score=0.0, silhouette=None)
        return Answer(lost, Source.CARRIED, frame, seen, self.unseen_frames + 1)

    def checked(self, spotter: Spotter | None) -> Answer:
        """After a look at its own frame, if the next one would be due a look."""
        if spotter is None or self.flowed_frames < _MOST_FLOWED:
            return self
        return replace(self.into(self.frame, spotter) or self, unseen_frames=0)

    def through(self, frames: Sequence[Image], spotter: Spotter | None) -> Answer | None:
        """By flow through each; or by looks at two, which reach further and follow no scenery."""
        if spotter and len(frames) > 2:
            frames = [frames[len(frames) // 2 - 1], frames[-1]]
        answer: Answer | None = self
        for frame in frames:
            due = answer and replace(answer, unseen_frames=0, flowed_frames=_MOST_FLOWED)
            answer = due and due.into(frame, spotter)
            if answer and answer.last_seen:  # nobody waits, so the second look follows at once
                answer = answer.into(frame, spotter)
        return answer

    def moved(self, place: Box, frame: Image, flowed_frames: int = 0) -> Answer | None:
        track, visible = self.track, place.intersection(Box.of_frame(frame))
        if track.box is None or not visible.area:
            return None
        region = track.region.relative_to(track.box).placed_in(place)
        silhouette = track.silhouette and track.silhouette.moved(track.box, place)
        moved = replace(track, box=visible, region=region, silhouette=silhouette)
        return Answer(moved, Source.CARRIED, frame, flowed_frames=flowed_frames)
