"""Offers the regulator's passes to the runtimes, without importing torch until one asks."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np

from srrt_core.checkpoint import Checkpoint
from srrt_core.regulators.learned.settings import RegulatorSettings
from srrt_core.runtime import Network, Pass
from srrt_core.runtime.cache import digest

_DEFINITION = ("backbones", "network", "passes", "settings")


def _passes(checkpoint: Checkpoint) -> dict[str, Pass]:
    from srrt_core.regulators.learned.network import Classify, Refer, RegulatorNetwork

    settings = checkpoint.settings_as(RegulatorSettings)
    network = checkpoint.restore(RegulatorNetwork(settings)).eval().requires_grad_(False)
    reference, candidate = (
        np.zeros((1, size, size, 3), np.uint8)
        for size in (settings.reference_size, settings.candidate_size)
    )
    cells = settings.reference_size // network.backbone.stride
    encoded = np.zeros((1, settings.width, cells, cells), np.float32)
    return {
        "refer": Pass(Refer(network).eval(), (reference,)),
        "classify": Pass(Classify(network).eval(), (candidate, encoded, encoded)),
    }


def network(weights: Path) -> tuple[Network, RegulatorSettings]:
    checkpoint = Checkpoint.read(weights, "regulator")
    identity = digest([*(Path(__file__).with_name(f"{n}.py") for n in _DEFINITION), weights])
    offered = Network("regulator", identity, partial(_passes, checkpoint), weights)
    return offered, checkpoint.settings_as(RegulatorSettings)
