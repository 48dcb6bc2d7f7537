"""A model or peer with its settings, as `--model NAME:KEY=VALUE,…` names it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import cv2

from srrt_core.evaluation.peers import OPENCV_PEERS, PEERS, STOCK_SAM2, Follower
from srrt_core.regulators.confidence import ConfidenceRule
from srrt_core.regulators.foresight import Foresight
from srrt_core.regulators.oracle import Oracle
from srrt_core.runtime.cache import digest
from srrt_core.settings import MAX_RADIUS, MIN_RADIUS, TrackerSettings

_SETTING_TYPES = {f.name: f.metadata["type"] for f in fields(TrackerSettings) if f.name != "model"}
_SETTING_TYPES |= {"locking": float, "targets": int}
_MOST_TARGETS = 64
_REGULATORS = ("oracle", "rule", "learned", "foresight")
_PEER_SETTINGS = dict.fromkeys(OPENCV_PEERS, ("weights", "threads")) | {
    STOCK_SAM2: ("weights", "threads", "device")
}


@dataclass(frozen=True)
class Loaded:
    follower: Follower
    oracle: Oracle | None = None
    """The follower's regulator, if it must be told the truth."""


@dataclass(frozen=True)
class Contender:
    label: str
    settings: TrackerSettings
    oracle: tuple[float, ...] = ()
    """Radii for the oracle to pick from, in place of the model's own regulator."""
    rule: tuple[float, ...] = ()
    """Radii for the confidence rule to widen through, in place of the model's own regulator."""
    learned: tuple[float, ...] = ()
    """Radii for the learned regulator to pick from, on its own as in the paper."""
    foresight: tuple[float, ...] = ()
    """As `rule`, but starting at the radius that was foreseen, between the first two."""
    locking: float | None = None
    """That regulator's locking-state threshold K, in place of its usual one."""
    targets: int = 1
    """How many are tracked together. Only the first is scored."""

    def __post_init__(self) -> None:
        if bool(self.settings.radius) + sum(map(bool, self.regulation)) > 1:
            raise ValueError(f"give only one of radius, {', '.join(_REGULATORS)}")
        if len(self.foresight) == 1:
            raise ValueError("foresight takes at least two radii")
        if self.locking is not None and not (self.learned and self.locking >= 1):
            raise ValueError("locking goes with learned, and is at least 1")
        if not 1 <= self.targets <= _MOST_TARGETS:
            raise ValueError(f"targets must be from 1 to {_MOST_TARGETS}")
        for radius in sum(self.regulation, ()):
            if not MIN_RADIUS <= radius <= MAX_RADIUS:
                raise ValueError(f"radii must be from {MIN_RADIUS:g} to {MAX_RADIUS:g}")

    @classmethod
    def parse(cls, text: str, defaults: TrackerSettings, peers: Path | None = None) -> Contender:
        """Read `NAME` or `NAME:KEY=VALUE,…`. `peers` holds the networks of OpenCV's trackers."""
        name, _, listed = text.partition(":")
        _check_name(name)
        allowed = _PEER_SETTINGS.get(name, (*_SETTING_TYPES, *_REGULATORS))
        values = {key: value for key, value in asdict(defaults).items() if key in allowed}
        if name in OPENCV_PEERS or (name == "vittrack" and peers):
            values["weights"] = peers
        try:
            for pair in filter(None, listed.split(",")):
                key, _, value = pair.partition("=")
                if key not in allowed:
                    raise ValueError(f"no setting {key!r}; {name} has {', '.join(allowed)}")
                values[key] = _read_value(key, value)
            return cls(text, TrackerSettings(model=name)).variant(text, **values)
        except ValueError as error:
            raise ValueError(f"--model {text}: {error}") from None

    @property
    def regulation(self) -> list[tuple[float, ...]]:
        """The radii of each regulator that can replace the model's own."""
        return [getattr(self, name) for name in _REGULATORS]

    @property
    def is_peer(self) -> bool:
        return self.settings.model in PEERS

    def variant(self, label: str, **changes: Any) -> Contender:
        """Its settings with `changes`, which may name its other fields too."""
        radii = {key: changes.pop(key, ()) for key in _REGULATORS}
        own = {"locking": changes.pop("locking", None), "targets": changes.pop("targets", 1)}
        return Contender(label, replace(self.settings, **changes), **radii, **own)

    def fingerprint(self) -> str:
        """Changes whenever the weights, settings or code behind its boxes or times change."""
        files: list[Path] = []
        if self.is_peer:
            identity, files = self._peer_class().made_of(self.settings)
        else:
            from srrt_core.models import fingerprint

            identity = fingerprint(self.settings)
        own = self.regulation, self.locking, self.targets
        return digest(files, identity, self.settings.model, self.settings.threads, own)

    def load(self) -> Loaded:
        if self.settings.threads:
            cv2.setNumThreads(self.settings.threads)
        if self.is_peer:
            return Loaded(self._peer_class()(self.settings))

        from srrt_core.evaluation.company import Company
        from srrt_core.models import Plan
        from srrt_core.tracker import Tracker

        oracle = Oracle(self.oracle) if self.oracle else None
        keywords = asdict(self.settings)
        if oracle or self.rule:
            keywords["regulator"] = oracle or ConfidenceRule(self.rule)
        if self.foresight:
            keywords["regulator"] = Foresight(self.foresight)
        if self.learned:
            usual = Plan.of(self.settings).learned_regulator()
            locking = self.locking or usual.locking
            keywords["regulator"] = replace(usual, radii=self.learned, locking=locking)
        tracker = Tracker(**keywords)
        return Loaded(Company(tracker, self.targets) if self.targets > 1 else tracker, oracle)

    def _peer_class(self) -> Any:
        if self.settings.model == STOCK_SAM2:
            from srrt_core.evaluation.peers.stock_sam2 import StockSam2

            return StockSam2

        from srrt_core.evaluation.peers.opencv import OpenCvPeer

        return OpenCvPeer


def _check_name(name: str) -> None:
    if name in PEERS:
        return

    from srrt_core.catalogue import model_names

    if name not in (models := model_names()):
        raise ValueError(f"no model or peer {name!r}; there are {', '.join([*models, *PEERS])}")


def _read_value(key: str, text: str) -> Any:
    try:
        if key in _REGULATORS:
            return tuple(sorted(map(float, text.split("/"))))
        if _SETTING_TYPES[key] is bool:
            return {"true": True, "false": False}[text.lower()]
        if text:
            return _SETTING_TYPES[key](text)
    except (KeyError, ValueError):
        pass
    examples = {bool: "true or false", int: "a whole number", float: "a number", str: "a value"}
    wanted = "radii such as 2/4/6" if key in _REGULATORS else examples[_SETTING_TYPES[key]]
    raise ValueError(f"{key} takes {wanted}, not {text!r}")
