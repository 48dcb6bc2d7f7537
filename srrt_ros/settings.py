"""The tracker node's own settings, beside `TrackerSettings`."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, field


def _limit(default: float, description: str) -> float:
    return field(default=default, metadata={"type": float, "help": description})


@dataclass(frozen=True)
class NodeSettings:
    deadline: float = _limit(
        0.01, "seconds to wait for the network before optical flow answers for an image"
    )
    stale_timeout: float = _limit(
        0.5, "seconds without a usable image before the target is reported lost"
    )
    history_seconds: float = _limit(3.0, "how long images are held for boxes that come late")
    history_megabytes: float = _limit(256.0, "the most memory that held images may take")

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 < value < math.inf:
                raise ValueError(f"{name} must be positive, not {value}")
