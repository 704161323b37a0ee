"""One labelled dog, whichever format it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import open_image
from mmrgbtdog.io.masks import decode_silhouette, read_part_map

_FARTHEST_PX = 1e7
_TRIMAP_LABELS = {1: schema.UNKNOWN_PART, 2: schema.BACKGROUND}


@dataclass(frozen=True)
class LabelledDog:
    photo: Path
    box_xyxy: np.ndarray
    keypoints: np.ndarray  # (48, 2) in the schema's order, or that of a reader's `own`; NaN where unlabelled
    segmentation: Any = None  # any of COCO's forms
    part_map: Path | None = None
    trimap: Path | None = None
    keypoint_scores: np.ndarray | None = None  # (48,) where a model gave the keypoints
    posture: str | None = None

    def __post_init__(self) -> None:
        if not (np.abs(self.box_xyxy) < _FARTHEST_PX).all():
            raise ValueError(f"{self.photo.name} has the box {self.box_xyxy.tolist()}")
        if (np.abs(self.keypoints) > _FARTHEST_PX).any():
            raise ValueError(
                f"{self.photo.name} has a keypoint at {np.nanmax(np.abs(self.keypoints)):g} pixels"
            )

    @property
    def box_xywh(self) -> np.ndarray:
        return corner_and_size(self.box_xyxy)

    def pixel_labels(self, height: int, width: int) -> np.ndarray | None:
        """This dog's (height, width) part map from whatever it has, or None if it has nothing."""
        labels = None
        if self.part_map is not None:
            labels = self._sized(read_part_map(self.part_map), height, width)
        elif self.trimap is not None:
            table = np.array([_TRIMAP_LABELS.get(value, schema.UNLABELLED) for value in range(256)], np.uint8)
            with open_image(self.trimap) as image:
                labels = self._sized(table[np.asarray(image)], height, width)
        if not self.segmentation:
            return labels
        try:
            silhouette = decode_silhouette(self.segmentation, height, width)
        except Exception as error:  # pycocotools raises bare Exceptions.
            raise InputError(f"{self.photo}: its silhouette is damaged. Export the labels again.") from error
        # A photo's part map covers all its dogs; the silhouette picks out this one.
        parts = schema.UNKNOWN_PART if labels is None else np.where(labels > 0, labels, schema.UNKNOWN_PART)
        return (self._sized(silhouette, height, width) * parts).astype(np.uint8)

    def _sized(self, labels: np.ndarray, height: int, width: int) -> np.ndarray:
        if labels.shape != (height, width):
            raise InputError(
                f"{self.photo}: upright it is {width} x {height}, but its mask is "
                f"{labels.shape[1]} x {labels.shape[0]}. Use the photo that was labelled."
            )
        return labels


def in_schema_order(rows: Any, ours: Sequence[str | None], own: Sequence[str] = ()) -> np.ndarray:
    """(48, 2) keypoints from rows of x, y, flag, whose names in the schema are `ours`.

    A point is labelled when its flag is above 0 and it is finite. A name of None drops the row.
    A user's `own` names take the place of the schema's.
    """
    points = np.array(rows, float).reshape(-1, 3)
    if len(points) != len(ours):
        raise ValueError(f"{len(points)} keypoints where {len(ours)} are expected")
    order = own or schema.KEYPOINTS
    keypoints = np.full((len(order), 2), np.nan)
    for name, (x, y, flag) in zip(ours, points, strict=True):
        if name is not None and flag > 0 and np.isfinite(x + y):
            keypoints[order.index(name)] = x, y
    return keypoints


def corner_and_size(box_xyxy: np.ndarray) -> np.ndarray:
    return np.r_[box_xyxy[:2], box_xyxy[2:] - box_xyxy[:2]]


def corners(box_xywh: Sequence[float]) -> np.ndarray:
    x, y, width, height = map(float, box_xywh)
    return np.array([x, y, x + width, y + height])
