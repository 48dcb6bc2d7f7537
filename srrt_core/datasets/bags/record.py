"""A message as a storage file holds it."""

from __future__ import annotations

from dataclasses import dataclass

SECOND = 1_000_000_000
"""In nanoseconds, the unit of stamps."""

RAW_IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
TARGET_INIT = "srrt/msg/TargetInit"
TRACK_ARRAY = "srrt/msg/TrackArray"
EVENT = "srrt/msg/Event"
DETECTION = "vision_msgs/msg/Detection2D"
DETECTION_ARRAY = "vision_msgs/msg/Detection2DArray"

UNREADABLE = "/unreadable"
"""Added to a camera's topic for the images that the recorder could not compress."""


@dataclass(frozen=True)
class Topic:
    name: str
    type: str
    definition: str = ""
    """The text of its .msg files, if the bag has it."""
    latched: bool = False
    """Whether a player should keep its messages for late subscribers. Only the writer uses it."""


@dataclass(frozen=True)
class Record:
    topic: Topic
    received: int
    """The recorder's clock."""
    data: bytes


class DamageError(Exception):
    """The rest of a storage file cannot be read."""
