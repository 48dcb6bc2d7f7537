"""Convolutions as matrix products, for CUDA without cuDNN.

Torch's own then launches several kernels for each picture of a batch.
"""

from __future__ import annotations

from torch import Tensor, nn
from torch.nn import functional


class _Product(nn.Module):
    """Does what `dense` does, and leaves the channels last in memory."""

    def __init__(self, dense: nn.Conv2d) -> None:
        super().__init__()
        self.kernel, self.stride, self.padding = dense.kernel_size, dense.stride, dense.padding
        self.weight = nn.Parameter(dense.weight.flatten(1).contiguous(), requires_grad=False)
        self.bias = dense.bias

    def forward(self, grid: Tensor) -> Tensor:
        rows, columns = map(int, self.padding)
        if rows or columns:
            grid = functional.pad(grid, (columns, columns, rows, rows))
        patches = grid.permute(0, 2, 3, 1)
        for axis, side, step in zip((1, 2), self.kernel, self.stride, strict=True):
            patches = patches.unfold(axis, side, step)
        # Only a contiguous matrix has its bias added by the product's own kernel.
        matrix = patches.flatten(3).flatten(0, 2).contiguous()
        products = functional.linear(matrix, self.weight, self.bias)
        return products.unflatten(0, patches.shape[:3]).permute(0, 3, 1, 2)


def _is_plain(layer: nn.Conv2d) -> bool:
    is_dense = layer.groups == 1 and layer.dilation == (1, 1)
    return is_dense and layer.padding_mode == "zeros" and not isinstance(layer.padding, str)


def as_products(module: nn.Module) -> nn.Module:
    """Changes `module` in place. A depthwise convolution has a quick kernel, and stays."""
    for name, layer in module.named_children():
        if type(layer) is nn.Conv2d and _is_plain(layer):
            setattr(module, name, _Product(layer))
        else:
            as_products(layer)
    return module
