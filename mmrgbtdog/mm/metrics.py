"""PCK and mask IoU for MMEngine's evaluator, in percent and in the photo's own pixels.

They need `part_map` among `PackPoseInputs`' `meta_keys`. `_low` and `_high` bound a 95% bootstrap
interval over dogs.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmpose.registry import METRICS
from mmseg.evaluation import IoUMetric

from mmrgbtdog import schema
from mmrgbtdog.metrics.bootstrap import interval, mean_interval, pooled_percent
from mmrgbtdog.metrics.masks import iou_of_areas, on_dog
from mmrgbtdog.metrics.pck import (
    PCK_KEYPOINTS,
    PCK_THRESHOLD,
    dog_area,
    dog_counts,
    keypoint_hits,
    pck_by_dog,
)
from mmrgbtdog.mm.metainfo import OWN_DATASET


def _with_interval(name: str, values: np.ndarray) -> dict[str, float]:
    if len(values) == 0:
        return {}
    low, high = mean_interval(values)
    return {name: float(values.mean()), f"{name}_low": low, f"{name}_high": high}


@METRICS.register_module()
class DogPCK(BaseMetric):
    """The share of a dog's labelled keypoints within `threshold` x the root of its area, averaged over dogs.

    The area is the silhouette's or, failing that, half the box's. `keypoints` are the schema's names of
    those that count; the default is StanfordExtra's 0 to 19. A user's own keypoints all count. Groups and
    single keypoints are pooled over dogs.
    """

    default_prefix = "dog"

    def __init__(
        self,
        threshold: float = PCK_THRESHOLD,
        keypoints: Sequence[str] = PCK_KEYPOINTS,
        per_keypoint: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._threshold, self._keypoints, self._per_keypoint = threshold, keypoints, per_keypoint

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            truth, dog = sample["gt_instances"], sample["pred_instances"]
            area = dog_area(sample.get("part_map"), truth["bboxes"][0])
            predicted = np.where(dog["keypoint_scores"][0, :, None] == 0, np.nan, dog["keypoints"][0])
            true = np.where(truth["keypoints_visible"][0, :, None] > 0, truth["keypoints"][0], np.nan)
            self.results.append(keypoint_hits(predicted, true, area, self._threshold))

    def compute_metrics(self, results: list) -> dict[str, float]:
        dataset = self.dataset_meta["dataset_name"]
        if dataset == OWN_DATASET:
            names, hits, groups = list(self.dataset_meta["keypoint_name2id"]), np.array(results), {}
        else:
            names = list(schema.keypoint_set(dataset.removeprefix("dog_")).ours)
            hits = np.where(np.isin(names, self._keypoints), np.array(results), np.nan)
            groups = schema.KEYPOINT_GROUPS
        figures = _with_interval("PCK", pck_by_dog(hits))
        groups = groups | {name: (name,) for name in names if self._per_keypoint}
        for title, members in groups.items():
            chosen = hits[:, np.isin(names, members)]
            if np.isfinite(chosen).any():
                figures[f"PCK_{title}"] = float(100 * np.nanmean(chosen))
        return figures


@METRICS.register_module()
class BoxPCK(BaseMetric):
    """PCK@0.05 and 0.1, pooled over dogs; pairs of legs that are exchanged; and postures that are right.

    The posture needs `posture` among the `meta_keys`.
    """

    default_prefix = "box"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        slots = schema.keypoint_set(self.dataset_meta["dataset_name"].removeprefix("dog_")).indices
        for sample in data_samples:
            truth, dog = sample["gt_instances"], sample["pred_instances"]
            predicted, true = np.full((2, len(schema.KEYPOINTS), 2), np.nan)
            predicted[slots] = dog["keypoints"][0]
            true[slots] = np.where(truth["keypoints_visible"][0, :, None] > 0, truth["keypoints"][0], np.nan)
            postures = (dog.get("postures", [None])[0], sample.get("posture"))
            self.results.append(dog_counts(predicted, true, truth["bboxes"][0], *postures))

    def compute_metrics(self, results: list) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name in results[0]:
            counts = np.array([dog[name] for dog in results])
            if counts[:, 1].any():
                low, high = interval(counts, pooled_percent)
                figures |= {name: pooled_percent(counts), f"{name}_low": low, f"{name}_high": high}
        return figures


class _MaskIoU(IoUMetric):
    """MMSegmentation's metric, fed from MMPose's samples.

    A dog that cannot be scored leaves None, since MMEngine gathers one result a sample across ranks.
    """

    default_prefix = "dog"
    classes: Sequence[str]

    @property
    def dataset_meta(self) -> dict:
        return {"classes": self.classes}

    @dataset_meta.setter
    def dataset_meta(self, dataset_meta: dict) -> None:
        """MMPose's metainfo has no classes, so it is not kept."""

    def _add(self, predicted: np.ndarray, true: np.ndarray) -> None:
        sample = {
            "pred_sem_seg": {"data": torch.from_numpy(predicted).long()},
            "gt_sem_seg": {"data": torch.from_numpy(true).long()},
        }
        IoUMetric.process(self, {}, [sample])


@METRICS.register_module()
class SilhouetteIoU(_MaskIoU):
    """Each dog's IoU, averaged over dogs. Absent for a model that was not trained on silhouettes."""

    classes = ("background", "dog")

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            if "part_map" in sample and "masks" in sample["pred_instances"]:
                true = sample["part_map"]
                self._add(sample["pred_instances"]["masks"][0], np.where(on_dog(true), 1, true))
            else:
                self.results.append(None)

    def compute_metrics(self, results: list) -> dict[str, float]:
        areas = [(float(r[0][1]), float(r[1][1])) for r in results if r is not None]
        return _with_interval(
            "silhouette_IoU", np.array([100 * iou_of_areas(both, either) for both, either in areas if either])
        )


@METRICS.register_module()
class PartIoU(_MaskIoU):
    """IoU of each of the paper's 24 classes, pooled over dogs, and their mean, without unknown pixels."""

    classes = schema.PARTS

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            true = sample.get("part_map", np.zeros(1))
            if "part_maps" in sample["pred_instances"] and ((true > 0) & (true < schema.UNKNOWN_PART)).any():
                true = np.where(true == schema.UNKNOWN_PART, schema.UNLABELLED, true)
                self._add(sample["pred_instances"]["part_maps"][0], true)
            else:
                self.results.append(None)

    def compute_metrics(self, results: list) -> dict[str, float]:
        scored = [result for result in results if result is not None]
        return {"part_mIoU": float(super().compute_metrics(scored)["mIoU"])} if scored else {}
