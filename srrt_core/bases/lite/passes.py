"""Offers `lite`'s passes to the runtimes, without importing torch until one asks for them."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np

from srrt_core.bases.lite.references import CELLS
from srrt_core.bases.lite.settings import REFERENCES, LiteSettings
from srrt_core.checkpoint import Checkpoint
from srrt_core.runtime import Network, Pass
from srrt_core.runtime.cache import digest

# Pixels, by the widest radius that they serve. The target spans about three cells in each.
SIZES = {3.4: 128, 5.0: 192, np.inf: 256}

_DEFINITION = ("encoder", "network", "passes", "references", "settings")


def _passes(checkpoint: Checkpoint) -> dict[str, Pass]:
    from srrt_core.bases.lite.network import Lite, Search

    settings = checkpoint.settings_as(LiteSettings)
    search = Search(checkpoint.restore(Lite(settings))).eval()
    search.network.encoder.fold_norms()
    search.requires_grad_(False)
    references = np.zeros((1, REFERENCES * CELLS, 2 * settings.width), np.float32)
    return {
        f"search{size}": Pass(search, (np.zeros((1, size, size, 3), np.uint8), references), True)
        for size in SIZES.values()
    }


def network(weights: Path, weights_hash: str, ranges: Path | None) -> Network:
    """The checkpoint has ranges of its own, for want of measured ones."""
    checkpoint = Checkpoint.read(weights, "lite")
    identity = digest((Path(__file__).with_name(f"{n}.py") for n in _DEFINITION), weights_hash)
    return Network("lite", identity, partial(_passes, checkpoint), ranges or weights)
