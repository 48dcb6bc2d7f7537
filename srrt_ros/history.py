"""The last few seconds of images, so that a box can start on the one it was drawn on."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from srrt_ros.messages import SECOND, ImageMessage, read_stamp

# Seconds by which a stamp may lie outside the held images and still mean the nearest. Raising it
# forgives more clock error, and starts more boxes on an image in which the target has moved.
_STAMP_TOLERANCE = 0.1
# A stamp further ahead of the camera than this is from another clock, and not worth waiting for.
_MAX_LEAD_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class HeldImage:
    number: int
    """From 0, in order of arrival."""
    message: ImageMessage
    """Not decoded, because a tracker that is slower than the camera skips images."""
    arrival: float
    """On the monotonic clock."""
    time: float
    """Seconds since the first image. It follows the stamps, but never stands or runs backwards."""
    lap: int
    """How often the stamps have jumped backwards. They can be compared only within one lap."""

    @property
    def stamp(self) -> int:
        return read_stamp(self.message.header.stamp)


class ImageHistory:
    """Holds the newest image, and older ones within both limits."""

    def __init__(self, seconds: float, megabytes: float) -> None:
        self.images: deque[HeldImage] = deque()
        self._bytes = 0
        self.limit(seconds, megabytes)

    def limit(self, seconds: float, megabytes: float) -> None:
        """From the next image on."""
        self._seconds, self._capacity = seconds, megabytes * 2**20

    def add(self, message: ImageMessage, arrival: float) -> None:
        number, time, lap = 0, 0.0, 0
        if self.images:
            last = self.images[-1]
            step = (read_stamp(message.header.stamp) - last.stamp) / SECOND
            number, lap = last.number + 1, last.lap + (step < 0)
            time = last.time + (step if step > 0 else arrival - last.arrival)
        self.images.append(HeldImage(number, message, arrival, time, lap))
        self._bytes += len(message.data)
        while len(self.images) > 1 and (
            self._bytes > self._capacity or arrival - self.images[0].arrival > self._seconds
        ):
            self._bytes -= len(self.images.popleft().message.data)


def image_named(stamp: int, images: Sequence[HeldImage]) -> HeldImage | None:
    """The image nearest to `stamp`, or None if the one that it names is still to come."""
    newest = images[-1]
    # Newest first, because a looping bag repeats its stamps.
    nearest = min(reversed(images), key=lambda image: abs(image.stamp - stamp))
    lead = (stamp - newest.stamp) / SECOND
    if nearest is newest and 0 < lead <= _MAX_LEAD_SECONDS:
        return None
    stamps = [image.stamp for image in images]
    if max(min(stamps) - stamp, stamp - max(stamps)) > _STAMP_TOLERANCE * SECOND:
        raise ValueError(
            f"its stamp is {abs(lead):.2f} s {'ahead of' if lead > 0 else 'behind'} the newest "
            f"image, and {newest.time - images[0].time:.2f} s of images are held; "
            "a zero stamp means the newest, and ~/start can carry the image"
        )
    return nearest
