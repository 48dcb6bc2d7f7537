"""What makes a model: a base tracker, its weights, and how it is regulated and judged."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from srrt_core.bases import BaseTracker
from srrt_core.regulators.confidence import ConfidenceRule
from srrt_core.regulators.learned.regulator import LearnedRegulator
from srrt_core.runtime import Network
from srrt_core.thresholds import Thresholds
from srrt_core.weights import HubFile, PackagedFile

if TYPE_CHECKING:
    from srrt_core.models import Plan


@dataclass(frozen=True)
class Recipe:
    summary: str
    base: Callable[[Plan], BaseTracker]
    rule: ConfidenceRule = field(default_factory=lambda: ConfidenceRule((3.0, 6.0, 8.0)))
    glances: bool = True
    """The learned regulator is joined to the rule."""
    thresholds: Thresholds = field(default_factory=Thresholds)
    carry: int = 3
    """The usual `carry`. Raising it saves searches, and lets the box's size lag."""
    scout: str | None = None
    """A cheaper model that searches first, and carries the easy frames in place of correlation."""
    weights: HubFile | PackagedFile | None = None
    network: Callable[[Path, str, Path | None], Network] | None = None
    """From the weights' file, their hash and their ranges."""
    uses_device: bool = False
    """It has no `network`, yet runs on the plan's `torch_device`. With neither, it uses the CPU."""
    sole_regulator: type[LearnedRegulator] | None = None
    """It picks every frame's radius from those of the rule, which is not consulted."""
