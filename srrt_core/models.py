"""Loads a model: its weights, the runtime for this machine, and its regulator."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from srrt_core.bases import BaseTracker, Query, Segmenter
from srrt_core.bases.duet import Duet
from srrt_core.bases.relay import Relay
from srrt_core.catalogue import find_recipe
from srrt_core.checkpoint import refuse_checkpoint
from srrt_core.geometry import Box, SearchRegion
from srrt_core.recipe import Recipe
from srrt_core.regulators import Regulator
from srrt_core.regulators.joined import JoinedRegulator
from srrt_core.regulators.learned import passes as regulator_passes
from srrt_core.regulators.learned.regulator import LearnedRegulator
from srrt_core.runtime import Network, Program, Runtime
from srrt_core.runtime.cache import digest
from srrt_core.runtime.devices import choose_device, choose_runtime, choose_threads
from srrt_core.settings import TrackerSettings
from srrt_core.thresholds import Thresholds
from srrt_core.weights import HubFile, PackagedFile, find_ranges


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
    understudy: Model | None = None
    """Its scout on its own, which is much quicker."""


@dataclass(frozen=True)
class Plan:
    """What settings come to on this machine, before any network is loaded."""

    settings: TrackerSettings
    recipe: Recipe
    weights: Path | None
    weights_hash: str
    network: Network | None
    runtime: Runtime
    threads: int
    torch_device: str = "cpu"

    @classmethod
    def of(cls, settings: TrackerSettings) -> Plan:
        recipe = find_recipe(settings.model)
        runs_anywhere = recipe.network or recipe.uses_device
        is_asked = settings.device != "auto"
        device = choose_device(settings.device) if runs_anywhere or is_asked else "cpu"
        if device != "cpu" and not runs_anywhere:
            raise ValueError(f"{settings.model} runs on the CPU only")
        given = Path(settings.weights).expanduser() if settings.weights else None
        weights = recipe.weights.locate(given) if recipe.weights else given
        if weights and given and isinstance(recipe.weights, HubFile):
            refuse_checkpoint(weights, settings.model)
        weights_hash = digest([weights]) if weights and weights.is_file() else ""
        network = None
        if recipe.network and weights:
            network = recipe.network(weights, weights_hash, find_ranges(weights_hash))
        threads = choose_threads(settings.threads)
        runtime = choose_runtime(device, settings.runtime == "tuned", threads)
        return cls(settings, recipe, weights, weights_hash, network, runtime, threads, device)

    @property
    def device(self) -> str:
        return self.runtime.describe(self.network) if self.network else self.torch_device

    @property
    def regulator_weights(self) -> Path:
        return PackagedFile("regulator").locate(self.settings.regulator)

    def programs(self) -> Mapping[str, Program]:
        """The passes of the recipe's network, ready to run."""
        return self.runtime.load(self.network) if self.network else {}

    def learned_regulator(self) -> LearnedRegulator:
        network, shape = regulator_passes.network(self.regulator_weights)
        kind = self.recipe.sole_regulator or LearnedRegulator
        return kind(self.runtime.load(network), shape, self.recipe.rule.radii)

    @property
    def scout(self) -> Plan | None:
        if not (name := self.recipe.scout):
            return None
        return Plan.of(replace(self.settings, model=name, weights=None, device=self.torch_device))

    def _carried(self, base: BaseTracker) -> tuple[BaseTracker, Model | None]:
        """With its shortcut for easy frames, and any understudy."""
        carry = self.recipe.carry if self.settings.carry is None else self.settings.carry
        if plan := self.scout:
            recipe, scout = plan.recipe, plan.recipe.base(plan)
            understudy = Model(Relay(scout, recipe.carry), recipe.rule, recipe.thresholds)
            return Duet(scout, base, carry), understudy
        return Relay(base, carry) if carry else base, None

    def load(self) -> Model:
        recipe = self.recipe
        wanted = recipe.glances or recipe.sole_regulator or self.settings.regulator
        learned = self.learned_regulator() if wanted else None
        regulator: Regulator = recipe.rule
        if learned:
            regulator = learned if recipe.sole_regulator else JoinedRegulator(recipe.rule, learned)
        base = recipe.base(self)
        joined, understudy = self._carried(base)
        model = Model(
            joined,
            regulator,
            recipe.thresholds,
            self.device,
            self.weights_hash,
            base if isinstance(base, Segmenter) else None,
            understudy,
        )
        _warm_up(model)
        return model


def _warm_up(model: Model) -> None:
    """A first run allocates and picks kernels, which a real target should not wait for."""
    frame, box = np.zeros((192, 192, 3), np.uint8), Box(64, 64, 64, 64)
    region = SearchRegion(box, model.regulator.narrowest)
    memory, _ = model.base.start(frame, box, region)
    model.base.search(frame, [Query(memory, region)])
    model.regulator.started(frame, box).glanced(frame, box).choose(frame, box)


def _tracking_code() -> list[Path]:
    """The source that decides a track: the loop's modules, and the packages that it runs on."""
    root = Path(__file__).parent
    modules = (
        "alibis catalogue geometry hindsight hunches inputs judge loop models motion neighbours "
        "overview palette paper_models recipe searches sweep target thresholds track tracker"
    )
    packages = ("bases", "regulators", "runtime")
    return [root / f"{name}.py" for name in modules.split()] + sorted(
        file for name in packages for file in (root / name).rglob("*.py")
    )


def fingerprint(settings: TrackerSettings) -> str:
    """Changes with whatever could change a track: weights, settings, runtime or code."""
    plan = Plan.of(settings)
    files = [*_tracking_code(), Path(inspect.getfile(plan.recipe.base)), plan.regulator_weights]
    if plan.network and plan.network.ranges:
        files.append(plan.network.ranges)
    if (scout := plan.scout) and scout.weights:
        files.append(scout.weights)
    decisive = replace(settings, weights=None, regulator=None, device="auto", threads=None)
    identity = plan.weights_hash, plan.network and plan.network.identity
    return digest(files, identity, decisive, bool(settings.regulator), plan.device)
