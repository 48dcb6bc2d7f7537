"""Least squares for a linear layer, whose bias is the weight of a last input that is always 1."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

# Of each channel's own energy and of the mean one. They keep rarely used channels from being
# fitted to the few samples that used them.
_OWN_DAMPING, _COMMON_DAMPING = 2e-3, 1e-4


def with_ones(channels: Tensor) -> Tensor:
    """A row for each token."""
    return functional.pad(channels.flatten(0, -2), (0, 1), value=1.0)


def joined(layer: nn.Linear) -> Tensor:
    return torch.cat([layer.weight, layer.bias[:, None]], dim=1).double()


def gram(rows: Tensor) -> Tensor:
    """By NumPy, which computes only one half of it."""
    array = rows.numpy()
    return torch.from_numpy(array.T @ array)


def damped(products: Tensor) -> Tensor:
    energies = products.diagonal().double()
    return products + torch.diag(_OWN_DAMPING * energies + _COMMON_DAMPING * energies[:-1].mean())


def fitted_to(layer: nn.Linear, kept: Tensor, products: Tensor) -> tuple[Tensor, Tensor]:
    """The weight and bias that best do its work with only the `kept` inputs."""
    inputs = torch.cat([kept, torch.tensor([layer.in_features])])
    rows = damped(products)[inputs]
    solution = torch.linalg.solve(rows[:, inputs], rows @ joined(layer).T).T
    return solution[:, :-1], solution[:, -1]
