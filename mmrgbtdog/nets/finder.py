"""The dog finder: two small heads on a frozen MobileNetV3, which keeps all that ImageNet taught it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mmrgbtdog.nets.decoder import Widen
from mmrgbtdog.nets.hourglass import convolution, resize
from mmrgbtdog.nets.mobile import mobilenet
from mmrgbtdog.nets.pretrained import normalise

_STRIDE = 16
_IMAGENET_DOGS = slice(151, 269)


class Proposer(nn.Module):
    """A box and a score logit for each cell of 16 pixels."""

    def __init__(self, channels: int = 96) -> None:
        super().__init__()
        self.bottom = nn.Sequential(
            nn.Dropout2d(0.1),
            convolution(960, channels, 1),
            *(Widen(channels, step) for step in (1, 2, 3, 1)),
        )
        self.narrow, self.skip = nn.Conv2d(channels, 48, 1), convolution(112, 48, 1)
        self.output = nn.Sequential(Widen(48), Widen(48), nn.Conv2d(48, 5, 1))

    def forward(self, fine: Tensor, coarse: Tensor) -> tuple[Tensor, Tensor]:
        """Boxes (B, cells, 4) in pixels, and logits (B, cells)."""
        maps = self.output(self.skip(fine) + resize(self.narrow(self.bottom(coarse)), fine.shape[-2:]))
        cells = maps.flatten(2).transpose(1, 2)
        centres, reach = cell_centres(*fine.shape[-2:]), (cells[..., 1:] / 2).clamp(max=3).exp() * 48
        return torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], -1), cells[..., 0] - 4


def cell_centres(rows: int, columns: int) -> Tensor:
    grid = torch.meshgrid(torch.arange(columns), torch.arange(rows), indexing="xy")
    return (torch.stack(grid, -1).flatten(0, 1) + 0.5) * _STRIDE


def proposal_loss(boxes: Tensor, logits: Tensor, centres: Tensor, true_boxes: Sequence[Tensor]) -> Tensor:
    """Cells near a dog's middle learn its box, and a score that says how good that box is."""
    from torchvision.ops import generalized_box_iou_loss

    nearness, wanted = torch.zeros_like(logits), torch.zeros_like(boxes)
    for index, true in enumerate(true_boxes):
        if len(true):
            sizes = (true[:, 2:] - true[:, :2]).clamp(min=2.5 * _STRIDE)
            offsets = (centres[:, None] - (true[:, :2] + true[:, 2:]) / 2) / sizes
            nearness[index], owner = (-offsets.square().sum(-1) / (2 * 0.22**2)).exp().max(1)
            wanted[index] = true[owner]
    near = nearness > 0.3
    misfit = generalized_box_iou_loss(boxes[near], wanted[near])
    targets = torch.zeros_like(logits)
    targets[near] = (1 - misfit.detach()).clamp(min=0.1) * (1.3 * nearness[near]).clamp(max=1)
    # Every dog should count about alike, however many cells it covers.
    weights = torch.ones_like(logits)
    weights[near] = 120 / (wanted[near][:, 2:] - wanted[near][:, :2]).prod(1).sqrt().clamp(min=40)
    focal = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    focal = focal * (logits.sigmoid() - targets).square()
    return ((focal * weights).sum() + (misfit * nearness[near] * weights[near]).sum()) / (near.sum() + 1)


class FinderNet(nn.Module):
    """From (B, H, W, 3) uint8 RGB to boxes, their scores, and the chance that the whole picture is a dog."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.encoder: Any = mobilenet(pretrained).eval().requires_grad_(False)
        self.proposer = Proposer()
        self.judge = nn.Linear(1281, 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def features(self, rgb: Tensor) -> list[Tensor]:
        """The maps at strides of 16 and 32."""
        return self.encoder.forward_intermediates(normalise(rgb), indices=(3, 4), intermediates_only=True)

    def evidence(self, coarse: Tensor) -> Tensor:
        """(B, 1281): the log odds of ImageNet's dog breeds against its other classes, then its features."""
        summary = self.encoder.forward_head(coarse, pre_logits=True)
        dog = self.encoder.classifier(summary).softmax(1)[:, _IMAGENET_DOGS].sum(1, keepdim=True)
        return torch.cat([dog.clamp(1e-4, 1 - 1e-4).logit(), summary], 1)

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine, coarse = self.features(rgb)
        boxes, logits = self.proposer(fine, coarse)
        return boxes, logits.sigmoid(), self.judge(self.evidence(coarse))[:, 0].sigmoid()
