"""Offers SAM 2's passes to the runtimes, without importing torch until one asks for them."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np

from srrt_core.runtime import Network, Pass
from srrt_core.runtime.cache import digest

SIZE = 160  # a multiple of 32, up to 224. A search's time grows with its square.
VIEWS = 4  # in the memory. Each costs about 2% of a search.
POINTERS = 16

_HERE = Path(__file__).parent
_DEFINITION = ("checkpoint", "decoder", "encoder", "layers", "network", "passes", "recall")


def _passes(weights: Path) -> dict[str, Pass]:
    from srrt_core.bases.sam2.layers import MEMORY_WIDTH, STRIDE, WIDTH
    from srrt_core.bases.sam2.network import Prompt, Remember, Sam2, Search
    from srrt_core.bases.sam2.recall import POINTER_TOKENS

    network = Sam2.from_file(weights)
    side = SIZE // STRIDE
    pixels = np.zeros((1, SIZE, SIZE, 3), np.uint8)
    zeros = partial(np.zeros, dtype=np.float32)
    memory = zeros((1, VIEWS * side**2 + POINTERS * POINTER_TOKENS, MEMORY_WIDTH))
    return {
        "prompt": Pass(Prompt(network, SIZE), (pixels, zeros((1, 2, 2)))),
        "search": Pass(Search(network, SIZE, VIEWS, POINTERS), (pixels, memory), batched=True),
        "remember": Pass(
            Remember(network), (zeros((1, side, side, WIDTH)), zeros((1, 4 * side, 4 * side)))
        ),
    }


def network(weights: Path, weights_hash: str, ranges: Path | None) -> Network:
    identity = digest((_HERE / f"{name}.py" for name in _DEFINITION), weights_hash)
    return Network("sam2", identity, partial(_passes, weights), ranges)
