"""Each step's batch follows from the seed alone, so that a resumed run sees the same data."""

from __future__ import annotations

import itertools
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from srrt_core.runtime import Array
from srrt_core.training.corpus import Corpus
from srrt_core.training.lessons import Lesson

Batch = TypeVar("Batch")

_ECHO_SPACING = 32  # batches. Raising it makes an echo fresher, and takes more of the GPU's memory.


@dataclass(frozen=True)
class Batches(Dataset[Mapping[str, Array]]):
    lesson: Lesson
    corpus: Corpus
    seed: tuple[int, ...]

    def __getitem__(self, step: int) -> Mapping[str, Array]:
        random = np.random.default_rng([*self.seed, step])
        return self.lesson.batch(self.corpus, random, self.lesson.schedule.batch)

    def on(self, device: torch.device, steps: range, workers: int) -> Iterator[dict[str, Tensor]]:
        cv2.setNumThreads(0)  # its threads gain nothing on small crops, and hang a forked worker
        loader = DataLoader(
            self,
            None,
            sampler=steps,
            num_workers=workers,
            pin_memory=device.type == "cuda",
            # Forked workers share the corpus. Any others each load torch and a copy of it.
            multiprocessing_context="fork" if workers and sys.platform == "linux" else None,
        )
        for step, batch in zip(steps, loader, strict=True):
            # For the changes of light, which the device draws.
            torch.manual_seed(np.random.SeedSequence([*self.seed, step]).generate_state(1).item())
            yield {key: tensor.to(device, non_blocking=True) for key, tensor in batch.items()}


def echoed(batches: Iterator[Batch], echoes: int) -> Iterator[Batch]:
    """Each batch, and then `echoes` of those before it, evenly spaced."""
    recent: deque[Batch] = deque(maxlen=echoes * _ECHO_SPACING)
    for batch in batches:
        yield batch
        yield from itertools.islice(recent, _ECHO_SPACING - 1, None, _ECHO_SPACING)
        recent.appendleft(batch)
