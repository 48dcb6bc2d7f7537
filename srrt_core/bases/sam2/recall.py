"""SAM 2's memory encoder, which writes a view, and its memory attention, which reads them."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from srrt_core.bases.sam2.layers import (
    MEMORY_WIDTH,
    WIDTH,
    attend,
    cell_coordinates,
    channels_first,
    sine_frequencies,
    sine_positions,
)

POINTER_TOKENS = WIDTH // MEMORY_WIDTH
_OLDEST_POINTER = 15


def rotary_angles(side: int) -> Tensor:
    """side² x 128, measured from the grid's centre, where the unturned pointers then sit."""
    return (cell_coordinates(side)[..., None] * sine_frequencies(WIDTH // 4)).flatten(1)


def rotation(angles: Tensor) -> Tensor:
    """2 x tokens x 256: the factors with which `_rotate` turns tokens by these angles."""
    cos, sin = angles.cos(), angles.sin()
    return torch.stack([torch.cat([cos, cos], dim=-1), torch.cat([-sin, sin], dim=-1)])


def _rotate(tokens: Tensor, factors: Tensor) -> Tensor:
    first, second = tokens.chunk(2, dim=-1)
    return tokens * factors[0] + torch.cat([second, first], dim=-1) * factors[1]


class _RotaryAttention(nn.Module):
    """With one head the value and output projections are one, applied after the averaging."""

    def __init__(self, source_width: int) -> None:
        super().__init__()
        self.q_proj = nn.Linear(WIDTH, WIDTH)
        self.k_proj = nn.Linear(source_width, WIDTH)
        self.o_proj = nn.Linear(source_width, WIDTH)

    def forward(
        self, query: Tensor, key: Tensor, value: Tensor, query_turn: Tensor, key_turn: Tensor
    ) -> Tensor:
        query, key = _rotate(self.q_proj(query), query_turn), _rotate(self.k_proj(key), key_turn)
        return self.o_proj(attend(query, key, value, heads=1))


class _RecallLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.self_attn = _RotaryAttention(WIDTH)
        self.cross_attn_image = _RotaryAttention(MEMORY_WIDTH)
        self.linear1 = nn.Linear(WIDTH, 2048)
        self.linear2 = nn.Linear(2048, WIDTH)
        self.layer_norm1, self.layer_norm2, self.layer_norm3 = (
            nn.LayerNorm(WIDTH) for _ in range(3)
        )

    def forward(
        self, cells: Tensor, keys: Tensor, memory: Tensor, cell_turn: Tensor, memory_turn: Tensor
    ) -> Tensor:
        normed = self.layer_norm1(cells)
        cells = cells + self.self_attn(normed, normed, normed, cell_turn, cell_turn)
        normed = self.layer_norm2(cells)
        cells = cells + self.cross_attn_image(normed, keys, memory, cell_turn, memory_turn)
        return cells + self.linear2(functional.relu(self.linear1(self.layer_norm3(cells))))


class MemoryAttention(nn.Module):
    """A memory is views, then pointers; of each, the first frame's and then the newest first."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_RecallLayer() for _ in range(4))
        self.layer_norm = nn.LayerNorm(WIDTH)
        self.view_ages = nn.Parameter(torch.randn(7, MEMORY_WIDTH))  # the first frame's is last
        self.pointer_ages = nn.Linear(WIDTH, MEMORY_WIDTH)
        self.no_memory = nn.Parameter(torch.randn(WIDTH))

    def memory_positions(self, side: int, views: int, pointers: int) -> Tensor:
        """tokens x 64: where and how old each token of a memory is."""
        view_ages = self.view_ages[[-1, *range(views - 1)]]
        of_views = sine_positions(side, MEMORY_WIDTH) + view_ages[:, None]
        ages = torch.tensor([_OLDEST_POINTER, *range(1, pointers)]) / _OLDEST_POINTER
        angles = ages[:, None] * sine_frequencies(WIDTH // 4).repeat_interleave(2)
        of_pointers = self.pointer_ages(torch.cat([angles.sin(), angles.cos()], dim=-1))
        return torch.cat([of_views.flatten(0, 1), of_pointers.repeat_interleave(POINTER_TOKENS, 0)])

    def forward(self, cells: Tensor, *context: Tensor) -> Tensor:
        """`cells` is batch x tokens x 256. Each layer takes the same `context` beside them."""
        for layer in self.layers:
            cells = layer(cells, *context)
        return self.layer_norm(cells)


class _MaskHalver(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, 4 * width, kernel_size=3, stride=2, padding=1)
        self.layer_norm = nn.LayerNorm(4 * width, eps=1e-6)

    def forward(self, grid: Tensor) -> Tensor:
        return functional.gelu(self.layer_norm(channels_first(self.conv, grid)))


class _Fuser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.depthwise_conv = nn.Conv2d(WIDTH, WIDTH, kernel_size=7, padding=3, groups=WIDTH)
        self.layer_norm = nn.LayerNorm(WIDTH, eps=1e-6)
        self.pointwise_conv1 = nn.Linear(WIDTH, 1024)
        self.pointwise_conv2 = nn.Linear(1024, WIDTH)
        self.scale = nn.Parameter(torch.ones(WIDTH))

    def forward(self, grid: Tensor) -> Tensor:
        mixed = self.layer_norm(channels_first(self.depthwise_conv, grid))
        return grid + self.scale * self.pointwise_conv2(
            functional.gelu(self.pointwise_conv1(mixed))
        )


class MemoryEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.halvers = nn.Sequential(*(_MaskHalver(width) for width in (1, 4, 16, 64)))
        self.mask_projection = nn.Linear(WIDTH, WIDTH)
        self.feature_projection = nn.Linear(WIDTH, WIDTH)
        self.fusers = nn.Sequential(_Fuser(), _Fuser())
        self.projection = nn.Linear(WIDTH, MEMORY_WIDTH)

    def forward(self, coarse: Tensor, logits: Tensor) -> Tensor:
        """From batch x n x n x 256 and batch x 4n x 4n, a view of batch x n² x 64."""
        full_size = functional.interpolate(logits[:, None], scale_factor=4.0, mode="bilinear")
        mask = full_size.permute(0, 2, 3, 1).sigmoid() * 20 - 10
        grid = self.feature_projection(coarse) + self.mask_projection(self.halvers(mask))
        return self.projection(self.fusers(grid)).flatten(1, 2)
