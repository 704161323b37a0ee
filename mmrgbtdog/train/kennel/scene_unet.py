"""The scene network: a small U-Net from `depth_features` to a class for each pixel."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from mmrgbtdog.depth.best.scene_network import ANIMAL, CLASSES, FEATURES
from mmrgbtdog.train.kennel.hourglass import conv_layer
from mmrgbtdog.train.kennel.room_frames import NO_READING

_DICE_SMOOTHING_PX = 40


class SceneUNet(nn.Module):
    """`widths` are those at a half, a quarter, an eighth and a sixteenth of the image's size."""

    def __init__(self, widths: tuple[int, int, int, int] = (32, 48, 80, 128)) -> None:
        super().__init__()
        steps, last = list(pairwise(widths)), widths[-1]
        self.stem = conv_layer(FEATURES, widths[0], 4, 2)
        self.down = nn.ModuleList(conv_layer(fine, coarse, stride=2) for fine, coarse in steps)
        self.across = nn.ModuleList(conv_layer(width, width) for width in widths[1:])
        self.bottom = nn.Sequential(conv_layer(last, last), conv_layer(last, last))
        self.whole = nn.Sequential(nn.Conv2d(last, last, 1), nn.ReLU(), nn.Conv2d(last, last, 1))
        self.narrow = nn.ModuleList(conv_layer(coarse, fine, 1) for fine, coarse in steps)
        self.up = nn.ModuleList([nn.Identity(), *(conv_layer(width, width) for width in widths[1:3])])
        self.head = nn.Conv2d(widths[0], 4 * len(CLASSES), 3, padding=1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, features: Tensor) -> Tensor:
        """(B, len(CLASSES), H, W) logits for (B, H, W, FEATURES), with sides that are multiples of 16."""
        levels = [self.stem(features.permute(0, 3, 1, 2))]
        for down, across in zip(self.down, self.across, strict=True):
            halved = down(levels[-1])
            levels.append(halved + across(halved))
        maps = levels.pop()
        # Only the whole picture can say whether a bare plane is a floor or a wall.
        maps = maps + self.bottom(maps + self.whole(maps.mean((2, 3), keepdim=True)))
        for level in reversed(range(len(levels))):
            doubled = functional.interpolate(self.narrow[level](maps), scale_factor=2.0)
            maps = self.up[level](levels[level] + doubled)
        return functional.pixel_shuffle(self.head(maps), 2)


def scene_losses(logits: Tensor, classes: Tensor) -> dict[str, Tensor]:
    """Cross entropy, and a Dice loss under which a small animal, or a small false one, counts in full."""
    log_chances, read = logits.float().contiguous().log_softmax(1), classes != NO_READING
    weights = torch.tensor([1.0, 1, 3, 3], device=logits.device)
    found = (log_chances[:, ANIMAL:].clamp(min=-20).exp() * read[:, None]).flatten(2)
    true = torch.stack([classes == index for index in range(ANIMAL, len(CLASSES))], 1).flatten(2).float()
    dice = (2 * (found * true).sum(2) + _DICE_SMOOTHING_PX) / ((found + true).sum(2) + _DICE_SMOOTHING_PX)
    return {
        "loss_pixels": functional.nll_loss(log_chances, classes.long(), weights, ignore_index=NO_READING),
        "loss_dice": 0.6 * (1 - dice[:, 0]).mean() + 0.3 * (1 - dice[:, 1]).mean(),
    }
