"""What a peer reports for one frame."""

from __future__ import annotations

import math
from dataclasses import dataclass

from srrt_core.geometry import Box


@dataclass(frozen=True)
class PeerAnswer:
    box: Box | None
    score: float
    radius: float = math.nan
    """Peers do not say how widely they searched."""
