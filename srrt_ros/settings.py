"""The tracker node's own settings, beside `TrackerSettings`."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from typing import Any

MAX_TARGETS = 16
_CLICKS = ("auto", "corners", "none")
_POSITIVE = "positive"


def _setting(default: Any, kind: type, description: str, allowed: str = "") -> Any:
    return field(default=default, metadata={"type": kind, "help": description, "allowed": allowed})


def _amount(default: float | None, description: str) -> Any:
    return _setting(default, float, description, _POSITIVE)


@dataclass(frozen=True)
class NodeSettings:
    """Each field's metadata holds its `type`, `help` and, in words, what is `allowed`."""

    deadline: float = _amount(
        0.01, "seconds to wait for the network before the box is carried into an image"
    )
    stale_timeout: float = _amount(
        0.5, "seconds without a usable image before the targets are reported lost"
    )
    history_seconds: float = _amount(3.0, "how long images are held for boxes that come late")
    history_megabytes: float = _amount(256.0, "the most memory that held images may take")
    max_targets: int = _setting(
        8,
        int,
        "targets followed at once; at 1 a new box replaces the target, else one more is refused",
        f"from 1 to {MAX_TARGETS}",
    )
    follow_id: str | None = _setting(
        None, str, "the target that the bearing and pose are of; without it, the newest"
    )
    clicks: str = _setting(
        "auto",
        str,
        "how a viewer starts a target: one click if the model gives masks, two corners, or never",
        f"one of {', '.join(_CLICKS)}",
    )
    rectified: bool = _setting(
        False, bool, "the images are undistorted, so the calibration's projection matrix applies"
    )
    depth_tolerance: float = _amount(
        0.05, "seconds by which a depth image's stamp may differ from the tracked image's"
    )
    target_width: float | None = _amount(None, "in metres, for a pose where there is no depth")
    target_height: float | None = _amount(None, "in metres, for a pose where there is no depth")
    debug_rate: float = _amount(10.0, "the most debug images that are drawn in a second")

    def __post_init__(self) -> None:
        valid = {
            "max_targets": 1 <= self.max_targets <= MAX_TARGETS,
            "clicks": self.clicks in _CLICKS,
        }
        for setting in fields(self):
            value, allowed = getattr(self, setting.name), setting.metadata["allowed"]
            if allowed == _POSITIVE and value is not None:
                valid[setting.name] = 0 < value < math.inf
            if not valid.get(setting.name, True):
                raise ValueError(f"{setting.name} must be {allowed}, not {value}")
