"""Varies light and colour, for a whole batch at once on the training device."""

from __future__ import annotations

import torch
from torch import Tensor

_GREY = 0.12  # of the scenes


def relight(*crops: Tensor) -> list[Tensor]:
    """Each is scenes x views x height x width x 3, in BGR. The results are RGB, from 0 to 255.

    A scene's views share a strong change, and each adds a slight one of its own.
    """
    scenes, device = len(crops[0]), crops[0].device

    def normal(spread: float, views: int, *shape: int) -> Tensor:
        return spread * torch.randn(scenes, views, *shape, device=device)

    is_coloured = torch.rand(scenes, 1, 1, 1, device=device) > _GREY
    saturation, tint = normal(0.3, 1, 1, 1) - 0.1, normal(0.05, 1, 1, 3)
    contrast, brightness = normal(0.25, 1, 1, 1) - 0.12, normal(16, 1, 1, 1)
    relit = []
    for pixels in crops:
        views = pixels.shape[1]
        kept = (saturation + normal(0.12, views, 1, 1)).exp() * is_coloured
        mix = kept * torch.eye(3, device=device) + (1 - kept) / 3
        mix = mix * ((tint + normal(0.03, views, 1, 3)) * is_coloured).exp()
        gain = (contrast + normal(0.15, views, 1, 1)).exp()
        offset = 110 * (1 - gain) + brightness + normal(12, views, 1, 1)
        mixed = pixels.flatten(2, 3).float() @ (mix * gain).flip(3) + offset
        relit.append(mixed.clamp_(0, 255).reshape(pixels.shape))
    return relit
