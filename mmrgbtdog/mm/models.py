"""Our networks in MMPose's model registry. They go in the stock `TopdownPoseEstimator`."""

from typing import Any

import numpy as np
import torch
from mmengine.structures import InstanceData, PixelData
from mmpose.models.heads import BaseHead
from mmpose.registry import MODELS
from mmpose.structures import PoseDataSample

from mmrgbtdog.decoding import dog_weight, name_posture
from mmrgbtdog.errors import InputError
from mmrgbtdog.nets.backbones import BACKBONES
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.nets.fine_tuning import FineTunedHead, build_head
from mmrgbtdog.nets.global_heads import GlobalOutputs

for name, backbone in BACKBONES.items():
    MODELS.register_module(name, module=backbone)


@MODELS.register_module()
class DogHourglassHead(BaseHead):
    """`DogHead`, with its arguments, as an MMPose head; with `own_keypoints`, a `FineTunedHead`.

    Predictions are `keypoints` and `keypoint_scores`, then `masks` if silhouettes were trained and
    `part_maps` if parts were, all in `pred_instances` and in the photo's coordinates.
    """

    def __init__(self, init_cfg: dict | None = None, **options: Any) -> None:
        super().__init__(init_cfg)
        self.net = build_head(**options)
        # A fine-tuned head learns and gives the user's own keypoints alone.
        self._given = slice(self.net.keypoint_set.first_own if "own_keypoints" in options else 0, None)
        self._register_load_state_dict_pre_hook(self._extend_stock_weights)
        self._register_load_state_dict_pre_hook(self._refuse_foreign_weights)

    def _extend_stock_weights(self, state: dict, prefix: str, *_: Any) -> None:
        prefix += "net."
        head = {key.removeprefix(prefix): weight for key, weight in state.items() if key.startswith(prefix)}
        # A new refiner changes nothing, so a checkpoint may lack one.
        if self.net.refiner and not any(key.startswith("refiner.") for key in head):
            state.update(self.net.refiner.state_dict(prefix=prefix + "refiner."))
        if isinstance(self.net, FineTunedHead):
            state.update({prefix + key: weight for key, weight in self.net.starting_weights(head).items()})

    def _refuse_foreign_weights(self, state: dict, prefix: str, *_: Any) -> None:
        # MMEngine would only log the mismatch, and go on with random weights.
        for key, ours in self.state_dict(prefix=prefix).items():
            if key not in state or state[key].shape != ours.shape:
                raise InputError(
                    f"The checkpoint is not for this config: it has no {key} of shape {tuple(ours.shape)}. "
                    "Use the config that it was trained with; to take a backbone alone, use its init_cfg."
                )

    def forward(self, feats: Any) -> tuple[torch.Tensor, torch.Tensor]:
        heatmaps, parts, _ = self.net(feats)[-1]
        return heatmaps, parts

    def loss(self, feats: Any, batch_data_samples: list[PoseDataSample], train_cfg: Any = None) -> dict:
        labels = [sample.gt_instance_labels for sample in batch_data_samples]
        weights = torch.cat([label.keypoint_weights for label in labels])
        if weights.shape[1] != len(self.net.trained_keypoints[self._given]):
            raise InputError(
                "The head and the dataset have different keypoint sets. Give it the dataset's `keypoints`."
            )
        return self.net.losses(
            feats,
            torch.cat([label.keypoint_labels for label in labels]),
            weights,
            torch.cat([sample.gt_fields.part_labels for sample in batch_data_samples]),
            GlobalOutputs(
                torch.cat([label.in_view_labels for label in labels]),
                *torch.cat([label.class_labels for label in labels]).T,
            ),
        )

    def predict(self, feats: Any, batch_data_samples: list[PoseDataSample], test_cfg: Any = None) -> Any:
        test_cfg = test_cfg or {}
        features, mirrored = feats if test_cfg.get("flip_test") else (feats, None)
        prediction = self.net.predict(features, batch_data_samples[0].input_size, mirrored)
        keypoints, scores, heatmaps = (output[:, self._given] for output in prediction[:3])
        if prediction.species is not None and prediction.in_view is not None:
            scores, in_view = (
                scores * dog_weight(prediction.species[:, :1]),
                prediction.in_view[:, self._given],
            )
        predictions = []
        for index, sample in enumerate(batch_data_samples):
            dog = InstanceData(keypoints=keypoints[[index]], keypoint_scores=scores[[index]])
            if prediction.postures is not None and prediction.species is not None:
                dog.postures = np.array(
                    [name_posture(prediction.postures[index], prediction.species[index, 0])]
                )
                dog.keypoints_visible = in_view[[index]]
            if self.net.trained_silhouette:
                part_map = _crop_of(sample).paste_labels(prediction.parts[index], *sample.ori_shape[:2])
                dog.masks = part_map[None] > 0
                if self.net.trained_parts:
                    dog.part_maps = part_map[None]
            predictions.append(dog)
        if test_cfg.get("output_heatmaps"):
            return predictions, [PixelData(heatmaps=torch.from_numpy(maps)) for maps in heatmaps]
        return predictions


def _crop_of(sample: PoseDataSample) -> Crop:
    """The inverse of the map that `TopdownPoseEstimator` takes keypoints back with."""
    zoom = np.divide(sample.input_size, sample.input_scale)
    offset = -(sample.input_center - sample.input_scale / 2) * zoom
    return Crop(np.c_[np.diag(zoom), offset], tuple(sample.input_size))
