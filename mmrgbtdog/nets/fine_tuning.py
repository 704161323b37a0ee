"""A head that learns a user's own keypoints beside a trained one, which it leaves exactly as it was."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.naming import own_set
from mmrgbtdog.nets.global_heads import GlobalOutputs
from mmrgbtdog.nets.head import DogHead
from mmrgbtdog.nets.hourglass import Maps, resize
from mmrgbtdog.nets.losses import heatmap_cross_entropy, weighted_mean

# A new keypoint's row of the mix starts from nothing. Under Adam, this makes it learn so many times faster.
_MIX_GAIN = 16
_HIDDEN_WEIGHT = 4  # Few labels are of hidden points. Unweighted, every point drifts towards being in view.
_LIKELY = 2.0  # the logit, at first, that a new keypoint is in view


class FineTunedHead(DogHead):
    """Gives `DogHead`'s heatmaps and parts from a frozen hourglass, then heatmaps for `own_keypoints`.

    Those are mixed from the heatmaps of a copy of that hourglass, which alone is trained. A name that the
    schema knows starts as that keypoint's heatmap; a new one starts flat. Over a frozen backbone nothing
    can be forgotten, so none of the first training's data is needed. The copy is distilled from the original
    on every keypoint that has no label, which keeps it telling the legs apart.

    With global heads, it also learns which own keypoints are in view, with the weight `doubt_weight`.
    """

    def __init__(self, own_keypoints: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        stock, own = self.keypoint_set, own_set(own_keypoints)
        self.keypoint_set = stock.followed_by(own)
        self.trained_keypoints = torch.zeros(len(self.keypoint_set.names), dtype=torch.bool)
        self.own_hourglass = deepcopy(self.hourglass)
        for frozen in filter(None, (self.hourglass, self.global_heads, self.refiner)):
            frozen.requires_grad_(False)
        self.own_mix = nn.Conv2d(len(stock.names), len(own.names), 1, bias=False)
        self.own_in_view = (
            nn.Conv2d(self.hourglass.channels, len(own.names), 1) if self.global_heads else None
        )
        self._same_point = torch.tensor([[mine == other for other in stock.ours] for mine in own.ours])

    def starting_weights(self, stock: dict[str, Tensor]) -> dict[str, Tensor]:
        """This head's state dict from that of a trained `DogHead`. Any other comes back as it is."""
        trained = stock.get("trained_keypoints", torch.empty(0)).cpu()
        if len(trained) != self.keypoint_set.first_own:
            return stock
        unchanged = self.own_in_view.state_dict(prefix="own_in_view.") if self.own_in_view else {}
        return {
            **stock,
            **{key: torch.zeros_like(weight) for key, weight in unchanged.items()},
            **{f"own_{key}": weight for key, weight in stock.items() if key.startswith("hourglass.")},
            "own_mix.weight": self._same_point[..., None, None] / _MIX_GAIN,
            "trained_keypoints": torch.cat([trained, (self._same_point & trained).any(1)]),
        }

    def train(self, mode: bool = True) -> "FineTunedHead":
        """Batch norm keeps its statistics: a few frames of one dog would give poor ones."""
        super().train(False)
        return self

    def forward(self, features: Tensor | Sequence[Tensor]) -> list[Maps]:
        """The heatmaps and the features are the stock ones, followed by the own."""
        return [self._joined(super().forward(features)[-1], self._copy(features)[-1])]

    def _copy(self, features: Tensor | Sequence[Tensor]) -> list[Maps]:
        return self.own_hourglass([features] if isinstance(features, Tensor) else features)

    def _mixed(self, heatmaps: Tensor) -> Tensor:
        with torch.autocast(heatmaps.device.type, enabled=False):
            return self.own_mix(heatmaps.float()) * _MIX_GAIN

    def _joined(self, stock: Maps, copy: Maps) -> Maps:
        heatmaps = torch.cat([stock.heatmaps.float(), self._mixed(copy.heatmaps)], dim=1)
        return Maps(heatmaps, stock.parts, torch.cat([stock.features, copy.features], dim=1))

    def _global_logits(self, encoded: Tensor, prediction: Maps) -> GlobalOutputs:
        """An own keypoint's is that of the schema's same point, corrected by the features at its place."""
        assert self.own_in_view
        heatmaps, own_heatmaps = prediction.heatmaps.detach().split_with_sizes(
            self._same_point.shape[::-1], 1
        )
        features, own_features = prediction.features.detach().split(self.hourglass.channels, dim=1)
        logits = super()._global_logits(encoded, Maps(heatmaps, prediction.parts, features))
        same, places = self._same_point.to(logits.in_view), own_heatmaps.flatten(2).softmax(-1)
        corrections = resize(self.own_in_view(own_features), heatmaps.shape[-2:]).flatten(2)
        own = logits.in_view @ same.T + _LIKELY * (1 - same.amax(1)) + (places * corrections).sum(2)
        return logits._replace(in_view=torch.cat([logits.in_view, own], dim=1))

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
        with torch.no_grad():
            stock = super().forward(features)[-1]
        copies = self._copy(features)
        mixed = [self._mixed(maps.heatmaps) for maps in copies]
        found = self._keypoint_losses(mixed, keypoints, weights, part_maps.shape[:0:-1])
        if self._keypoint_loss == "cross_entropy":
            unlabelled = ((weights > 0).float() @ self._same_point.to(weights) == 0).float()
            taught = stock.heatmaps.float().flatten(2).softmax(-1).view(stock.heatmaps.shape)
            found["loss_distillation"] = heatmap_cross_entropy(
                copies[-1].heatmaps.float(), taught, unlabelled
            )
        if self.own_in_view and labels and self._doubt_weight:
            encoded = features if isinstance(features, Tensor) else features[-1]
            logits = self._global_logits(encoded, self._joined(stock, copies[-1])).in_view[:, first_own:]
            each = functional.binary_cross_entropy_with_logits(
                logits.float(), labels.in_view.nan_to_num(), reduction="none"
            )
            counts = labels.in_view.isfinite() * torch.where(labels.in_view < 0.5, _HIDDEN_WEIGHT, 1)
            # In place of flattening their heatmaps, so that hidden points keep a likely position.
            found["loss_doubt"] = weighted_mean(each, counts) * self._doubt_weight
        return found


def build_head(**options: Any) -> DogHead:
    """The head that a config's or a checkpoint's options describe."""
    return FineTunedHead(**options) if "own_keypoints" in options else DogHead(**options)
