"""A head that learns a user's own keypoints beside a trained one, which it leaves exactly as it was."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.naming import own_set
from mmrgbtdog.nets.global_heads import GlobalOutputs
from mmrgbtdog.nets.head import DogHead
from mmrgbtdog.nets.hourglass import Maps

# A new keypoint's row of the mix starts from nothing. Under Adam, this makes it learn so many times faster.
_MIX_GAIN = 16
_CERTAIN = 10.0  # as a logit


class FineTunedHead(DogHead):
    """Gives `DogHead`'s heatmaps and parts from a frozen hourglass, then heatmaps for `own_keypoints`.

    Those are mixed from the heatmaps of a copy of that hourglass, which alone is trained. A name that the
    schema knows starts as that keypoint's heatmap; a new one starts flat. Over a frozen backbone nothing
    can be forgotten, so none of the first training's data is needed.
    """

    def __init__(self, own_keypoints: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        stock, own = self.keypoint_set, own_set(own_keypoints)
        self.keypoint_set = stock.followed_by(own)
        self.trained_keypoints = torch.zeros(len(self.keypoint_set.names), dtype=torch.bool)
        self.own_hourglass = deepcopy(self.hourglass)
        for frozen in filter(None, (self.hourglass, self.global_heads)):
            frozen.requires_grad_(False)
        self.own_mix = nn.Conv2d(len(stock.names), len(own.names), 1, bias=False)
        self._same_point = torch.tensor([[mine == other for other in stock.ours] for mine in own.ours])

    def starting_weights(self, stock: dict[str, Tensor]) -> dict[str, Tensor]:
        """This head's state dict from that of a trained `DogHead`. Any other comes back as it is."""
        trained = stock.get("trained_keypoints", torch.empty(0)).cpu()
        if len(trained) != self.keypoint_set.first_own:
            return stock
        return {
            **stock,
            **{f"own_{key}": weight for key, weight in stock.items() if key.startswith("hourglass.")},
            "own_mix.weight": self._same_point[..., None, None] / _MIX_GAIN,
            "trained_keypoints": torch.cat([trained, (self._same_point & trained).any(1)]),
        }

    def train(self, mode: bool = True) -> "FineTunedHead":
        """Batch norm keeps its statistics: a few frames of one dog would give poor ones."""
        return super().train(False)

    def forward(self, features: Tensor | Sequence[Tensor]) -> list[Maps]:
        stock = super().forward(features)[-1]
        return [
            Maps(
                torch.cat([stock.heatmaps, self._own_maps(features)[-1]], dim=1), stock.parts, stock.features
            )
        ]

    def _global_logits(self, encoded: Tensor, prediction: Maps) -> GlobalOutputs:
        """An own keypoint is in view when the schema's same point is; a new one always counts as in view."""
        stock = prediction._replace(heatmaps=prediction.heatmaps[:, : self.keypoint_set.first_own])
        logits, same = super()._global_logits(encoded, stock), self._same_point.to(encoded.device).float()
        own = logits.in_view @ same.T + _CERTAIN * (1 - same.amax(1))
        return logits._replace(in_view=torch.cat([logits.in_view, own], dim=1))

    def _own_maps(self, features: Tensor | Sequence[Tensor]) -> list[Tensor]:
        predictions = self.own_hourglass([features] if isinstance(features, Tensor) else features)
        return [self.own_mix(maps.heatmaps) * _MIX_GAIN for maps in predictions]

    def losses(
        self,
        features: Tensor | Sequence[Tensor],
        keypoints: Tensor,
        weights: Tensor,
        part_maps: Tensor,
        labels: GlobalOutputs | None = None,
    ) -> dict[str, Tensor]:
        """As `DogHead`'s, with the own keypoints alone in `keypoints` and `weights`."""
        first_own = self.keypoint_set.first_own
        if not self.trained_keypoints[:first_own].any():
            raise InputError(
                "Fine-tuning starts from a trained model, and none was loaded. "
                "Set the config's `load_from`, and resume only once there is a checkpoint to resume."
            )
        self.trained_keypoints[first_own:] |= (weights > 0).any(0)
        return self._keypoint_losses(self._own_maps(features), keypoints, weights, part_maps.shape[:0:-1])


def build_head(**options: Any) -> DogHead:
    """The head that a config's or a checkpoint's options describe."""
    return FineTunedHead(**options) if "own_keypoints" in options else DogHead(**options)
