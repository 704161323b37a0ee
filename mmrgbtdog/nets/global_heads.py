"""What a crop says as a whole: its species, the posture, and which keypoints are in view."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mmrgbtdog import schema
from mmrgbtdog.nets.hourglass import Maps
from mmrgbtdog.nets.losses import weighted_mean

_HIDDEN = 192
_POSTURE_SMOOTHING = 0.02  # people disagree on a few


class GlobalOutputs(NamedTuple):
    """Logits, probabilities or labels. Labels are class indices or -1, and for `in_view` shares or NaN."""

    in_view: Tensor  # (B, K)
    postures: Tensor  # (B, 4) of `schema.POSTURES`
    species: Tensor  # (B, 4) of `schema.SPECIES`, then nothing


class GlobalHeads(nn.Module):
    """Pools where the crop's subject is, so that a neighbour in its corner does not count."""

    def __init__(self, encoder_channels: int, channels: int, keypoints: int) -> None:
        super().__init__()
        self._sizes = [keypoints, len(schema.POSTURES), len(schema.SPECIES) + 1]
        self.local = nn.Conv2d(channels, 1 + keypoints, 1)
        self.peak_gain = nn.Parameter(torch.full((keypoints,), 0.5))
        self.summary = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear(encoder_channels + channels, _HIDDEN),
            nn.ReLU(inplace=True),
            nn.Linear(_HIDDEN, sum(self._sizes)),
        )

    def forward(self, encoded: Tensor, maps: Maps) -> GlobalOutputs:
        """From the encoder's last map and the decoder's prediction."""
        local = self.local(maps.features).float()
        attention = local[:, :1].flatten(2).softmax(-1).view_as(local[:, :1])
        pooled = [(_summed_to(attention, each) * each).sum((2, 3)) for each in (encoded, maps.features)]
        in_view, postures, species = self.summary(torch.cat(pooled, 1)).float().split(self._sizes, dim=1)
        heatmaps = maps.heatmaps.detach().float()
        places = _summed_to(heatmaps.flatten(2).softmax(-1).view_as(heatmaps), local)
        at_keypoints = (places * local[:, 1:]).sum((2, 3)) + self.peak_gain * places.square().sum(
            (2, 3)
        ).log()
        return GlobalOutputs(in_view + at_keypoints + 1, postures, species)


def _summed_to(shares: Tensor, coarser: Tensor) -> Tensor:
    zoom = int(shares.shape[-1]) // int(coarser.shape[-1])
    return functional.avg_pool2d(shares, zoom) * zoom**2 if zoom > 1 else shares


def global_losses(logits: GlobalOutputs, labels: GlobalOutputs) -> dict[str, Tensor]:
    def classes(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
        each = functional.cross_entropy(
            logits, labels.clamp(min=0), reduction="none", label_smoothing=smoothing
        )
        return weighted_mean(each, labels >= 0)

    in_view = functional.binary_cross_entropy_with_logits(
        logits.in_view, labels.in_view.nan_to_num(), reduction="none"
    )
    return {
        "loss_in_view": weighted_mean(in_view, labels.in_view.isfinite()),
        "loss_posture": classes(logits.postures, labels.postures, _POSTURE_SMOOTHING),
        "loss_species": classes(logits.species, labels.species, 0.0),
    }
