"""The hourglass with its losses and decoding, and a record of what it was trained on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog import schema
from mmrgbtdog.decoding import CropPredictions, bump_mass, decode_maps
from mmrgbtdog.errors import InputError
from mmrgbtdog.nets import heatmaps, losses
from mmrgbtdog.nets.decoder import PyramidDecoder
from mmrgbtdog.nets.global_heads import GlobalHeads, GlobalOutputs, global_losses
from mmrgbtdog.nets.hourglass import Maps, StackedHourglass
from mmrgbtdog.nets.outline_refiner import OutlineRefiner, within_outline

_KEYPOINT_LOSSES = {"mse": losses.heatmap_mse, "cross_entropy": losses.heatmap_cross_entropy}


class DogHead(nn.Module):
    """Keypoints and parts from a backbone's feature maps.

    Args:
        in_channels: Channels of the backbone's last feature map, for a `StackedHourglass` over it; or
            of its four maps, for the `PyramidDecoder` from them.
        keypoints: The name of the keypoint set to predict.
        keypoint_loss: `mse` or `cross_entropy`.
        sigma: Width of the target bumps, as a fraction of the crop's width.
        part_weight: Weight of the part loss against the keypoint loss.
        unknown_weight: Weight of pixels known only to be dog.
        overlap_weight: Weight of the last prediction's soft IoU loss on parts.
        doubt_weight: Weight of flattening the heatmaps of keypoints whose own weight is under 1, so that
            absent points score low. Leave it 0 when the labels skip points that are in view.
        global_weight: Weight of the losses of `GlobalHeads`. With 0 there are none: no posture or species,
            and a score that does not say whether its keypoint is in view.
        refine_outline: Whether an `OutlineRefiner` follows. The backbone's first map must be the crop itself.
        refiner_only: Train that alone, and leave every other output exactly as it is.
        hourglass: The other arguments of `StackedHourglass` or `PyramidDecoder`.
    """

    trained_keypoints: Tensor
    trained_silhouette: Tensor
    trained_parts: Tensor

    def __init__(
        self,
        in_channels: int | Sequence[int],
        keypoints: str = "rgbt",
        keypoint_loss: str = "cross_entropy",
        sigma: float = 1 / 64,
        part_weight: float = 1.0,
        unknown_weight: float = 1.0,
        overlap_weight: float = 0.0,
        doubt_weight: float = 0.0,
        global_weight: float = 0.0,
        refine_outline: bool = False,
        refiner_only: bool = False,
        **hourglass: Any,
    ) -> None:
        super().__init__()
        if keypoint_loss not in _KEYPOINT_LOSSES:
            raise InputError(f"keypoint_loss is {keypoint_loss!r}. Use {' or '.join(_KEYPOINT_LOSSES)}.")
        if refiner_only and not refine_outline:
            raise InputError("refiner_only leaves nothing to train. Set refine_outline=True too.")
        self.keypoint_set = schema.keypoint_set(keypoints)
        self._keypoint_loss, self.sigma = keypoint_loss, sigma
        self._part_weight, self._unknown_weight = part_weight, unknown_weight
        self._overlap_weight, self._doubt_weight = overlap_weight, doubt_weight
        count = len(self.keypoint_set.names)
        self.hourglass = (
            StackedHourglass(in_channels, count, len(schema.PARTS), **hourglass)
            if isinstance(in_channels, int)
            else PyramidDecoder(in_channels, count, len(schema.PARTS), **hourglass)
        )
        encoded = in_channels if isinstance(in_channels, int) else in_channels[-1]
        self._global_weight = global_weight
        self.global_heads = GlobalHeads(encoded, self.hourglass.channels, count) if global_weight else None
        self._refiner_only = refiner_only
        self.requires_grad_(not refiner_only)
        self.refiner = OutlineRefiner(encoded, self.hourglass.channels) if refine_outline else None
        self.register_buffer("trained_keypoints", torch.zeros(count, dtype=torch.bool))
        self.register_buffer("trained_silhouette", torch.tensor(False))
        self.register_buffer("trained_parts", torch.tensor(False))

    def train(self, mode: bool = True) -> "DogHead":
        super().train(mode and not self._refiner_only)
        if self.refiner:
            self.refiner.train(mode)
        return self

    def forward(self, features: Tensor | Sequence[Tensor]) -> list[Maps]:
        return self.hourglass([features] if isinstance(features, Tensor) else features)

    def losses(
        self,
        features: Tensor | Sequence[Tensor],
        keypoints: Tensor,
        weights: Tensor,
        part_maps: Tensor,
        labels: GlobalOutputs | None = None,
    ) -> dict[str, Tensor]:
        """Losses, averaged over the stacks.

        `keypoints` (B, K, 2) are in crop pixels, `weights` (B, K) are 0 for unlabelled points, and
        `part_maps` (B, H, W) are uint8 at the crop's size.
        """
        if self._refiner_only and not self.trained_silhouette:
            raise InputError("refiner_only needs a model that gives silhouettes. Set `load_from`.")
        predictions = self(features)
        found = {}
        if self.refiner:
            outline = self._outline(features, predictions[-1])
            found["loss_outline"] = losses.silhouette_cross_entropy(outline, part_maps)
        if self._refiner_only:
            return found
        self._note_labels(weights, part_maps)
        maps, parts, _ = zip(*predictions, strict=True)
        found |= self._keypoint_losses(maps, keypoints, weights, part_maps.shape[:0:-1])
        part_losses = [losses.part_cross_entropy(p.float(), part_maps, self._unknown_weight) for p in parts]
        found["loss_parts"] = torch.stack(part_losses).mean() * self._part_weight
        if self._overlap_weight:
            found["loss_overlap"] = losses.part_overlap(parts[-1].float(), part_maps) * self._overlap_weight
        if self.global_heads and labels:
            each = global_losses(self.global_heads(_last(features), predictions[-1]), labels)
            found |= {name: loss * self._global_weight for name, loss in each.items()}
        return found

    def _outline(self, features: Tensor | Sequence[Tensor], prediction: Maps) -> Tensor:
        assert self.refiner
        # A fine-tuned head appends features of its own.
        stock = prediction._replace(features=prediction.features[:, : self.hourglass.channels])
        return self.refiner(features[0], features[-1], stock)

    def _keypoint_losses(
        self, stacks: Sequence[Tensor], keypoints: Tensor, weights: Tensor, crop_size: Sequence[int]
    ) -> dict[str, Tensor]:
        positions = (keypoints + 0.5) / keypoints.new_tensor(crop_size)
        each = []
        for maps in stacks:
            bumps = heatmaps.gaussians(positions, maps.shape[2], maps.shape[3], self.sigma)
            each.append(_KEYPOINT_LOSSES[self._keypoint_loss](maps.float(), bumps, weights))
        found = {"loss_keypoints": torch.stack(each).mean()}
        if self._doubt_weight:
            found["loss_doubt"] = losses.heatmap_peakedness(maps.float(), 1 - weights) * self._doubt_weight
        return found

    def _note_labels(self, weights: Tensor, part_maps: Tensor) -> None:
        self.trained_keypoints |= (weights > 0).any(0)
        if self._part_weight > 0:
            self.trained_parts |= ((part_maps > schema.BACKGROUND) & (part_maps < schema.UNKNOWN_PART)).any()
            self.trained_silhouette |= self.trained_parts
            if self._unknown_weight > 0:
                self.trained_silhouette |= (part_maps == schema.UNKNOWN_PART).any()

    def probabilities(self, features: Tensor | Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The last prediction's bumps, 0 for untrained keypoints; parts; and any `GlobalOutputs`."""
        prediction = self(features)[-1]
        maps, parts = prediction.heatmaps.float(), prediction.parts.float()
        parts = (
            within_outline(parts, self._outline(features, prediction)) if self.refiner else parts.softmax(1)
        )
        if self._keypoint_loss == "cross_entropy":
            maps = maps.flatten(2).softmax(-1).view(maps.shape) * bump_mass(self.sigma, int(maps.shape[-1]))
        outputs = (maps * self.trained_keypoints[:, None, None], parts)
        if self.global_heads is None:
            return outputs
        in_view, postures, species = self._global_logits(_last(features), prediction)
        return *outputs, in_view.sigmoid(), postures.softmax(1), species.softmax(1)

    def _global_logits(self, encoded: Tensor, prediction: Maps) -> GlobalOutputs:
        assert self.global_heads
        return self.global_heads(encoded, prediction)

    @torch.no_grad()
    def predict(
        self,
        features: Tensor | Sequence[Tensor],
        crop_size: tuple[int, int],
        mirrored_features: Tensor | Sequence[Tensor] | None = None,
    ) -> CropPredictions:
        """Decode, averaging with the mirrored crops if given. Untrained keypoints are 0, with score 0."""

        def arrays(features: Tensor | Sequence[Tensor]) -> list[np.ndarray]:
            return [maps.cpu().numpy() for maps in self.probabilities(features)]

        mirrored = None if mirrored_features is None else arrays(mirrored_features)
        prediction = decode_maps(arrays(features), mirrored, self.keypoint_set, self.sigma, crop_size)
        prediction.keypoints[:, ~self.trained_keypoints.cpu().numpy()] = 0
        prediction.scores[:, ~self.trained_keypoints.cpu().numpy()] = 0
        return prediction


def _last(features: Tensor | Sequence[Tensor]) -> Tensor:
    return features if isinstance(features, Tensor) else features[-1]
