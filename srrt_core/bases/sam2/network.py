"""SAM 2.1 tiny, and the passes through it that tracking needs, each with fixed shapes."""

from __future__ import annotations

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from srrt_core.bases.sam2.checkpoint import rearrange
from srrt_core.bases.sam2.decoder import Decoder
from srrt_core.bases.sam2.encoder import Encoder
from srrt_core.bases.sam2.layers import STRIDE, WIDTH, channels_first, sine_positions
from srrt_core.bases.sam2.recall import (
    POINTER_TOKENS,
    MemoryAttention,
    MemoryEncoder,
    rotary_angles,
    rotation,
)
from srrt_core.errors import SetupError


class Sam2(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.memory_attention = MemoryAttention()
        self.decoder = Decoder()
        self.memory_encoder = MemoryEncoder()

    @classmethod
    def from_file(cls, weights: Path) -> Sam2:
        network = cls()
        try:
            network.load_state_dict(rearrange(load_file(weights)))
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise SetupError(
                f"{weights} is damaged, or is not the model.safetensors of SAM 2.1 tiny: "
                f"{str(error)[:200]}"
            ) from error
        return network.eval().requires_grad_(False)


class _ImagePass(nn.Module):
    """What the passes over an image share. Position codes are made once, in full precision."""

    mean: Tensor
    deviation: Tensor
    patch_positions: Tensor
    cell_positions: Tensor

    def __init__(self, network: Sam2, size: int) -> None:
        super().__init__()
        self.network = network
        # Whole rows, since runtimes broadcast three channels slowly.
        self.register_buffer("mean", 255 * torch.tensor([0.485, 0.456, 0.406]).repeat(size, 1))
        self.register_buffer("deviation", 255 * torch.tensor([0.229, 0.224, 0.225]).repeat(size, 1))
        self.register_buffer("patch_positions", network.encoder.positions(size).contiguous())
        self.register_buffer("cell_positions", network.decoder.positions(size // STRIDE))

    def embed(self, pixels: Tensor) -> Tensor:
        """`pixels` is batch x size x size x 3, uint8 RGB."""
        image = (pixels.to(self.mean.dtype) - self.mean) / self.deviation
        return channels_first(self.network.encoder.patch_embed, image) + self.patch_positions


class Prompt(_ImagePass):
    """Segments what a box holds. Gives `Masks`, then the features that `Remember` takes."""

    def forward(self, pixels: Tensor, corners: Tensor) -> tuple[Tensor, ...]:
        decoder = self.network.decoder
        features = self.network.encoder(self.embed(pixels))
        fresh = features._replace(coarse=features.coarse + self.network.memory_attention.no_memory)
        prompt = decoder.box_prompt((corners - 0.5) * features.coarse.shape[1])
        return *decoder(fresh, prompt, self.cell_positions), features.coarse


class Search(_ImagePass):
    """Segments what a memory describes. Gives `Masks`, then the features that `Remember` takes."""

    recall_positions: Tensor
    memory_positions: Tensor
    cell_turn: Tensor
    memory_turn: Tensor

    def __init__(self, network: Sam2, size: int, views: int, pointers: int) -> None:
        super().__init__(network, size)
        side = size // STRIDE
        unturned = torch.zeros(pointers * POINTER_TOKENS, WIDTH // 2)
        memory_angles = torch.cat([rotary_angles(side).repeat(views, 1), unturned])
        self.register_buffer("recall_positions", 0.1 * sine_positions(side, WIDTH))
        self.register_buffer(
            "memory_positions",
            network.memory_attention.memory_positions(side, views, pointers),
        )
        self.register_buffer("cell_turn", rotation(rotary_angles(side)))
        self.register_buffer("memory_turn", rotation(memory_angles))

    def placed(self, coarse: Tensor) -> Tensor:
        """The cells as the memory attention takes them."""
        return coarse.flatten(1, 2) + self.recall_positions

    def context(self, memory: Tensor) -> tuple[Tensor, ...]:
        """What else it takes, for a memory of batch x tokens x 64."""
        return memory + self.memory_positions, memory, self.cell_turn, self.memory_turn

    def forward(self, pixels: Tensor, memory: Tensor) -> tuple[Tensor, ...]:
        decoder = self.network.decoder
        features = self.network.encoder(self.embed(pixels))
        cells = self.network.memory_attention(self.placed(features.coarse), *self.context(memory))
        recalled = features._replace(coarse=cells.reshape(features.coarse.shape))
        prompt = decoder.empty_prompt(pixels.shape[0])
        return *decoder(recalled, prompt, self.cell_positions), features.coarse


class Remember(nn.Module):
    """Turns an image's features and the target's mask into a view for the memory."""

    def __init__(self, network: Sam2) -> None:
        super().__init__()
        self.network = network

    def forward(self, coarse: Tensor, logits: Tensor) -> tuple[Tensor, ...]:
        return (self.network.memory_encoder(coarse, logits),)
