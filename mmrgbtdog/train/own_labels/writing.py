"""The labels as training gets them: COCO keypoints, with whole paths and no point rounded."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.annotations import dog_annotation, write_annotations
from mmrgbtdog.io.images import photo_size
from mmrgbtdog.io.labels.dog import corner_and_size
from mmrgbtdog.train.own_labels.reading import OwnLabels


def write_own_labels(path: Path, labels: OwnLabels, boxes_xyxy: np.ndarray, rows: Iterable[int]) -> None:
    by_photo = defaultdict(list)
    for row in rows:
        points = labels.dogs[row].keypoints
        flags = 2 * np.isfinite(points[:, 0])
        exact = [
            v
            for point, flag in zip(np.nan_to_num(points).tolist(), flags.tolist(), strict=True)
            for v in (*point, flag)
        ]
        entry = dog_annotation(corner_and_size(boxes_xyxy[row]), points, flags, None) | {"keypoints": exact}
        by_photo[labels.dogs[row].photo.resolve()].append(entry)
    photos = [
        {
            "file_name": str(photo),
            **dict(zip(("width", "height"), photo_size(photo), strict=True)),
            "dogs": dogs,
        }
        for photo, dogs in by_photo.items()
    ]
    names = tuple(labels.names)
    write_annotations(path, photos, schema.KeypointSet(names, names, len(names)), {})
