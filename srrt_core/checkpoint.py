"""The file that `srrt train` writes: safetensors, with what is needed to rebuild the network.

Its metadata holds `format`, `architecture`, `settings`, `training` and the tensors' `sha256`.
Tensors with a "/" in their names are activation ranges; the others are the weights.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from srrt_core.errors import SetupError
from srrt_core.files import write_whole
from srrt_core.runtime import Array

FORMAT = "1"

Settings = TypeVar("Settings")
Module = TypeVar("Module", bound=Any)


def _checksum(tensors: Mapping[str, Array], settings: str) -> str:
    hashed = hashlib.sha256(settings.encode())
    for name in sorted(tensors):
        hashed.update(name.encode() + tensors[name].tobytes())
    return hashed.hexdigest()


@dataclass(frozen=True)
class Checkpoint:
    architecture: str
    settings: Mapping[str, Any]
    tensors: Mapping[str, Array]
    training: Mapping[str, Any] = field(default_factory=dict)
    """How it was made, for people to read."""

    def write(self, file: Path) -> None:
        settings = json.dumps(self.settings)
        # safetensors stores an array's buffer as it lies, whatever its strides.
        tensors = {name: np.require(each, requirements="C") for name, each in self.tensors.items()}
        metadata = {
            "format": FORMAT,
            "architecture": self.architecture,
            "settings": settings,
            "training": json.dumps(self.training),
            "sha256": _checksum(tensors, settings),
        }
        write_whole(file, save(tensors, metadata))

    @classmethod
    def read(cls, file: Path, architecture: str) -> Checkpoint:
        """Raises `SetupError` unless the file is whole, and of this architecture."""
        if not file.is_file():
            raise SetupError(f"there is no checkpoint at {file}")
        try:
            with safe_open(file, "numpy") as stored:
                facts = stored.metadata() or {}
                _check_kind(file, facts, architecture)
                tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        except SafetensorError as error:
            raise SetupError(f"{file} is damaged, or is not a checkpoint: {error}") from None
        if facts.get("sha256") != _checksum(tensors, facts.get("settings", "")):
            raise SetupError(f"{file} is damaged: its contents do not match its checksum")
        settings, training = (json.loads(facts[key]) for key in ("settings", "training"))
        return cls(architecture, settings, tensors, training)

    def settings_as(self, kind: type[Settings]) -> Settings:
        try:
            return kind(**self.settings)
        except TypeError as error:
            raise SetupError(f"the checkpoint needs a newer SRRT: {error}") from None

    def restore(self, network: Module) -> Module:
        """Puts the weights into a torch module that was built from `settings`."""
        import torch

        weights = {name: each for name, each in self.tensors.items() if "/" not in name}
        try:
            network.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
        except RuntimeError as error:
            raise SetupError(f"the checkpoint does not fit its settings: {error}"[:300]) from None
        return network


def refuse_checkpoint(file: Path, model: str) -> None:
    """For a model that `srrt train` does not make, so that such a file is not called damaged."""
    with suppress(SafetensorError), safe_open(file, "numpy") as stored:
        if kind := (stored.metadata() or {}).get("architecture"):
            raise SetupError(_mistaken(file, kind, model))


def _mistaken(file: Path, kind: str, wanted: str) -> str:
    remedy = "give it as the regulator" if kind == "regulator" else f"use it with model {kind}"
    return f"{file} holds a {kind} network, and a {wanted} one is needed; {remedy}"


def _check_kind(file: Path, facts: Mapping[str, str], architecture: str) -> None:
    if "architecture" not in facts:
        raise SetupError(f"{file} is not a checkpoint from `srrt train`")
    if facts.get("format") != FORMAT:
        raise SetupError(
            f"{file} has checkpoint format {facts.get('format')}, and this SRRT reads {FORMAT}"
        )
    if facts["architecture"] != architecture:
        raise SetupError(_mistaken(file, facts["architecture"], architecture))
