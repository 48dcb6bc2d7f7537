"""Layers and position codes that the parts of SAM 2 share.

Attribute names follow the published checkpoint. Feature maps are batch x rows x columns x channels
throughout, so that every 1x1 convolution is a `Linear`, which is what the int8 runtime speeds up.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 256
MEMORY_WIDTH = 64
STRIDE = 16
# Cells across the images that SAM was trained on. A crop takes the position codes of their middle:
# squeezed to fit it, the codes change too quickly from cell to cell, and SAM loses the target.
NATIVE_SIDE = 64


class FeedForward(nn.Module):
    def __init__(
        self,
        width: int,
        hidden: int,
        out: int,
        depth: int = 2,
        activation: Callable[[Tensor], Tensor] = functional.relu,
    ) -> None:
        super().__init__()
        self.proj_in = nn.Linear(width, hidden)
        self.layers = nn.ModuleList(nn.Linear(hidden, hidden) for _ in range(depth - 2))
        self.proj_out = nn.Linear(hidden, out)
        self.activation = activation

    def forward(self, tokens: Tensor) -> Tensor:
        for layer in (self.proj_in, *self.layers):
            tokens = self.activation(layer(tokens))
        return self.proj_out(tokens)


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
    """Each is batch x tokens x channels."""

    def split(tokens: Tensor) -> Tensor:
        return tokens.reshape(tokens.shape[0], tokens.shape[1], heads, -1).transpose(1, 2)

    attended = functional.scaled_dot_product_attention(split(query), split(key), split(value))
    return attended.transpose(1, 2).flatten(2)


def channels_first(layer: Callable[[Tensor], Tensor], grid: Tensor) -> Tensor:
    return layer(grid.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def cell_coordinates(side: int) -> Tensor:
    """side² x 2: the x and y of each cell of a square grid, from its centre, row by row."""
    steps = torch.arange(side) - (side - 1) / 2
    return torch.cartesian_prod(steps, steps).flip(1)


def sine_frequencies(count: int) -> Tensor:
    return 10000 ** -(torch.arange(count) / count)


def sine_positions(side: int, channels: int) -> Tensor:
    """side² x channels: SAM's code for where each cell lies."""
    turns = (cell_coordinates(side).flip(1) + 0.5) / NATIVE_SIDE + 0.5
    angles = 2 * math.pi * turns[..., None] * sine_frequencies(channels // 4)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
