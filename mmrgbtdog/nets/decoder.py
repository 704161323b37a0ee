"""A feature-pyramid decoder, which makes an hourglass of a pretrained encoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mmrgbtdog.nets.hourglass import Maps, convolution, resize


class Widen(nn.Module):
    """A residual 3 x 3 convolution that starts as the identity."""

    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(channels, channels, 3, 1, dilation, dilation, bias=False)
        self.norm = nn.BatchNorm2d(channels)
        nn.init.constant_(self.norm.weight, 0.3)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.norm(self.convolution(features)).relu()


class SelfAttention(nn.Module):
    """A transformer layer over a map's cells, which starts as the identity. Convolutions give them places."""

    def __init__(self, channels: int, heads: int = 4) -> None:
        super().__init__()
        self._heads, self._head_channels = heads, channels // heads
        self.project = nn.Sequential(nn.LayerNorm(channels), nn.Linear(channels, 3 * channels))
        self.merge, last = nn.Linear(channels, channels), nn.Linear(2 * channels, channels)
        self.mix = nn.Sequential(nn.LayerNorm(channels), nn.Linear(channels, 2 * channels), nn.ReLU(), last)
        for layer in (self.merge, last):
            nn.init.zeros_(layer.weight)

    def forward(self, features: Tensor) -> Tensor:
        cells = features.flatten(2).transpose(1, 2)
        projected = self.project(cells).unflatten(2, (3, self._heads, self._head_channels))
        queries, keys, values = projected.permute(2, 0, 3, 1, 4).unbind()
        attention = (queries * self._head_channels**-0.5 @ keys.transpose(2, 3)).softmax(-1)
        cells = cells + self.merge((attention @ values).transpose(1, 2).flatten(2))
        return (cells + self.mix(cells)).transpose(1, 2).reshape_as(features)


class PyramidDecoder(nn.Module):
    """From four feature maps, finest first, to heatmaps at the second's resolution and parts at the first's.

    Most of the work is on the two coarse maps, where one cell sees enough of the dog to tell its sides.
    With `attention`, their cells see the whole crop.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        keypoints: int,
        parts: int,
        channels: int = 128,
        attention: bool = False,
    ) -> None:
        super().__init__()
        middle, fine = channels // 2, 24
        widths = (fine, middle, channels, channels)
        self.channels, self._sizes = channels, [keypoints, parts]
        self.skips = nn.ModuleList(
            nn.Conv2d(*pair, 1) if pair[1] == fine else convolution(*pair, 1)
            for pair in zip(in_channels, widths, strict=True)
        )
        self.bottom, self.coarse = (
            nn.Sequential(
                Widen(channels), SelfAttention(channels) if attention else Widen(channels, 2), Widen(channels)
            )
            for _ in range(2)
        )
        self.to_middle, self.middle = nn.Conv2d(channels, middle, 1), Widen(middle)
        self.to_fine, self.fine = nn.Conv2d(middle, fine, 1), nn.Conv2d(fine, parts, 3, padding=1)
        self.coarse_output = nn.Conv2d(channels, keypoints + parts, 1)
        self.middle_output = nn.Conv2d(middle, keypoints + parts, 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, feature_maps: Sequence[Tensor]) -> list[Maps]:
        fine, middle, coarse, bottom = (
            skip(maps) for skip, maps in zip(self.skips, feature_maps, strict=True)
        )
        coarse = self.coarse(coarse + resize(self.bottom(bottom), coarse.shape[-2:]))
        middle = self.middle(middle + resize(self.to_middle(coarse), middle.shape[-2:]))
        fine = (fine + resize(self.to_fine(middle), fine.shape[-2:])).relu()
        maps = self.middle_output(middle) + resize(self.coarse_output(coarse), middle.shape[-2:])
        heatmaps, parts = maps.split(self._sizes, dim=1)
        return [Maps(heatmaps, resize(parts, fine.shape[-2:]) + self.fine(fine), coarse)]
