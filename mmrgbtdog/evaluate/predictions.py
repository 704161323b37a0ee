"""Predicted dogs against labelled ones: how many are found, their PCK and their silhouettes."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.images import photo_size
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.metrics.bootstrap import pooled_percent, with_interval
from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.metrics.masks import mask_iou, on_dog
from mmrgbtdog.metrics.pck import PCK_KEYPOINTS, dog_area, dog_counts, keypoint_hits, pck_by_dog


def overlap(one: LabelledDog, other: LabelledDog) -> float:
    return box_iou(one.box_xyxy, other.box_xyxy[None]).item()


def score(truth: list[LabelledDog], predictions: list[LabelledDog]) -> dict[str, np.ndarray]:
    by_photo = defaultdict(list)
    for dog in predictions:
        by_photo[dog.photo].append(dog)
    found, hits, ious, counts = [], [], [], []
    for dog in truth:
        width, height = photo_size(dog.photo)
        true_map = dog.pixel_labels(height, width)
        match = max(by_photo[dog.photo], key=lambda other: overlap(dog, other), default=None)
        found.append(100 * (match is not None and overlap(dog, match) >= 0.5))
        keypoints = match.keypoints if match else np.full_like(dog.keypoints, np.nan)
        hits.append(keypoint_hits(keypoints, dog.keypoints, dog_area(true_map, dog.box_xyxy)))
        counts.append(dog_counts(keypoints, dog.keypoints, dog.box_xyxy, None, None)["PCK@0.05"])
        if true_map is not None:
            predicted_map = match.pixel_labels(height, width) if match else None
            predicted = np.zeros_like(true_map) if predicted_map is None else predicted_map
            ious.append(100 * mask_iou(on_dog(true_map), on_dog(predicted)))
    pck = pck_by_dog(np.array(hits)[:, np.isin(schema.KEYPOINTS, PCK_KEYPOINTS)])
    return {
        "found": np.array(found),
        "PCK": pck,
        "PCK@0.05": np.array(counts),
        "silhouette IoU": np.array(ious)[np.isfinite(ious)],
    }


def score_predictions(predictions: Path, labels: Path, photos: Path) -> None:
    figures = score(read_labels(labels, photos), read_labels(predictions, photos))
    for name, values in figures.items():
        if len(values):
            figure = with_interval(values, pooled_percent) if values.ndim == 2 else with_interval(values)
            print(f"{name}: {figure}, {len(values)} dogs")
