"""Writing `annotations.json`: COCO keypoints that MMPose trains on as it is."""

import json
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.masks import encode_silhouette

FORMAT_VERSION = 1
FILE_NAME = "annotations.json"


def dog_annotation(
    box_xywh: np.ndarray, keypoints: np.ndarray, flags: np.ndarray, silhouette: np.ndarray | None
) -> dict[str, Any]:
    """One dog's entry. Flags are COCO's: 0 absent (written at 0, 0), 1 hidden, 2 visible."""
    points = np.where(flags[:, None] > 0, keypoints, 0).astype(float).round(2).tolist()
    entry = {
        "category_id": 1,
        "iscrowd": 0,
        "bbox": box_xywh.astype(float).round(2).tolist(),
        "area": float(box_xywh[2] * box_xywh[3] if silhouette is None else silhouette.sum()),
        "keypoints": [
            value for (x, y), flag in zip(points, flags, strict=True) for value in (x, y, int(flag))
        ],
        "num_keypoints": int(np.count_nonzero(flags)),
    }
    return entry if silhouette is None else entry | {"segmentation": encode_silhouette(silhouette)}


def write_annotations(
    path: Path,
    photos: Iterable[dict[str, Any]],
    keypoint_set: schema.KeypointSet | None,
    info: dict[str, Any],
    sort_by: str | None = None,
) -> None:
    """Write the file in flat memory, numbering photos and dogs from 1.

    Each of `photos` is a COCO image entry whose `dogs` lists its `dog_annotation`s. They are
    read twice, so pass no iterator. Dogs go photo by photo, unless `sort_by` names a key
    of theirs; that holds them all in memory. With no `keypoint_set`, the categories are `schema.SPECIES`.
    """
    categories: list[dict[str, Any]] = [
        {"id": id_, "name": name} for id_, name in enumerate(schema.SPECIES, 1)
    ]
    if keypoint_set:
        skeleton = [[start + 1, end + 1] for start, end in schema.bones(keypoint_set.ours)]
        categories = [categories[0] | {"keypoints": keypoint_set.names, "skeleton": skeleton}]
    images = ({key: value for key, value in photo.items() if key != "dogs"} for photo in photos)
    dogs = ({"image_id": number} | dog for number, photo in enumerate(photos, 1) for dog in photo["dogs"])
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.write(f'{{"info": {json.dumps({"mmrgbtdog_format": FORMAT_VERSION} | info)},\n')
        file.write(f'"categories": {json.dumps(categories)},\n"images": ')
        _write_numbered(file, images)
        file.write(',\n"annotations": ')
        _write_numbered(file, sorted(dogs, key=itemgetter(sort_by)) if sort_by else dogs)
        file.write("}\n")


def _write_numbered(file: TextIO, entries: Iterable[dict[str, Any]]) -> None:
    file.write("[")
    for number, entry in enumerate(entries, 1):
        file.write(("\n" if number == 1 else ",\n") + json.dumps({"id": number} | entry))
    file.write("]")
