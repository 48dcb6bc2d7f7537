"""Crops and memories such as SAM meets while it tracks, from generated scenes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from srrt_core.bases import gaze
from srrt_core.bases.sam2.base import Sam2Base
from srrt_core.bases.sam2.passes import SIZE
from srrt_core.geometry import Box, SearchRegion, network_input
from srrt_core.training.corpus import Corpus
from srrt_core.training.scenes import Scene

_SCENES, _VIEWS = 2, 4  # in a batch, and of each
_THIN, _HIDDEN = 0.15, 0.1  # of the views
_CROP = Box(0, 0, SIZE, SIZE)


class Batch(NamedTuple):
    """The inputs of the search pass."""

    pixels: Tensor
    memory: Tensor


def batches(corpus: Corpus, base: Sam2Base, random: Generator) -> Iterator[Batch]:
    while True:
        views = [view for _ in range(_SCENES) for view in _views(corpus, base, random)]
        yield Batch(*(torch.tensor(np.stack(each)) for each in zip(*views, strict=True)))


def _views(corpus: Corpus, base: Sam2Base, random: Generator) -> list[tuple[np.ndarray, ...]]:
    scene = Scene(corpus, random)
    first = scene.view(_place(random).moved_to(0.5, 0.5), SIZE, clear=True)
    if first.box is None:
        return _views(corpus, base, random)
    memory, _ = base.start(first.pixels, first.box.placed_in(_CROP), SearchRegion(_CROP, 1.0))
    views = [first]
    while len(views) < _VIEWS:
        hidden, blur = random.random() < _HIDDEN, 0.3 * random.random() ** 3
        views.append(scene.view(_place(random), SIZE, hidden=hidden, blur=blur))
    return [(network_input(view.pixels, _CROP, SIZE), memory.tokens()[0]) for view in views]


def _place(random: Generator) -> Box:
    sides = np.exp(random.normal(0, 0.15, 2)) / random.uniform(gaze.CLOSE, gaze.WIDEST)
    if random.random() < _THIN:
        sides[random.integers(2)] *= random.uniform(0.4, 0.8)
    return Box.centred(*(0.5 + random.laplace(0, 0.035, 2).clip(-0.3, 0.3)), *sides)
