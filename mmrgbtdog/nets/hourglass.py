"""The stacked hourglass (Newell et al. 2016), giving keypoint heatmaps and part logits together."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class Maps(NamedTuple):
    """One prediction. Both maps span the whole crop, each at a resolution of its own."""

    heatmaps: Tensor  # (B, keypoints, h, w)
    parts: Tensor  # (B, parts, H, W) logits
    features: Tensor  # (B, channels, ...) the coarse map that they were read from


def convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def resize(maps: Tensor, size: Sequence[int]) -> Tensor:
    return functional.interpolate(maps, tuple(size), mode="bilinear")


class Residual(nn.Module):
    """The bottleneck block. It starts as the identity, which shortens training."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow, last = channels // 2, nn.BatchNorm2d(channels)
        nn.init.zeros_(last.weight)
        self.branch = nn.Sequential(
            convolution(channels, narrow, 1),
            convolution(narrow, narrow, 3),
            nn.Conv2d(narrow, channels, 1, bias=False),
            last,
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.branch(features)


class Hourglass(nn.Module):
    """Halves the resolution `depth` times and comes back up. Any size of map will do."""

    def __init__(self, channels: int, depth: int) -> None:
        super().__init__()
        self.skip = Residual(channels)
        self.lower = nn.Sequential(
            nn.MaxPool2d(2, ceil_mode=True),
            Residual(channels),
            Hourglass(channels, depth - 1) if depth > 1 else Residual(channels),
            Residual(channels),
        )

    def forward(self, features: Tensor) -> Tensor:
        return self.skip(features) + resize(self.lower(features), features.shape[-2:])


class HourglassStem(nn.Sequential):
    """The way in from pixels, for an hourglass with no pretrained encoder: a quarter of the resolution."""

    def __init__(self, channels: int = 256) -> None:
        half = channels // 2
        super().__init__(
            convolution(3, channels // 4, 7, stride=2),
            convolution(channels // 4, half, 1),
            Residual(half),
            nn.MaxPool2d(2),
            Residual(half),
            convolution(half, channels, 1),
            Residual(channels),
        )

    def forward(self, crops: Tensor) -> Tensor:
        return super().forward(crops.contiguous(memory_format=torch.channels_last))


class RefinementHead(nn.Module):
    """Lifts a coarse prediction: heatmaps to twice its resolution, and parts, guided by the crop, to four."""

    def __init__(self, channels: int, keypoints: int, parts: int) -> None:
        super().__init__()
        middle, fine = 48, 24
        self.to_middle, self.middle = convolution(channels, middle, 1), convolution(middle, middle, 3)
        self.to_fine, self.fine = nn.Conv2d(middle, fine, 1), convolution(fine, fine, 3)
        self.edges = nn.Sequential(nn.Conv2d(3, 16, 4, 2, 1), nn.ReLU(inplace=True), nn.Conv2d(16, fine, 1))
        self.heatmaps, self.parts = nn.Conv2d(middle, keypoints, 1), nn.Conv2d(fine, parts, 1)

    def forward(self, features: Tensor, coarse: Maps, crops: Tensor) -> Maps:
        double, quadruple, octuple = ([side * zoom for side in features.shape[-2:]] for zoom in (2, 4, 8))
        middle = self.middle(resize(self.to_middle(features), double))
        fine = self.fine(
            (resize(self.to_fine(middle), quadruple) + self.edges(resize(crops, octuple))).relu()
        )
        return Maps(
            resize(coarse.heatmaps, double) + self.heatmaps(middle),
            resize(coarse.parts, quadruple) + self.parts(fine),
            features,
        )


class StackedHourglass(nn.Module):
    """Hourglasses in a row; each sees the one before's features and prediction.

    It takes a backbone's feature maps and works on the last. With `sharpen`, the first must be the
    crop itself, and a finer prediction follows the stacks' own.
    """

    def __init__(
        self,
        in_channels: int,
        keypoints: int,
        parts: int,
        channels: int = 256,
        stacks: int = 2,
        depth: int = 4,
        dropout: float = 0.0,
        sharpen: bool = False,
    ) -> None:
        super().__init__()
        self.channels, self._sizes = channels, [keypoints, parts]
        self.entry = nn.Sequential(nn.Dropout2d(dropout), convolution(in_channels, channels, 1))
        self.stacks = nn.ModuleList(
            nn.Sequential(Hourglass(channels, depth), Residual(channels), convolution(channels, channels, 1))
            for _ in range(stacks)
        )
        self.outputs = nn.ModuleList(nn.Conv2d(channels, keypoints + parts, 1) for _ in range(stacks))
        for name, weight in self.outputs.named_parameters():
            # Under squared error, random heatmaps cost forty times as much as empty ones.
            nn.init.normal_(weight, std=1e-3 if name.endswith("weight") else 0)
        self.feedback = nn.ModuleList(
            nn.Conv2d(channels + keypoints + parts, channels, 1) for _ in range(stacks - 1)
        )
        self.sharpener = RefinementHead(channels, keypoints, parts) if sharpen else None

    def forward(self, feature_maps: Sequence[Tensor]) -> list[Maps]:
        """Every stack's prediction, for supervision. The last is the answer."""
        trunk = self.entry(feature_maps[-1].contiguous(memory_format=torch.channels_last))
        predictions = []
        for index, (stack, output) in enumerate(zip(self.stacks, self.outputs, strict=True)):
            features = stack(trunk)
            maps = output(features)
            heatmaps, parts = maps.split(self._sizes, dim=1)
            predictions.append(Maps(heatmaps, parts, features))
            if index < len(self.feedback):
                trunk = trunk + self.feedback[index](torch.cat([features, maps], dim=1))
        if self.sharpener is not None:
            crops = feature_maps[0].contiguous(memory_format=torch.channels_last)
            predictions.append(self.sharpener(features, predictions[-1], crops))
        return predictions
