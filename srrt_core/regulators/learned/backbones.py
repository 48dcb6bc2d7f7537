"""The backbones of the paper's table V. ResNets end at their third stage, as in its trackers."""

from __future__ import annotations

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

# The blocks in each stage, and whether they are bottlenecks.
_RESNETS = {
    "resnet18": ((2, 2, 2), False),
    "resnet34": ((3, 4, 6), False),
    "resnet50": ((3, 4, 6), True),
}


def convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> list[nn.Module]:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return [layer, nn.BatchNorm2d(outputs)]


class Conv5(nn.Sequential):
    stride, channels = 8, 64

    def __init__(self) -> None:
        super().__init__()
        widths = pairwise((3, 16, 32, 64, 64, self.channels))
        for (inputs, outputs), stride in zip(widths, (2, 2, 2, 1, 1), strict=True):
            self.extend(nn.Sequential(*convolution(inputs, outputs, 3, stride), nn.ReLU(True)))


class _Residual(nn.Module):
    """With the parameter names that published ResNets share."""

    def __init__(self, inputs: int, width: int, stride: int, bottleneck: bool) -> None:
        super().__init__()
        self.outputs = 4 * width if bottleneck else width
        shapes = (
            [(inputs, width, 1, 1), (width, width, 3, stride), (width, self.outputs, 1, 1)]
            if bottleneck
            else [(inputs, width, 3, stride), (width, width, 3, 1)]
        )
        self._layers = [convolution(*shape) for shape in shapes]
        for number, (layer, norm) in enumerate(self._layers, 1):
            self.add_module(f"conv{number}", layer)
            self.add_module(f"bn{number}", norm)
        changes = stride > 1 or inputs != self.outputs
        self.downsample = nn.Sequential(*convolution(inputs, self.outputs, 1, stride) * changes)

    def forward(self, grid: Tensor) -> Tensor:
        change = grid
        for number, (layer, norm) in enumerate(self._layers):
            change = norm(layer(change.relu() if number else change))
        return (self.downsample(grid) + change).relu()


class ResNet(nn.Module):
    stride = 16

    def __init__(self, name: str) -> None:
        super().__init__()
        depths, bottleneck = _RESNETS[name]
        self.channels = 64
        self.conv1, self.bn1 = convolution(3, self.channels, 7, 2)
        stages = [nn.Sequential() for _ in depths]
        for stage, depth in enumerate(depths):
            for index in range(depth):
                stride = 2 if stage and not index else 1
                block = _Residual(self.channels, 64 << stage, stride, bottleneck)
                stages[stage].append(block)
                self.channels = block.outputs
        self.layer1, self.layer2, self.layer3 = stages

    def forward(self, image: Tensor) -> Tensor:
        grid = functional.max_pool2d(self.bn1(self.conv1(image)).relu(), 3, 2, 1)
        return self.layer3(self.layer2(self.layer1(grid)))


def make_backbone(name: str) -> Conv5 | ResNet:
    return Conv5() if name == "conv5" else ResNet(name)
