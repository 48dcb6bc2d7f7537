"""The frames of one image topic."""

from __future__ import annotations

import bisect
import itertools
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from srrt_core.datasets.bags.messages import decode, image_of
from srrt_core.datasets.bags.record import SECOND, Place, Record, Topic
from srrt_core.datasets.bags.storage import read_again
from srrt_core.datasets.source import DEFAULT_RATE, Frame, FrameSource
from srrt_core.geometry import in_colour


class Shot(NamedTuple):
    """What is known of an image without its pixels."""

    topic: Topic
    place: Place
    stamp: int
    received: int


@dataclass(frozen=True)
class BagFrames(FrameSource):
    storage: tuple[Path, ...]
    topic: str | None
    """None if the bag holds tracks but no images; the shots are then those that the tracks name."""
    shots: tuple[Shot, ...]
    lossy: bool = False
    """Whether the images are JPEG, and so perhaps not quite those that the tracker saw."""

    @cached_property
    def rate(self) -> float:
        return 1 / statistics.median(self._steps) if self._steps else DEFAULT_RATE

    @property
    def count(self) -> int:
        return len(self.shots)

    @property
    def files(self) -> tuple[Path, ...]:
        return self.storage

    @cached_property
    def stamps(self) -> tuple[int, ...]:
        return tuple(shot.stamp for shot in self.shots)

    @cached_property
    def times(self) -> list[float]:
        return [0.0, *itertools.accumulate(self._steps)]

    def between(self, start: int, stop: int | None) -> BagFrames:
        return replace(self, shots=self.shots[start:stop])

    def nearest(self, stamp: int, received: int = 0) -> int:
        """The index of the nearest stamp; of equal ones, the last that had come by `received`."""
        stamps, indices = self._by_stamp
        place = bisect.bisect_left(stamps, stamp)
        found = min(stamps[max(place - 1, 0) : place + 1], key=lambda near: abs(near - stamp))
        equal = indices[found]
        arrived = bisect.bisect_right(equal, received, key=lambda i: self.shots[i].received)
        return equal[max(arrived - 1, 0)]

    def stamped(self, stamp: int, received: int = 0) -> int | None:
        """As `nearest`, but None unless a frame has just that stamp."""
        index = self.nearest(stamp, received)
        return index if self.shots[index].stamp == stamp else None

    def newest(self, received: int) -> int:
        """The index of the last frame that had come by then, or else 0."""
        arrived = bisect.bisect_right(self.shots, received, key=lambda shot: shot.received)
        return max(arrived - 1, 0)

    def require_images(self) -> None:
        if self.topic is None:
            raise ValueError(f"{self.storage[0]}: holds tracks but no images to track in")

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        self.require_images()
        present, asked = itertools.tee(itertools.takewhile(lambda i: i < self.count, indices))
        contents = read_again(self.storage, (self.shots[index].place for index in asked))
        for index in present:
            shot = self.shots[index]
            try:
                record = Record(shot.topic, shot.received, next(contents))
                image = in_colour(image_of(decode(record)))
            except ValueError as error:
                where = f"{self.storage[0]}, {self.topic}, frame {index}"
                raise ValueError(f"{where}: {error}") from None
            yield Frame(index, self.times[index], image)

    @cached_property
    def _steps(self) -> list[float]:
        """Seconds between frames: by the stamps, or by arrival where those stand or run back."""
        gaps = (
            (after.stamp - before.stamp, after.received - before.received, SECOND / DEFAULT_RATE)
            for before, after in itertools.pairwise(self.shots)
        )
        return [next(gap for gap in choices if gap > 0) / SECOND for choices in gaps]

    @cached_property
    def _by_stamp(self) -> tuple[list[int], dict[int, list[int]]]:
        indices: dict[int, list[int]] = {}
        for index, shot in enumerate(self.shots):
            indices.setdefault(shot.stamp, []).append(index)
        return sorted(indices), indices
