"""SAM 2's image encoder: the tiny Hiera and its feature pyramid."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from srrt_core.bases.sam2.layers import NATIVE_SIDE, WIDTH, FeedForward, attend, channels_first

STAGE_WIDTHS = (96, 192, 384, 768)
STAGE_DEPTHS = (1, 2, 7, 2)
STAGE_WINDOWS = (8, 4, 14, 7)
GLOBAL_BLOCKS = (5, 7, 9)
HEAD_WIDTH = 96


class Features(NamedTuple):
    """For an image of side 16 n."""

    coarse: Tensor  # batch x n x n x 256
    middle: Tensor  # batch x 2n x 2n x 64
    fine: Tensor  # batch x 4n x 4n x 32


def _to_windows(grid: Tensor, count: int) -> Tensor:
    """Cut a grid into count x count windows, which become entries of the batch."""
    if count == 1:
        return grid
    batch, side, _, channels = grid.shape
    window = side // count
    tiles = grid.reshape(batch * count, window, count, window * channels).transpose(1, 2)
    return tiles.reshape(-1, window, window, channels)


def _from_windows(windows: Tensor, count: int) -> Tensor:
    if count == 1:
        return windows
    _, window, _, channels = windows.shape
    tiles = windows.reshape(-1, count, window, window * channels).transpose(1, 2)
    return tiles.reshape(-1, count * window, count * window, channels)


def _pool(grid: Tensor) -> Tensor:
    return channels_first(partial(functional.max_pool2d, kernel_size=2), grid)


class _Attention(nn.Module):
    def __init__(self, width: int, out: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(width, out) for _ in range(3))
        self.proj = nn.Linear(out, out)
        self.pools = width != out

    def forward(self, grid: Tensor) -> Tensor:
        query = _pool(self.query(grid)) if self.pools else self.query(grid)
        key, value = self.key(grid).flatten(1, 2), self.value(grid).flatten(1, 2)
        heads = self.query.out_features // HEAD_WIDTH
        return self.proj(attend(query.flatten(1, 2), key, value, heads).reshape(query.shape))


class _Block(nn.Module):
    def __init__(self, width: int, out: int, window: int | None) -> None:
        super().__init__()
        self.window = window
        self.layer_norm1 = nn.LayerNorm(width, eps=1e-6)
        self.attn = _Attention(width, out)
        self.proj = nn.Linear(width, out) if width != out else None
        self.layer_norm2 = nn.LayerNorm(out, eps=1e-6)
        self.mlp = FeedForward(out, 4 * out, out, activation=functional.gelu)

    def forward(self, grid: Tensor) -> Tensor:
        # A grid that is smaller than a window is one window, without padding.
        count = max(int(grid.shape[1]) // self.window, 1) if self.window else 1
        grid = _to_windows(grid, count)
        normed = self.layer_norm1(grid)
        if self.proj:
            grid = _pool(self.proj(normed))
        grid = _from_windows(grid + self.attn(normed), count)
        return grid + self.mlp(self.layer_norm2(grid))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width = STAGE_WIDTHS[0]
        self.patch_embed = nn.Conv2d(3, width, kernel_size=7, stride=4, padding=3)
        self.pos_embed = nn.Parameter(torch.empty(1, width, 7, 7).normal_(std=0.02))
        self.pos_embed_window = nn.Parameter(torch.empty(1, width, 8, 8).normal_(std=0.02))
        self.blocks = nn.ModuleList()
        self.stage_ends = []
        window = STAGE_WINDOWS[0]
        for out, depth, stage_window in zip(STAGE_WIDTHS, STAGE_DEPTHS, STAGE_WINDOWS, strict=True):
            for _ in range(depth):
                is_global = len(self.blocks) in GLOBAL_BLOCKS
                self.blocks.append(_Block(width, out, None if is_global else window))
                # A stage's first block still attends in the windows of the stage before.
                width, window = out, stage_window
            self.stage_ends.append(len(self.blocks) - 1)
        self.laterals = nn.ModuleList(
            nn.Linear(width, out)
            for width, out in zip(STAGE_WIDTHS, (32, 64, WIDTH, WIDTH), strict=True)
        )

    def positions(self, size: int) -> Tensor:
        """1 x size/4 x size/4 x 96: the position code of an image of this side."""
        side, native = size // 4, 4 * NATIVE_SIDE
        middle = slice((native - side) // 2, (native + side) // 2)
        background = functional.interpolate(self.pos_embed, size=native, mode="bicubic")
        background = background[..., middle, middle]
        return (background + self.pos_embed_window.tile(side // 8, side // 8)).permute(0, 2, 3, 1)

    def coarse(self, third: Tensor, fourth: Tensor) -> Tensor:
        """From the results of the last two stages."""
        top = self.laterals[3](fourth)
        doubled = channels_first(partial(functional.interpolate, scale_factor=2.0), top)
        return self.laterals[2](third) + doubled

    def forward(self, grid: Tensor) -> Features:
        """From the embedded patches of a square image. 32 divides its side, up to 224."""
        stages = []
        for index, block in enumerate(self.blocks):
            grid = block(grid)
            if index in self.stage_ends:
                stages.append(grid)
        first, second, *last = stages
        return Features(self.coarse(*last), self.laterals[1](second), self.laterals[0](first))
