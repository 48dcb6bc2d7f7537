"""Takes a tracker's answer on into newer frames, while the tracker itself is busy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from srrt_core.flow import follow_by_flow
from srrt_core.geometry import Box, Image
from srrt_core.track import Silhouette, Track

MOST_FLOWED = 15  # frames. Flow follows the scenery just as well as the target.


class Moment(NamedTuple):
    frame: Image
    time: float | None


class Source(Enum):
    SEARCHED = auto()
    """The tracker's own answer for this frame."""
    CARRIED = auto()
    """An understudy's, or the tracker's last one moved here."""


@dataclass(frozen=True)
class Answer:
    """One that optical flow carries."""

    track: Track
    source: Source
    frame: Image
    age: int = 0

    def into(self, moment: Moment) -> Answer | None:
        """None if only the tracker can tell."""
        track, frame = self.track, moment.frame
        if track.box is None:
            return Answer(track, Source.CARRIED, frame)
        if frame.shape != self.frame.shape or self.age >= MOST_FLOWED:
            return None
        place = follow_by_flow(self.frame, track.box, track.silhouette, frame)
        moved = place and moved_to(track, place, frame)
        return Answer(moved, Source.CARRIED, frame, self.age + 1) if moved else None

    def through(self, moments: Sequence[Moment]) -> Answer | None:
        answer: Answer | None = self
        for moment in moments:
            answer = answer and answer.into(moment)
        return answer


def moved_to(track: Track, place: Box, frame: Image) -> Track | None:
    """With its region and mask. None if it has no box, or `place` is outside the frame."""
    visible = place.intersection(Box.of_frame(frame))
    if track.box is None or not visible.area:
        return None
    region = track.region.relative_to(track.box).placed_in(place)
    if silhouette := track.silhouette:
        area = silhouette.moved(track.box, place).area
        silhouette = Silhouette.over(frame, area, silhouette.logits)  # its size may have changed
    return replace(track, box=visible, region=region, silhouette=silhouette)
