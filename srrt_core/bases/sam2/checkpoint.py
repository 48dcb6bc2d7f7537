"""Rearranges the published checkpoint for our modules, without changing what it computes."""

from __future__ import annotations

import torch
from torch import Tensor

from srrt_core.bases.sam2.decoder import MASKS
from srrt_core.bases.sam2.encoder import STAGE_DEPTHS
from srrt_core.bases.sam2.layers import WIDTH

# Published prefix to ours. The first that fits is used, and a name that none fits is not needed.
_PREFIXES = {
    "vision_encoder.backbone.patch_embed.projection.": "encoder.patch_embed.",
    "vision_encoder.backbone.": "encoder.",
    **{f"vision_encoder.neck.convs.{3 - i}.": f"encoder.laterals.{i}." for i in range(4)},
    **{
        f"mask_decoder.output_hypernetworks_mlps.{i + 1}.": f"decoder.mask_heads.{i}."
        for i in range(MASKS)
    },
    "mask_decoder.transformer.": "decoder.",
    "mask_decoder.upscale_": "decoder.upscale_",
    "mask_decoder.iou_prediction_head.": "decoder.iou_prediction_head.",
    "mask_decoder.pred_obj_score_head.": "decoder.pred_obj_score_head.",
    "object_pointer_proj.": "decoder.object_pointer_proj.",
    "shared_image_embedding.positional_embedding": "decoder.fourier",
    "prompt_encoder.point_embed.weight": "decoder.point_kinds",
    "prompt_encoder.not_a_point_embed.weight": "decoder.no_point",
    "prompt_encoder.no_mask_embed.weight": "decoder.no_mask",
    "memory_attention.": "memory_attention.",
    "memory_temporal_positional_encoding": "memory_attention.view_ages",
    "temporal_positional_encoding_projection_layer.": "memory_attention.pointer_ages.",
    "no_memory_embedding": "memory_attention.no_memory",
    "memory_encoder.mask_downsampler.layers.": "memory_encoder.halvers.",
    "memory_encoder.mask_downsampler.final_conv.": "memory_encoder.mask_projection.",
    "memory_encoder.memory_fuser.layers.": "memory_encoder.fusers.",
    "memory_encoder.": "memory_encoder.",
}


def _chained(first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
    """The weight and bias of two linear layers in a row."""
    outer = second[0].flatten(1)
    return outer @ first[0].flatten(1), outer @ first[1] + second[1]


def rearrange(published: dict[str, Tensor]) -> dict[str, Tensor]:
    """Raises `KeyError` for a tensor that is missing."""
    ours = {}
    for name, tensor in published.items():
        prefix = next((prefix for prefix in _PREFIXES if name.startswith(prefix)), None)
        if prefix:
            is_pointwise = tensor.shape[2:] == (1, 1)
            renamed = _PREFIXES[prefix] + name.removeprefix(prefix)
            ours[renamed] = (tensor.flatten(1) if is_pointwise else tensor).float()

    def take(layer: str, source: dict[str, Tensor] = ours) -> tuple[Tensor, Tensor]:
        return source.pop(f"{layer}.weight").float(), source.pop(f"{layer}.bias").float()

    def put(layer: str, weight: Tensor, bias: Tensor) -> None:
        ours[f"{layer}.weight"], ours[f"{layer}.bias"] = weight, bias

    for block in range(sum(STAGE_DEPTHS)):
        attention = f"encoder.blocks.{block}.attn"
        weights, biases = (tensor.chunk(3) for tensor in take(f"{attention}.qkv"))
        for role, weight, bias in zip(("query", "key", "value"), weights, biases, strict=True):
            put(f"{attention}.{role}", weight, bias)

    for level in (0, 1):
        lateral = f"encoder.laterals.{level}"
        put(lateral, *_chained(take(lateral), take(f"mask_decoder.conv_s{level}", dict(published))))

    for upscale in ("decoder.upscale_conv1", "decoder.upscale_conv2"):
        weight, bias = take(upscale)
        put(upscale, weight.permute(2, 3, 1, 0).flatten(0, 2), bias.repeat(4))

    # Rotary pairs sit side by side in the checkpoint; as two halves they are cheaper to swap.
    halves = torch.arange(WIDTH).reshape(-1, 2).T.flatten()
    for layer in range(4):
        for kind in ("self_attn", "cross_attn_image"):
            attention = f"memory_attention.layers.{layer}.{kind}"
            for projection in (f"{attention}.q_proj", f"{attention}.k_proj"):
                weight, bias = take(projection)
                put(projection, weight[halves], bias[halves])
            output = f"{attention}.o_proj"
            put(output, *_chained(take(f"{attention}.v_proj"), take(output)))

    for name in ("memory_attention.view_ages", "memory_attention.no_memory"):
        ours[name] = ours[name].squeeze()
    tokens = ("obj_score_token", "iou_token", "mask_tokens")
    ours["decoder.output_tokens"] = torch.cat(
        [published[f"mask_decoder.{token}.weight"] for token in tokens]
    ).float()
    return ours
