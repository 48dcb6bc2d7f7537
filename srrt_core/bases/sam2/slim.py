"""Narrows SAM's inner layers to the channels that tracking needs.

A slimming is a checkpoint. For each passage it holds the channels to keep, and new weights for the
layer that reads them, which make up for the others. All else stays as published.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from srrt_core.bases.sam2.encoder import HEAD_WIDTH
from srrt_core.bases.sam2.network import Sam2
from srrt_core.checkpoint import Checkpoint
from srrt_core.runtime import Array


class Passage(NamedTuple):
    """Channels that only these layers write and read, so that any of them can be left out."""

    writers: tuple[nn.Linear, ...]
    reader: nn.Linear
    head_width: int | None = None
    """Those of an attention head go together."""

    def narrow(self, kept: Tensor, weight: Tensor, bias: Tensor) -> None:
        """`weight` and `bias` are the reader's."""
        for writer in self.writers:
            _refill(writer, writer.weight[kept], writer.bias[kept])
        _refill(self.reader, weight, bias)


def _refill(layer: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    layer.weight.data, layer.bias.data = weight.float().contiguous(), bias.float().contiguous()
    layer.out_features, layer.in_features = weight.shape


def passages(network: Sam2) -> dict[str, Passage]:
    blocks: Iterable[Any] = network.encoder.blocks
    layers: Iterable[Any] = network.memory_attention.layers
    found = {}
    for index, block in enumerate(blocks):
        attention, mlp = block.attn, block.mlp
        roles = attention.query, attention.key, attention.value
        found[f"encoder.{index}.attention"] = Passage(roles, attention.proj, HEAD_WIDTH)
        found[f"encoder.{index}.mlp"] = Passage((mlp.proj_in,), mlp.proj_out)
    for index, layer in enumerate(layers):
        found[f"recall.{index}.mlp"] = Passage((layer.linear1,), layer.linear2)
    return found


def stored(network: Sam2, kept: dict[str, Tensor]) -> dict[str, Array]:
    """The tensors of a slimming, from a network that was narrowed to these channels."""
    tensors: dict[str, Array] = {}
    every = passages(network)
    for name, channels in kept.items():
        reader = every[name].reader
        parts = {"kept": channels.short(), "weight": reader.weight.half(), "bias": reader.bias}
        tensors |= {f"{name}.{part}": tensor.numpy() for part, tensor in parts.items()}
    return tensors


def slimmed(whole: Sam2, slimming: Checkpoint) -> Sam2:
    # Narrowing replaces a layer's tensors, so the two networks can share all others.
    network = copy.deepcopy(
        whole, {id(each): nn.Parameter(each, False) for each in whole.parameters()}
    )
    every = passages(network)
    for name in slimming.settings["widths"]:
        parts = (slimming.tensors[f"{name}.{part}"] for part in ("kept", "weight", "bias"))
        kept, weight, bias = map(torch.tensor, parts)
        every[name].narrow(kept.long(), weight, bias)
    return network
