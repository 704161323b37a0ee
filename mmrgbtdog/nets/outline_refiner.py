"""A small U-Net that moves a coarse silhouette onto the crop's own edges."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mmrgbtdog import schema
from mmrgbtdog.nets.hourglass import Maps, convolution, resize

_FINE, _MIDDLE, _COARSE = 16, 48, 64  # channels at a half, a quarter and an eighth of the crop


class OutlineRefiner(nn.Module):
    """Gives (B, 1, H / 2, W / 2) logits of "dog": at first the guess's own. It trains nothing before it."""

    def __init__(self, encoder_channels: int, channels: int) -> None:
        super().__init__()
        self.pixels, self.outline = nn.Conv2d(3, _FINE, 4, 2, 1), nn.Conv2d(2, _FINE, 1, bias=False)
        self.fine = nn.Sequential(nn.BatchNorm2d(_FINE), nn.ReLU(inplace=True), convolution(_FINE, _FINE, 3))
        self.to_middle = convolution(_FINE, _MIDDLE, 3, 2)
        self.guess = convolution(len(schema.PARTS), _MIDDLE, 1)
        self.middle, self.to_coarse = convolution(_MIDDLE, _MIDDLE, 3), convolution(_MIDDLE, _COARSE, 3, 2)
        self.context = nn.Sequential(nn.Dropout2d(0.1), convolution(encoder_channels + channels, _COARSE, 1))
        self.coarse = nn.Sequential(convolution(_COARSE, _COARSE, 3), convolution(_COARSE, _MIDDLE, 3))
        self.up_middle, self.up_to_fine = convolution(_MIDDLE, _MIDDLE, 3), nn.Conv2d(_MIDDLE, 4 * _FINE, 1)
        self.up_fine, self.dog = convolution(_FINE, _FINE, 3), nn.Conv2d(_FINE, 1, 1)
        for weight in self.dog.parameters():
            nn.init.zeros_(weight)

    def forward(self, crops: Tensor, encoded: Tensor, guess: Maps) -> Tensor:
        pixels = self.pixels(crops.contiguous(memory_format=torch.channels_last))
        logits = guess.parts.detach().float()
        dog = resize(logits[:, 1:].logsumexp(1, keepdim=True) - logits[:, :1], pixels.shape[-2:])
        # The second channel tells a doubtful pixel from a certain one, which the first no longer does.
        outline = torch.cat([dog.sigmoid(), (dog / 6).tanh()], 1)
        fine = self.fine(pixels + self.outline(outline.contiguous(memory_format=torch.channels_last)))
        middle = self.to_middle(fine)
        middle = self.middle(middle + self.guess(resize(logits, middle.shape[-2:]).softmax(1)))
        coarse = self.to_coarse(middle)
        context = self.context(torch.cat([encoded, guess.features], 1).detach())
        coarse = self.coarse(coarse + resize(context, coarse.shape[-2:]))
        middle = self.up_middle(middle + resize(coarse, middle.shape[-2:]))
        lifted = functional.pixel_shuffle(self.up_to_fine(middle), 2)[..., : fine.shape[2], : fine.shape[3]]
        return dog + self.dog(self.up_fine(fine + lifted))


def within_outline(part_logits: Tensor, dog_logits: Tensor) -> Tensor:
    """The parts' probabilities at the outline's resolution, with the outline's background."""
    dog = dog_logits.sigmoid()
    return torch.cat([1 - dog, dog * resize(part_logits[:, 1:].softmax(1), dog.shape[-2:])], 1)
