"""The optimisers of a run, and their rates over it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from srrt_core.training.lessons import Schedule

_WARM_UP = 0.02  # of the run
_STEADY = 0.3  # of the run, before the rates begin to fall
_NARROWEST_MATRIX = 16  # an output layer is narrower, and learns better without Muon


class Muon(torch.optim.Optimizer):
    """Momentum with each update orthogonalised. torch's own needs bfloat16, slow on most CPUs."""

    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 0.05)
                update = _orthogonalised(weight.grad.lerp(momentum, 0.95).flatten(1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                # Scaled to the size of AdamW's updates, so that one rate serves both.
                rate = group["lr"] * 0.2 * max(update.shape) ** 0.5
                weight.sub_(update.reshape(weight.shape), alpha=rate)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, with the coefficients of Jordan et al. (2024)."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.7750 * gram + 2.0315 * gram @ gram) @ matrix
    return matrix


def make_optimisers(
    network: nn.Module, pretrained: list[nn.Parameter], schedule: Schedule
) -> list[torch.optim.Optimizer]:
    old = [weight for weight in pretrained if weight.requires_grad]
    new = [w for w in network.parameters() if w.requires_grad and all(w is not o for o in old)]

    def is_matrix(weight: Tensor) -> bool:
        wide = weight.ndim > 1 and min(weight.shape[:2]) > _NARROWEST_MATRIX
        return wide and schedule.orthogonalise

    groups = [
        {"params": old, "peak": schedule.pretrained_rate},
        {"params": [weight for weight in new if not is_matrix(weight)], "peak": schedule.rate},
    ]
    adam = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
    matrices = list(filter(is_matrix, new))
    return [adam, Muon(matrices, schedule.weight_decay)] if matrices else [adam]


def set_rates(optimisers: list[torch.optim.Optimizer], schedule: Schedule, done: float) -> None:
    """`done` is the share of the run that is over."""
    if schedule.drops:
        share = 0.1 ** sum(done >= drop for drop in schedule.drops)
    else:
        share = min(0.01 + done / _WARM_UP, 1.0, (1 - done) / (1 - _STEADY))
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = share * group.get("peak", schedule.rate)
