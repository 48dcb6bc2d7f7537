"""SRRT: follow any object through a video, searching narrowly while locked on."""

from srrt_core.errors import SetupError
from srrt_core.geometry import Box
from srrt_core.track import State, Track
from srrt_core.tracker import Tracker, update_together

__all__ = ["Box", "SetupError", "State", "Track", "Tracker", "update_together"]
