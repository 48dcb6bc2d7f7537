"""MobileNetV3 large, as far as a sixteenth of the resolution."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval, fuse_conv_bn_weights


class _Shape(NamedTuple):
    published: str
    inputs: int
    inner: int
    outputs: int
    kernel: int
    stride: int = 1
    squeezed: int = 0
    hard_swish: bool = False


# These see the most pixels, so they cost the most to train, and they have the least to learn.
_FIXED = (_Shape("1.0", 16, 64, 24, 3, 2), _Shape("1.1", 24, 72, 24, 3))
_FINE = (
    _Shape("2.0", 24, 72, 40, 5, 2, squeezed=24),
    _Shape("2.1", 40, 120, 40, 5, squeezed=32),
    _Shape("2.2", 40, 120, 40, 5, squeezed=32),
)
_COARSE = (
    _Shape("3.0", 40, 240, 80, 3, 2, hard_swish=True),
    _Shape("3.1", 80, 200, 80, 3, hard_swish=True),
    _Shape("3.2", 80, 184, 80, 3, hard_swish=True),
    _Shape("3.3", 80, 184, 80, 3, hard_swish=True),
    _Shape("4.0", 80, 480, 112, 3, squeezed=120, hard_swish=True),
    _Shape("4.1", 112, 672, 112, 3, squeezed=168, hard_swish=True),
)
WIDTH = 4 * _FINE[-1].outputs + _COARSE[-1].outputs


class _Convolution(nn.Module):
    """A fixed one has its batch normalisation folded in."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int, stride: int, groups: int, fixed: bool
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, 1, groups, bias=fixed)
        self.norm = None if fixed else nn.BatchNorm2d(outputs, momentum=0.02)
        self.requires_grad_(not fixed)

    def forward(self, grid: Tensor) -> Tensor:
        return self.norm(self.conv(grid)) if self.norm else self.conv(grid)

    def fold_norm(self) -> None:
        if self.norm:
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), None

    def load_published(self, published: Mapping[str, Tensor], conv: str, norm: str) -> None:
        weight = published[f"{conv}.weight"]
        if self.norm:
            self.conv.load_state_dict({"weight": weight})
            self.norm.load_state_dict({k: published[f"{norm}.{k}"] for k in self.norm.state_dict()})
            return
        names = ("running_mean", "running_var", "weight", "bias")
        mean, variance, gain, offset = (published[f"{norm}.{name}"] for name in names)
        fused = fuse_conv_bn_weights(weight, None, mean, variance, 1e-5, gain, offset)
        self.conv.load_state_dict(dict(zip(("weight", "bias"), fused, strict=True)))


class _Block(nn.Module):
    def __init__(self, shape: _Shape, fixed: bool = False) -> None:
        super().__init__()
        self.shape, inner = shape, shape.inner
        self.expand = _Convolution(shape.inputs, inner, 1, 1, 1, fixed)
        self.spread = _Convolution(inner, inner, shape.kernel, shape.stride, inner, fixed)
        self.project = _Convolution(inner, shape.outputs, 1, 1, 1, fixed)
        self.activation = nn.Hardswish() if shape.hard_swish else nn.ReLU(inplace=True)
        if shape.squeezed:
            self.conv_reduce = nn.Conv2d(inner, shape.squeezed, 1)
            self.conv_expand = nn.Conv2d(shape.squeezed, inner, 1)

    def forward(self, grid: Tensor) -> Tensor:
        inner = self.activation(self.spread(self.activation(self.expand(grid))))
        if self.shape.squeezed:
            summary = self.conv_reduce(functional.adaptive_avg_pool2d(inner, 1)).relu()
            inner = inner * functional.hardsigmoid(self.conv_expand(summary))
        change = self.project(inner)
        return grid + change if self.shape.inputs == self.shape.outputs else change

    def load_published(self, published: Mapping[str, Tensor]) -> None:
        block = f"blocks.{self.shape.published}"
        self.expand.load_published(published, f"{block}.conv_pw", f"{block}.bn1")
        self.spread.load_published(published, f"{block}.conv_dw", f"{block}.bn2")
        self.project.load_published(published, f"{block}.conv_pwl", f"{block}.bn3")
        for name, weight in self.named_parameters():
            if name.startswith("conv_"):
                weight.data.copy_(published[f"{block}.se.{name}"])


class Encoder(nn.Module):
    mean: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.stem = _Convolution(3, 16, 3, 2, 1, fixed=True)
        self.spread = _Convolution(16, 16, 3, 1, 16, fixed=True)
        self.project = _Convolution(16, 16, 1, 1, 1, fixed=True)
        self.fine = nn.Sequential(*(_Block(s, fixed=True) for s in _FIXED), *map(_Block, _FINE))
        self.coarse = nn.Sequential(*map(_Block, _COARSE))
        self.norm = nn.BatchNorm2d(WIDTH, momentum=0.02)
        self.register_buffer("mean", torch.tensor([124.0, 116, 104])[:, None, None], False)

    def forward(self, pixels: Tensor) -> Tensor:
        """batch x size x size x 3 (RGB, 0 to 255) to batch x cells x WIDTH."""
        image = (pixels.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) / 58
        grid = functional.hardswish(self.stem(image), inplace=True)
        fine = self.fine(grid + self.project(self.spread(grid).relu_()))
        both = torch.cat([functional.pixel_unshuffle(fine, 2), self.coarse(fine)], dim=1)
        return self.norm(both).flatten(2).transpose(1, 2)

    def fold_norms(self) -> None:
        """Once it learns no more."""
        for layer in [each for each in self.modules() if isinstance(each, _Convolution)]:
            layer.fold_norm()

    def load_published(self, published: Mapping[str, Tensor]) -> None:
        """From timm's mobilenetv3_large_100."""
        self.stem.load_published(published, "conv_stem", "bn1")
        self.spread.load_published(published, "blocks.0.0.conv_dw", "blocks.0.0.bn1")
        self.project.load_published(published, "blocks.0.0.conv_pw", "blocks.0.0.bn2")
        for block in self.modules():
            if isinstance(block, _Block):
                block.load_published(published)
