"""Score the annotations.json of `mmrgbtdog predict` against labels, with 95% bootstrap intervals.

Each labelled dog is compared with the predicted dog whose box overlaps its own most. It counts as found
if their boxes' IoU is 0.5, and it scores 0 if its photo has no predicted dog.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from pycocotools.mask import iou as box_iou

from mmrgbtdog import schema
from mmrgbtdog.bootstrap import with_interval
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.images import photo_size
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.scores import PCK_KEYPOINTS, dog_area, keypoint_hits, on_dog, pck_by_dog


def overlap(one: LabelledDog, other: LabelledDog) -> float:
    return box_iou([one.box_xywh], [other.box_xywh], [False]).item()


def score(truth: list[LabelledDog], predictions: list[LabelledDog]) -> dict[str, np.ndarray]:
    by_photo = defaultdict(list)
    for dog in predictions:
        by_photo[dog.photo].append(dog)
    found, hits, ious = [], [], []
    for dog in truth:
        width, height = photo_size(dog.photo)
        true_map = dog.pixel_labels(height, width)
        match = max(by_photo[dog.photo], key=lambda other: overlap(dog, other), default=None)
        found.append(100 * (match is not None and overlap(dog, match) >= 0.5))
        keypoints = match.keypoints if match else np.nan
        hits.append(keypoint_hits(keypoints, dog.keypoints, dog_area(true_map, dog.box_xyxy)))
        if true_map is not None:
            predicted_map = match.pixel_labels(height, width) if match else None
            true, predicted = on_dog(true_map), predicted_map is not None and on_dog(predicted_map)
            ious.append(100 * (true & predicted).sum() / (true | predicted).sum())
    pck = pck_by_dog(np.array(hits)[:, np.isin(schema.KEYPOINTS, PCK_KEYPOINTS)])
    return {"found": np.array(found), "PCK": pck, "silhouette IoU": np.array(ious)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("photos", type=Path, help="the folder that was given to predict")
    args = parser.parse_args()
    figures = score(read_labels(args.labels, args.photos), read_labels(args.predictions, args.photos))
    for name, values in figures.items():
        if len(values):
            print(f"{name}: {with_interval(values)}, {len(values)} dogs")


if __name__ == "__main__":
    run_tool(main)
