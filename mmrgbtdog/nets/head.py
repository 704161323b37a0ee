"""The hourglass with its losses and decoding, and a record of what it has been taught."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.nets import heatmaps, losses
from mmrgbtdog.nets.hourglass import Maps, StackedHourglass

_KEYPOINT_LOSSES = {"mse": losses.heatmap_mse, "cross_entropy": losses.heatmap_cross_entropy}


class Reading(NamedTuple):
    """What the head makes of a batch of crops."""

    keypoints: Tensor  # (B, K, 2) in crop pixels; 0 for a keypoint that was never trained
    scores: Tensor  # (B, K) from 0 to 1; 0 for a keypoint that was never trained
    heatmaps: Tensor  # (B, K, h, w)
    parts: Tensor  # (B, parts, H, W) probabilities


class DogHead(nn.Module):
    """Keypoints and parts from a backbone's feature maps.

    Args:
        in_channels: Channels of the backbone's last feature map.
        keypoints: The name of the keypoint set to predict.
        keypoint_loss: `mse` or `cross_entropy`.
        sigma: Width of the target bumps, as a fraction of the crop's width.
        part_weight: Weight of the part loss against the keypoint loss.
        unknown_weight: Weight of pixels known only to be dog.
        overlap_weight: Weight of the last prediction's soft IoU loss on parts.
        hourglass: The other arguments of `StackedHourglass`.
    """

    trained_keypoints: Tensor
    trained_silhouette: Tensor
    trained_parts: Tensor

    def __init__(
        self,
        in_channels: int,
        keypoints: str = "rgbt",
        keypoint_loss: str = "cross_entropy",
        sigma: float = 1 / 64,
        part_weight: float = 1.0,
        unknown_weight: float = 1.0,
        overlap_weight: float = 0.0,
        **hourglass: Any,
    ) -> None:
        super().__init__()
        if keypoint_loss not in _KEYPOINT_LOSSES:
            raise InputError(f"keypoint_loss is {keypoint_loss!r}. Use {' or '.join(_KEYPOINT_LOSSES)}.")
        self.keypoint_set = schema.keypoint_set(keypoints)
        self._keypoint_loss, self._sigma = keypoint_loss, sigma
        self._part_weight, self._unknown_weight = part_weight, unknown_weight
        self._overlap_weight = overlap_weight
        count = len(self.keypoint_set.names)
        self.hourglass = StackedHourglass(in_channels, count, len(schema.PARTS), **hourglass)
        self.register_buffer("trained_keypoints", torch.zeros(count, dtype=torch.bool))
        self.register_buffer("trained_silhouette", torch.tensor(False))
        self.register_buffer("trained_parts", torch.tensor(False))

    def forward(self, features: Tensor | Sequence[Tensor]) -> list[Maps]:
        return self.hourglass([features] if isinstance(features, Tensor) else features)

    def losses(
        self, features: Tensor | Sequence[Tensor], keypoints: Tensor, weights: Tensor, part_maps: Tensor
    ) -> dict[str, Tensor]:
        """Losses, averaged over the stacks.

        `keypoints` (B, K, 2) are in crop pixels, `weights` (B, K) are 0 for unlabelled points, and
        `part_maps` (B, H, W) are uint8 at the crop's size.
        """
        self._note_labels(weights, part_maps)
        positions = (keypoints + 0.5) / keypoints.new_tensor(part_maps.shape[:0:-1])
        keypoint_losses, part_losses = [], []
        for maps, parts in self(features):
            bumps = heatmaps.gaussians(positions, maps.shape[2], maps.shape[3], self._sigma)
            keypoint_losses.append(_KEYPOINT_LOSSES[self._keypoint_loss](maps.float(), bumps, weights))
            part_losses.append(losses.part_cross_entropy(parts.float(), part_maps, self._unknown_weight))
        found = {
            "loss_keypoints": torch.stack(keypoint_losses).mean(),
            "loss_parts": torch.stack(part_losses).mean() * self._part_weight,
        }
        if self._overlap_weight:
            found["loss_overlap"] = losses.part_overlap(parts.float(), part_maps) * self._overlap_weight
        return found

    def _note_labels(self, weights: Tensor, part_maps: Tensor) -> None:
        self.trained_keypoints |= (weights > 0).any(0)
        if self._part_weight > 0:
            self.trained_parts |= ((part_maps > schema.BACKGROUND) & (part_maps < schema.UNKNOWN_PART)).any()
            self.trained_silhouette |= self.trained_parts
            if self._unknown_weight > 0:
                self.trained_silhouette |= (part_maps == schema.UNKNOWN_PART).any()

    def read(
        self,
        features: Tensor | Sequence[Tensor],
        crop_size: tuple[int, int],
        mirrored_features: Tensor | Sequence[Tensor] | None = None,
    ) -> Reading:
        """Decode the last prediction, averaged with that of the mirrored crops if they are given."""
        bumps, parts = self._probabilities(features)
        if mirrored_features is not None:
            mirrored_bumps, mirrored_parts = self._probabilities(mirrored_features)
            bumps = (bumps + mirrored_bumps[:, list(self.keypoint_set.mirror)].flip(-1)) / 2
            parts = (parts + mirrored_parts[:, list(schema.PART_MIRROR[: len(schema.PARTS)])].flip(-1)) / 2
        bumps = bumps * self.trained_keypoints[:, None, None]
        positions, scores = heatmaps.decode(bumps, self._sigma)
        keypoints = positions * positions.new_tensor(crop_size) - 0.5
        return Reading(keypoints * self.trained_keypoints[:, None], scores, bumps, parts)

    def _probabilities(self, features: Tensor | Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        maps, parts = (output.float() for output in self(features)[-1])
        if self._keypoint_loss == "cross_entropy":
            maps = maps.flatten(2).softmax(-1).view(maps.shape) * heatmaps.bump_mass(
                self._sigma, maps.shape[-1]
            )
        return maps, parts.softmax(1)
