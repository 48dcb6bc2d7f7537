"""A lesson is all that the trainer needs to know of one kind of network."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.random import Generator
from torch import Tensor, nn

from srrt_core.runtime import Array
from srrt_core.training.corpus import Corpus


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    """Scenes in a step, for each process."""
    rate: float
    pretrained_rate: float
    """For the layers that do not start from random weights."""
    weight_decay: float
    drops: tuple[float, ...] = ()
    """The shares of the run at which the rates fall tenfold. Without any, they fall steadily."""
    orthogonalise: bool = True
    """Muon for the new layers' matrices, which needs fewer samples; or else AdamW throughout."""
    echoes: int = 0
    """Steps on recent batches for each new one. A GPU learns faster than scenes can be drawn."""
    replayable: bool = False
    """Batches have few shapes and the loss reads no value on the host, so a graph can hold it."""


class Lesson(Protocol):
    @property
    def settings(self) -> Any:
        """A dataclass that describes the network, and goes into its checkpoint."""

    @property
    def schedule(self) -> Schedule: ...

    def network(self) -> nn.Module:
        """With random weights, and with the layers that stay fixed marked so."""
        ...

    def start_from_published(self, network: Any) -> None: ...

    def pretrained(self, network: Any) -> list[nn.Parameter]: ...

    def batch(self, corpus: Corpus, random: Generator, scenes: int) -> Mapping[str, Array]: ...

    def assess(self, network: Any, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """`loss`, and other means that are worth a curve."""
        ...
