"""The detector: one anchor-free level over MobileNetV3, for dogs, people and other animals."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.labels.boxes import DOUBTFUL
from mmrgbtdog.nets.decoder import SelfAttention, Widen
from mmrgbtdog.nets.hourglass import convolution, resize
from mmrgbtdog.nets.losses import weighted_mean
from mmrgbtdog.nets.mobile import MobileEncoder
from mmrgbtdog.nets.pretrained import normalise
from mmrgbtdog.nets.recipe import CARD_KEY, FORMAT_VERSION
from mmrgbtdog.schema import SPECIES

STRIDE = 16
_SPREAD = 0.2  # of a box's sides: the Gaussian that picks the cells that learn it


class DetectorNet(nn.Module):
    """From (B, H, W, 3) uint8 RGB to a box (B, cells, 4) and each species' score (B, cells, 3) a cell.

    Sides are multiples of 32. The arguments are `MobileEncoder`'s.
    """

    def __init__(self, frozen_stages: int = 2, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = MobileEncoder(frozen_stages, pretrained)
        self.bottom = nn.Sequential(convolution(960, 96, 1), Widen(96), SelfAttention(96), Widen(96, 2))
        self.narrow, self.skip = nn.Conv2d(96, 48, 1), convolution(112, 48, 1)
        self.output = nn.Sequential(Widen(48), Widen(48), nn.Conv2d(48, 5 + len(SPECIES), 1))
        # ImageNet's features tell a sheep from a dog as they are, so the species reads them directly.
        self.species = nn.Sequential(nn.Dropout2d(0.2), nn.Conv2d(960, len(SPECIES), 1))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def logits(self, rgb: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Boxes, the logit (B, cells) of each one's quality, and its species' logits."""
        fine, coarse = self.backbone(normalise(rgb))[2:]
        size = fine.shape[-2:]
        maps = self.output(self.skip(fine) + resize(self.narrow(self.bottom(coarse)), size)).float()
        direct = resize(
            functional.avg_pool2d(self.species(coarse).float(), 3, 1, 1, count_include_pad=False), size
        )
        cells, species = (each.flatten(2).transpose(1, 2) for each in (maps[:, :5], maps[:, 5:] + direct))
        centres, reach = _cell_centres(fine), (cells[..., 1:] / 2).clamp(max=3).exp() * 48
        return torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], -1), cells[..., 0] - 4, species

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        boxes, quality, species = self.logits(rgb)
        return boxes, quality.sigmoid()[..., None] * species.softmax(-1)

    def losses(
        self, rgb: Tensor, true_boxes: Sequence[Tensor], true_species: Sequence[Tensor]
    ) -> dict[str, Tensor]:
        """Cells near a box's middle learn it, its species, and their own IoU (quality focal loss)."""
        from torchvision.ops import box_iou, generalized_box_iou_loss

        boxes, quality, species = self.logits(rgb)
        centres = _cell_centres(rgb[:, ::STRIDE, ::STRIDE, 0])
        nearness, wanted, labels = (
            torch.zeros_like(quality),
            torch.zeros_like(boxes),
            torch.zeros_like(quality).long(),
        )
        counted = torch.ones_like(quality, dtype=torch.bool)
        for index, (true, kinds) in enumerate(zip(true_boxes, true_species, strict=True)):
            if (doubtful := kinds == DOUBTFUL).any():
                counted[index] = box_iou(boxes[index].detach(), true[doubtful]).amax(1) < 0.3
            true, kinds = true[~doubtful], kinds[~doubtful]
            if len(true):
                sizes = (true[:, 2:] - true[:, :2]).clamp(min=2.5 * STRIDE)
                offsets = (centres[:, None] - (true[:, :2] + true[:, 2:]) / 2) / sizes
                nearness[index], owner = (
                    (-offsets.square().sum(-1) / (2 * _SPREAD**2)).clamp(min=-20).exp().max(1)
                )
                wanted[index], labels[index] = true[owner], kinds[owner]
        near = nearness > 0.3
        misfit = generalized_box_iou_loss(boxes[near], wanted[near])
        targets, weights = torch.zeros_like(quality), counted.float()
        targets[near] = (1 - misfit.detach()).clamp(min=0.1) * (1.4 * nearness[near]).clamp(max=1)
        # Every box should count about alike, however many cells it covers.
        weights[near] = 120 / (wanted[near][:, 2:] - wanted[near][:, :2]).prod(1).sqrt().clamp(min=40)
        focal = functional.binary_cross_entropy_with_logits(quality, targets, reduction="none")
        focal = focal * (quality.sigmoid() - targets).square()
        shares = (nearness * weights)[near]
        kinds = functional.cross_entropy(species[near], labels[near], reduction="none", label_smoothing=0.01)
        return {
            "loss_quality": 2 * (focal * weights).sum() / (near.sum() + 1),
            "loss_box": weighted_mean(misfit, shares),
            "loss_species": 0.5 * weighted_mean(kinds, shares),
        }


def load_detector(path: Path) -> DetectorNet | None:
    """The network in a detector's checkpoint, or None for any other checkpoint."""
    checkpoint = read_checkpoint(path)
    weights = checkpoint.get("state_dict")
    if not isinstance(weights, dict) or "net.species.1.weight" not in weights:
        return None
    network = DetectorNet()
    try:
        check_format(path, "a detector", checkpoint["meta"][CARD_KEY]["format"], FORMAT_VERSION)
        network.load_state_dict({key.removeprefix("net."): weight for key, weight in weights.items()})
    except (LookupError, TypeError, RuntimeError) as error:
        raise InputError(f"{path}: not a whole detector. Use one trained from configs/detector.") from error
    return network.eval()


def _cell_centres(cells: Tensor) -> Tensor:
    """(cells, 2) pixels, for a map of (..., rows, columns)."""
    rows, columns = (torch.arange(side, device=cells.device) for side in cells.shape[-2:])
    return (torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1).flatten(0, 1) + 0.5) * STRIDE
