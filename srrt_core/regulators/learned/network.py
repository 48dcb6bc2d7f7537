"""The search region regulator of the paper's section III-C."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from srrt_core.regulators.learned.backbones import convolution, make_backbone
from srrt_core.regulators.learned.settings import CLASSES, RegulatorSettings

_MAPS = 4  # after the weighted summation
_HIDDEN = 128


def _correlate(candidate: Tensor, reference: Tensor) -> Tensor:
    """Depth-wise: each channel of each sample with its own kernel."""
    kernels = reference.flatten(0, 1)[:, None]
    maps = functional.conv2d(candidate.flatten(0, 1)[None], kernels, groups=int(kernels.shape[0]))
    return maps[0].unflatten(0, (-1, int(candidate.shape[1]))) / reference.shape[2]


class RegulatorNetwork(nn.Module):
    mean: Tensor

    def __init__(self, settings: RegulatorSettings) -> None:
        super().__init__()
        width = settings.width
        self.backbone = make_backbone(settings.backbone)
        self.neck = nn.Sequential(*convolution(self.backbone.channels, width, 1))
        self.shared = nn.Sequential(
            *convolution(width, width // 2, 1),
            nn.ReLU(),
            *convolution(width // 2, width // 2, 3),
            nn.ReLU(),
        )
        self.summation = nn.Conv2d(width, _MAPS, 1)
        self.side = (settings.candidate_size - settings.reference_size) // self.backbone.stride + 1
        self.head = nn.Sequential(
            nn.Linear(_MAPS * self.side**2, _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, len(CLASSES)),
        )
        self.register_buffer("mean", torch.tensor([124.0, 116, 104])[:, None, None], False)

    def encode(self, pixels: Tensor) -> Tensor:
        """batch x size x size x 3 (RGB, 0 to 255) to batch x width x cells x cells."""
        image = (pixels.to(self.mean.dtype).permute(0, 3, 1, 2) - self.mean) / 58
        return self.neck(self.backbone(image))

    def forward(self, candidate: Tensor, initial: Tensor, dynamic: Tensor) -> tuple[Tensor, Tensor]:
        """From encoded patches: the classes' logits, and the maps that they were read from."""
        matched = [self.shared(_correlate(candidate, each)) for each in (initial, dynamic)]
        maps = self.summation(torch.cat(matched, dim=1))
        return self.head(maps.sigmoid().flatten(1)), maps


class Refer(nn.Module):
    """Encodes a reference, which is done once for all the frames that it serves."""

    def __init__(self, network: RegulatorNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        return (self.network.encode(pixels),)


class Classify(nn.Module):
    """Gives the classes' probabilities, and the logits of the target's place on a grid."""

    def __init__(self, network: RegulatorNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor, initial: Tensor, dynamic: Tensor) -> tuple[Tensor, Tensor]:
        logits, maps = self.network(self.network.encode(pixels), initial, dynamic)
        return logits.softmax(dim=1), maps[:, 0]
