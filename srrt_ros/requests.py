"""What operators ask for, whether by topic, service or click."""

from __future__ import annotations

import time
import zlib
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from srrt_core.geometry import Box, Image, Point
from srrt_ros.history import HeldImage, image_named
from srrt_ros.messages import ImageMessage, read_image


class Outcome(NamedTuple):
    success: bool
    reason: str


class Moment(NamedTuple):
    """The camera's newest image when a request came. It keeps no pixels alive."""

    number: int
    stamp: int
    lap: int


@dataclass(eq=False)
class Request:
    target_id: str
    outcome: Future[Outcome] = field(default_factory=Future, init=False)
    arrival: float = field(default_factory=time.monotonic, init=False)
    moment: Moment | None = field(default=None, init=False)
    """Set by the inbox; None if there had been no image."""

    def answer(self, success: bool, reason: str) -> None:
        self.outcome.set_result(Outcome(success, reason))


@dataclass(eq=False)
class StopRequest(Request):
    def covers(self, target_id: str) -> bool:
        return self.target_id in ("", target_id)


@dataclass(eq=False)
class StartRequest(Request):
    mark: Box | Point
    stamp: int = 0
    carried: ImageMessage | None = None
    """The image that the mark was made on."""
    awaited: bool = False
    """A caller waits for the outcome, so the request cannot wait for a camera."""
    _first_usable: int = field(default=0, init=False)

    @cached_property
    def content(self) -> tuple[object, ...]:
        """Equal for a request and its repeat."""
        picture = zlib.crc32(self.carried.data) if self.carried else None
        return self.target_id, self.mark, self.stamp, picture

    def find_image(self, images: Sequence[HeldImage]) -> tuple[HeldImage | None, Image] | None:
        """The held image to start on, unless one is carried, and the pixels; None until it comes.

        Raises `ValueError` if it never will.
        """
        if self.carried:
            return None, read_image(self.carried)
        for image in self._candidates(images):
            try:
                return image, read_image(image.message)
            except ValueError:
                self._first_usable = image.number + 1
        return None

    def _candidates(self, images: Sequence[HeldImage]) -> list[HeldImage]:
        first = self._first_usable or (self.moment.number if self.moment else 0)
        if self.stamp and images and not self._first_usable:
            try:
                named = image_named(self.stamp, images)
            except ValueError:
                # A box that came before the camera started could not have named a real image.
                if self.moment:
                    raise
            else:
                if named is None:
                    return []
                first = named.number
        return [image for image in images if image.number >= first]
