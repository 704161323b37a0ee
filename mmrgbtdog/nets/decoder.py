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


class PyramidDecoder(nn.Module):
    """From four feature maps, finest first, to heatmaps at the second's resolution and parts at the first's.

    Most of the work is on the two coarse maps, where one cell sees enough of the dog to tell its sides.
    """

    def __init__(self, in_channels: Sequence[int], keypoints: int, parts: int, channels: int = 128) -> None:
        super().__init__()
        middle, fine = channels // 2, 24
        widths = (fine, middle, channels, channels)
        self._sizes = [keypoints, parts]
        self.skips = nn.ModuleList(
            nn.Conv2d(*pair, 1) if pair[1] == fine else convolution(*pair, 1)
            for pair in zip(in_channels, widths, strict=True)
        )
        self.bottom = nn.Sequential(Widen(channels), Widen(channels, 2), Widen(channels))
        self.coarse = nn.Sequential(Widen(channels), Widen(channels, 2), Widen(channels))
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
        return [Maps(heatmaps, resize(parts, fine.shape[-2:]) + self.fine(fine))]
