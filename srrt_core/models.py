"""The named pairings of a base tracker and a regulator, and how they are loaded."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from srrt_core.bases import BaseTracker, Query, Segmenter
from srrt_core.bases.relay import Relay
from srrt_core.bases.sam2 import passes as sam2_passes
from srrt_core.bases.sam2.base import Sam2Base
from srrt_core.geometry import Box, SearchRegion
from srrt_core.judge import Thresholds
from srrt_core.regulators import Regulator
from srrt_core.regulators.confidence import ConfidenceRule
from srrt_core.runtime import Network, Program, Runtime
from srrt_core.runtime.cache import digest
from srrt_core.runtime.devices import choose_device, choose_runtime
from srrt_core.settings import TrackerSettings
from srrt_core.weights import HubFile, find_ranges


@dataclass(frozen=True)
class Model:
    """A loaded model. Any number of trackers can share one."""

    base: BaseTracker
    regulator: Regulator
    thresholds: Thresholds = field(default_factory=Thresholds)
    device: str = "cpu"
    """The device and precision, for people to read."""
    weights_hash: str = ""
    segmenter: Segmenter | None = None


@dataclass(frozen=True)
class Recipe:
    summary: str
    weights: HubFile
    network: Callable[[Path, str, Path | None], Network]
    """From the weights' file, their hash and their ranges."""
    base: Callable[[Mapping[str, Program]], BaseTracker]
    regulator: Regulator


MODELS = {
    "sam2": Recipe(
        "SAM 2.1 tiny on the search region; gives masks",
        HubFile("facebook/sam2.1-hiera-tiny", "model.safetensors", megabytes=156),
        sam2_passes.network,
        Sam2Base,
        ConfidenceRule(radii=(3.0, 6.0)),
    ),
}


@dataclass(frozen=True)
class Plan:
    """What settings come to on this machine, before any network is loaded."""

    recipe: Recipe
    weights: Path
    weights_hash: str
    network: Network
    runtime: Runtime
    carry: int

    @classmethod
    def of(cls, settings: TrackerSettings) -> Plan:
        if settings.model not in MODELS:
            raise ValueError(
                f"there is no model {settings.model!r}; choose from {', '.join(MODELS)}"
            )
        recipe = MODELS[settings.model]
        device = choose_device(settings.device)
        weights = recipe.weights.locate(settings.weights)
        weights_hash = digest([weights])
        return cls(
            recipe,
            weights,
            weights_hash,
            recipe.network(weights, weights_hash, find_ranges(weights_hash)),
            choose_runtime(device, settings.runtime == "tuned", settings.threads),
            settings.carry,
        )

    def load(self) -> Model:
        base = self.recipe.base(self.runtime.load(self.network))
        relay = Relay(base, self.carry)
        _warm_up(relay)
        return Model(
            relay,
            self.recipe.regulator,
            device=self.runtime.describe(self.network),
            weights_hash=self.weights_hash,
            segmenter=base if isinstance(base, Segmenter) else None,
        )


def _warm_up(base: BaseTracker) -> None:
    """A first run allocates and picks kernels, which a real target should not wait for."""
    frame, box = np.zeros((192, 192, 3), np.uint8), Box(64, 64, 64, 64)
    region = SearchRegion(box, 3)
    memory, _ = base.start(frame, box, region)
    base.search(frame, [Query(memory, region)])


def _tracking_code() -> list[Path]:
    """The source that decides a track: the loop's modules, and the packages that it runs on."""
    root = Path(__file__).parent
    modules = (
        "geometry",
        "inputs",
        "judge",
        "loop",
        "models",
        "motion",
        "sweep",
        "target",
        "track",
        "tracker",
    )
    packages = ("bases", "regulators", "runtime")
    return [root / f"{name}.py" for name in modules] + sorted(
        file for name in packages for file in (root / name).rglob("*.py")
    )


def fingerprint(settings: TrackerSettings) -> str:
    """Changes with whatever could change a track: weights, settings, runtime or code."""
    plan = Plan.of(settings)
    ranges = [plan.network.ranges] if plan.network.ranges else []
    decisive = replace(settings, weights=None, device="auto", threads=None)
    device = plan.runtime.describe(plan.network)
    return digest(_tracking_code() + ranges, plan.weights_hash, decisive, device)
