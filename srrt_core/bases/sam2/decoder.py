"""SAM 2's prompt encoder and mask decoder."""

from __future__ import annotations

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from srrt_core.bases.sam2.encoder import Features
from srrt_core.bases.sam2.layers import NATIVE_SIDE, WIDTH, FeedForward, attend, cell_coordinates

MASKS = 3
_FIRST_MASK_TOKEN = 3  # after the tokens for presence, quality and the single-mask output


class Masks(NamedTuple):
    """Three readings of the target, for an image of side 4 n."""

    logits: Tensor  # batch x 3 x n x n
    quality: Tensor  # batch x 3, the predicted overlap of each mask with the truth
    presence: Tensor  # batch x 1, a logit
    pointers: Tensor  # batch x 3 x 256, each mask's summary for the memory


class _Attention(nn.Module):
    def __init__(self, inner: int = WIDTH // 2) -> None:
        super().__init__()
        self.q_proj = nn.Linear(WIDTH, inner)
        self.k_proj = nn.Linear(WIDTH, inner)
        self.v_proj = nn.Linear(WIDTH, inner)
        self.o_proj = nn.Linear(inner, WIDTH)

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return self.o_proj(attend(self.q_proj(query), self.k_proj(key), self.v_proj(value), 8))


class _TwoWayBlock(nn.Module):
    def __init__(self, first: bool) -> None:
        super().__init__()
        self.first = first
        self.self_attn = _Attention(WIDTH)
        self.cross_attn_token_to_image = _Attention()
        self.mlp = FeedForward(WIDTH, 2048, WIDTH)
        self.cross_attn_image_to_token = _Attention()
        self.layer_norm1, self.layer_norm2, self.layer_norm3, self.layer_norm4 = (
            nn.LayerNorm(WIDTH) for _ in range(4)
        )

    def forward(
        self, tokens: Tensor, cells: Tensor, prompt: Tensor, positions: Tensor
    ) -> tuple[Tensor, Tensor]:
        if self.first:
            tokens = self.self_attn(tokens, tokens, tokens)
        else:
            prompted = tokens + prompt
            tokens = tokens + self.self_attn(prompted, prompted, tokens)
        tokens = self.layer_norm1(tokens)
        placed = cells + positions
        seen = self.cross_attn_token_to_image(tokens + prompt, placed, cells)
        tokens = self.layer_norm2(tokens + seen)
        tokens = self.layer_norm3(tokens + self.mlp(tokens))
        told = self.cross_attn_image_to_token(placed, tokens + prompt, tokens)
        return tokens, self.layer_norm4(cells + told)


def _unfold_cells(grid: Tensor) -> Tensor:
    """Spread each cell's channels over 2 x 2 cells: the second half of a transposed convolution."""
    batch, side, _, channels = grid.shape
    halves = grid.reshape(batch * side, side, 2, channels // 2).transpose(1, 2)
    return halves.reshape(batch, 2 * side, 2 * side, channels // 4)


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fourier = nn.Parameter(torch.randn(2, WIDTH // 2))
        self.point_kinds = nn.Parameter(torch.randn(4, WIDTH))
        self.no_point = nn.Parameter(torch.randn(1, WIDTH))
        self.no_mask = nn.Parameter(torch.randn(1, WIDTH))
        self.output_tokens = nn.Parameter(torch.randn(_FIRST_MASK_TOKEN + MASKS, WIDTH))
        self.layers = nn.ModuleList([_TwoWayBlock(first=True), _TwoWayBlock(first=False)])
        self.final_attn_token_to_image = _Attention()
        self.layer_norm_final_attn = nn.LayerNorm(WIDTH)
        self.upscale_conv1 = nn.Linear(WIDTH, 4 * 64)
        self.upscale_layer_norm = nn.LayerNorm(64, eps=1e-6)
        self.upscale_conv2 = nn.Linear(64, 4 * 32)
        self.mask_heads = nn.ModuleList(FeedForward(WIDTH, WIDTH, 32, 3) for _ in range(MASKS))
        self.iou_prediction_head = FeedForward(WIDTH, WIDTH, 1 + MASKS, 3)
        self.pred_obj_score_head = FeedForward(WIDTH, WIDTH, 1, 3)
        self.object_pointer_proj = FeedForward(WIDTH, WIDTH, WIDTH, 3)

    def _locate(self, points: Tensor) -> Tensor:
        """`points` is ... x 2, as x and y in cells from the centre."""
        angles = 2 * math.pi * ((2 * points / NATIVE_SIDE) @ self.fourier)
        return torch.cat([angles.sin(), angles.cos()], dim=-1)

    def positions(self, side: int) -> Tensor:
        return self._locate(cell_coordinates(side))

    def box_prompt(self, corners: Tensor) -> Tensor:
        """`corners` is batch x 2 x 2: top left and bottom right, in cells from the centre.

        The same corner twice is a click.
        """
        located = self._locate(corners)
        padding = self.no_point.expand(corners.shape[0], 1, WIDTH)
        box = torch.cat([located + self.point_kinds[2:], padding], dim=1)
        click = torch.cat([located[:, :1] + self.point_kinds[1], padding, padding], dim=1)
        return torch.where(corners[:, 1:, :1] > corners[:, :1, :1], box, click)

    def empty_prompt(self, batch: int) -> Tensor:
        return self.no_point.expand(batch, 2, WIDTH)

    def forward(self, features: Features, prompt: Tensor, positions: Tensor) -> Masks:
        batch = prompt.shape[0]
        tokens = prompt = torch.cat([self.output_tokens.expand(batch, -1, -1), prompt], dim=1)
        cells = features.coarse.flatten(1, 2) + self.no_mask
        for layer in self.layers:
            tokens, cells = layer(tokens, cells, prompt, positions)
        seen = self.final_attn_token_to_image(tokens + prompt, cells + positions, cells)
        tokens = self.layer_norm_final_attn(tokens + seen)

        grid = _unfold_cells(self.upscale_conv1(cells.reshape(features.coarse.shape)))
        grid = functional.gelu(self.upscale_layer_norm(grid + features.middle))
        grid = functional.gelu(_unfold_cells(self.upscale_conv2(grid)) + features.fine)
        mask_tokens = tokens[:, _FIRST_MASK_TOKEN : _FIRST_MASK_TOKEN + MASKS]
        filters = [head(mask_tokens[:, index]) for index, head in enumerate(self.mask_heads)]
        logits = torch.stack(filters, dim=1) @ grid.flatten(1, 2).transpose(1, 2)
        return Masks(
            logits.reshape(batch, MASKS, grid.shape[1], grid.shape[2]),
            self.iou_prediction_head(tokens[:, 1])[:, 1:].sigmoid(),
            self.pred_obj_score_head(tokens[:, 0]),
            self.object_pointer_proj(mask_tokens),
        )
