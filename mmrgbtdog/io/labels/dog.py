"""One labelled dog, whichever format it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.images import open_image
from mmrgbtdog.io.masks import decode_silhouette, read_part_map

_FARTHEST_PX = 1e7
_BOX_MARGIN = 0.08  # a dog reaches this far past its keypoints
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
    in_view: np.ndarray | None = None  # (48,) a model's chance that each keypoint is not hidden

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
            check_memory(error, self.photo)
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


def flagged_points(rows: Any, count: int) -> np.ndarray:
    """(count, 2) from rows of x, y, flag. A point is NaN unless its flag is above 0 and it is finite."""
    points = np.array(rows, float).reshape(-1, 3)
    if len(points) != count:
        raise ValueError(f"{len(points)} keypoints where {count} are expected")
    labelled = (points[:, 2] > 0) & np.isfinite(points[:, :2]).all(1)
    return np.where(labelled[:, None], points[:, :2], np.nan)


def in_schema_order(rows: Any, ours: Sequence[str]) -> np.ndarray:
    """(48, 2) keypoints from rows of x, y, flag, whose names in the schema are `ours`."""
    keypoints = np.full((len(schema.KEYPOINTS), 2), np.nan)
    keypoints[[schema.KEYPOINT_INDEX[name] for name in ours]] = flagged_points(rows, len(ours))
    return keypoints


def box_around(points: np.ndarray) -> np.ndarray:
    """x0, y0, x1, y1 of a dog whose labels give only these (N, 2) keypoints."""
    margin = _BOX_MARGIN * np.ptp(points, axis=0).max()
    return np.concatenate([points.min(0) - margin, points.max(0) + margin])


def corner_and_size(box_xyxy: np.ndarray) -> np.ndarray:
    return np.r_[box_xyxy[:2], box_xyxy[2:] - box_xyxy[:2]]


def corners(box_xywh: Sequence[float]) -> np.ndarray:
    x, y, width, height = map(float, box_xywh)
    return np.array([x, y, x + width, y + height])
