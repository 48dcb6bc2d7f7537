"""Makes a slimming of SAM: chooses its channels, refits it, and measures its activation ranges."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from srrt_core.bases.sam2 import passes
from srrt_core.bases.sam2.base import Sam2Base
from srrt_core.bases.sam2.network import Sam2
from srrt_core.bases.sam2.slim import passages, stored
from srrt_core.checkpoint import Checkpoint
from srrt_core.runtime import Array, Network, Program, Runtime
from srrt_core.runtime.calibration import CalibratingRuntime
from srrt_core.runtime.eager import EagerRuntime
from srrt_core.training.corpus import Corpus
from srrt_core.training.slimming.choice import choose, measure
from srrt_core.training.slimming.mending import mend
from srrt_core.training.slimming.regression import fitted_to
from srrt_core.training.slimming.samples import batches

# One batch in so many is used to choose the channels, and to measure the ranges.
_FOR_CHOOSING, _FOR_RANGES = 5, 20


def _programs(whole: Sam2, slim: Sam2 | None, runtime: Runtime) -> Mapping[str, Program]:
    return runtime.load(Network("sam2", "", partial(passes.of, whole, slim), None))


def make_slimming(
    weights: Path, corpus: Corpus, share: float, count: int, threads: int
) -> Checkpoint:
    """Saves this share of the passages' work, by `count` batches of scenes."""
    torch.manual_seed(0)
    random, eager = np.random.default_rng(0), EagerRuntime("cpu", threads)
    whole = Sam2.from_file(weights)
    source = batches(corpus, Sam2Base(_programs(whole, None, eager)), random)
    samples = list(tqdm(itertools.islice(source, count), "drawing", count, unit="batch"))
    choosing = tqdm(samples[::_FOR_CHOOSING], "choosing", unit="batch")
    usages = measure(passes.search_by(whole), passages(whole), choosing)
    kept = choose(passages(whole), usages, share)

    slim = copy.deepcopy(whole)
    for name, passage in passages(slim).items():
        if name in kept:
            products = torch.as_tensor(usages[name].channels)
            passage.narrow(kept[name], *fitted_to(passage.reader, kept[name], products))
        elif not passage.head_width:  # mending changes it too
            kept[name] = torch.arange(passage.reader.in_features)
    mend(passes.search_by(whole), passes.search_by(slim), samples)

    ranges = _ranges(whole, slim, corpus, eager, count // _FOR_RANGES + 1)
    widths = {name: len(channels) for name, channels in sorted(kept.items())}
    facts = {"share": share, "batches": count, "objects": list(map(len, corpus.sources))}
    return Checkpoint(passes.SLIMMING, {"widths": widths}, stored(slim, kept) | ranges, facts)


def _ranges(
    whole: Sam2, slim: Sam2, corpus: Corpus, eager: Runtime, count: int
) -> dict[str, Array]:
    runtime = CalibratingRuntime(eager)
    programs = _programs(whole, slim, runtime)
    source = batches(corpus, Sam2Base(programs), np.random.default_rng(1))
    for batch in tqdm(itertools.islice(source, count), "measuring ranges", count, unit="batch"):
        for pixels, memory in zip(*batch, strict=True):
            for name in ("search", "check"):
                programs[name](pixels[None].numpy(), memory[None].numpy())
    return runtime.recorder.ranges()
