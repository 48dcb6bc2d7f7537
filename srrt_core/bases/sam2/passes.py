"""Offers SAM 2's passes to the runtimes, without importing torch until one asks for them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from srrt_core.checkpoint import Checkpoint
from srrt_core.errors import SetupError
from srrt_core.runtime import Network, Pass
from srrt_core.runtime.cache import digest
from srrt_core.weights import find_slimming

if TYPE_CHECKING:
    from srrt_core.bases.sam2.network import Sam2, Search

SIZE = 160  # a multiple of 32, up to 224. A search's time grows with its square.
VIEWS = 4  # in the memory. Each costs about 2% of a search.
POINTERS = 16
SLIMMING = "sam2-slimming"  # the architecture in its checkpoint

_HERE = Path(__file__).parent
_DEFINITION = "checkpoint decoder encoder layers network passes recall slim"


def search_by(network: Sam2) -> Search:
    from srrt_core.bases.sam2.network import Search

    return Search(network, SIZE, VIEWS, POINTERS)


def of(whole: Sam2, slim: Sam2 | None = None) -> dict[str, Pass]:
    """`check` is a search by the slim network."""
    from srrt_core.bases.sam2.layers import MEMORY_WIDTH, STRIDE, WIDTH
    from srrt_core.bases.sam2.network import Prompt, Remember
    from srrt_core.bases.sam2.recall import POINTER_TOKENS

    side = SIZE // STRIDE
    pixels = np.zeros((1, SIZE, SIZE, 3), np.uint8)
    zeros = partial(np.zeros, dtype=np.float32)
    memory = zeros((1, VIEWS * side**2 + POINTERS * POINTER_TOKENS, MEMORY_WIDTH))
    searches = {
        name: Pass(search_by(each), (pixels, memory), batched=True)
        for name, each in {"search": whole, "check": slim}.items()
        if each
    }
    return searches | {
        "prompt": Pass(Prompt(whole, SIZE), (pixels, zeros((1, 2, 2)))),
        "remember": Pass(
            Remember(whole), (zeros((1, side, side, WIDTH)), zeros((1, 4 * side, 4 * side)))
        ),
    }


def _passes(weights: Path, slimming: Path | None) -> dict[str, Pass]:
    from srrt_core.bases.sam2.network import Sam2
    from srrt_core.bases.sam2.slim import slimmed

    whole = Sam2.from_file(weights)
    try:
        return of(whole, slimmed(whole, Checkpoint.read(slimming, SLIMMING)) if slimming else None)
    except SetupError as error:
        raise SetupError(f"{error}. Delete that slimming, or make it again.") from None


def network(weights: Path, weights_hash: str, ranges: Path | None) -> Network:
    """A slimming carries the ranges of every pass."""
    slimming = find_slimming(weights_hash)
    files = [_HERE / f"{name}.py" for name in _DEFINITION.split()]
    identity = digest([*files, slimming] if slimming else files, weights_hash)
    return Network("sam2", identity, partial(_passes, weights, slimming), slimming or ranges)
