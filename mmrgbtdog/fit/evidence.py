"""What a photo says about one dog, and the same as tensors of one size for a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from scipy.ndimage import gaussian_filter, map_coordinates
from torch import Tensor

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.masks import box_of
from mmrgbtdog.schema import KEYPOINTS

CONFIDENT_SCORE = 0.3
_BEST_SCORE, _BEST_WEIGHT = 0.95, 0.99  # No prediction counts as a label, which has a weight of 1.
MIN_KEYPOINTS, MIN_AREA_PX = 4, 100
MAX_SIDE_PX = 32_000  # OpenCV cannot resample more
OUTLINE_POINTS = 192
_GRID = 160
_GRID_MARGIN = 1.3
_EDGE = 0.012  # of the dog's size: an outline this near the photo's edge is only where the photo ends
_SPECK = 0.004  # of the area: smaller islands and holes are noise, with a long outline for their size


class UnfittableError(InputError):
    """The photo is sound, but shows too little to fit."""


def score_weights(scores: np.ndarray) -> np.ndarray:
    """Least-squares weights, from 0 to 1, for the chances that keypoints lie within some radius of the truth.

    A Gaussian error has that chance p when its precision is in proportion to -log(1 - p).
    """
    chances = np.nan_to_num(scores).astype(float).clip(0, _BEST_SCORE)
    return np.where(scores >= 1, 1, _BEST_WEIGHT * np.log1p(-chances) / np.log1p(-_BEST_SCORE))


@dataclass(frozen=True)
class Evidence:
    """In the photo's pixels. A dog that cannot be fitted is refused here, with the reason."""

    keypoints: np.ndarray  # (48, 2) in the schema's order, NaN where not given
    scores: np.ndarray  # (48,) 1 for a label, for a prediction, the chance that it is right
    silhouette: np.ndarray  # (H, W) bool

    def __post_init__(self) -> None:
        if self.keypoints.shape != (len(KEYPOINTS), 2) or self.scores.shape != (len(KEYPOINTS),):
            raise InputError("Keypoints must be (48, 2) and their scores (48,), in the schema's order.")
        if self.silhouette.ndim != 2 or self.silhouette.dtype != bool:
            raise InputError("The silhouette must be an (H, W) boolean array.")
        if max(self.silhouette.shape) > MAX_SIDE_PX:
            raise UnfittableError(f"the photo has a side of over {MAX_SIDE_PX} pixels")
        area_px = np.count_nonzero(self.silhouette)
        if area_px < MIN_AREA_PX:
            raise UnfittableError(f"the silhouette has {area_px} pixels, and a fit needs {MIN_AREA_PX}")
        if self.confident.sum() < MIN_KEYPOINTS:
            raise UnfittableError(
                f"{self.confident.sum()} keypoints are known, and a fit needs {MIN_KEYPOINTS}"
            )
        if self.silhouette.all():
            raise UnfittableError("the silhouette fills the photo, so it has no outline")
        if np.ptp(self.keypoints[self.confident], axis=0).max() < 2:
            raise UnfittableError("the keypoints all lie in one place")

    @property
    def weights(self) -> np.ndarray:
        """(48,) each keypoint's weight in a fit: 1 for a label, 0 where there is no point."""
        return np.isfinite(self.keypoints).all(1) * score_weights(self.scores)

    @property
    def confident(self) -> np.ndarray:
        """(48,) which keypoints count as labelled."""
        return self.weights >= score_weights(np.array(CONFIDENT_SCORE))


class Targets(NamedTuple):
    """B dogs. Lengths are in units of the root of the silhouette's area, from the middle of its box."""

    origin_px: Tensor  # (B, 2)
    unit_px: Tensor  # (B,)
    frame: Tensor  # (B, 2, 2) the photo's first and last corners
    keypoints: Tensor  # (B, 48, 2)
    keypoint_weights: Tensor  # (B, 48)
    outline: Tensor  # (B, M, 2) evenly spaced; the photo's edge is no part of it
    outline_normals: Tensor  # (B, M, 2) outwards
    outline_spacing: Tensor  # (B,)
    distance_field: Tensor  # (B, 3, G, G) signed distance to the outline, positive outside, and its slope
    field_reach: Tensor  # (B,) half the field's side

    @classmethod
    def of(cls, dogs: Sequence[Evidence], device: torch.device) -> "Targets":
        columns = zip(*map(_target, dogs), strict=True)
        return cls(
            *(torch.tensor(np.array(column), dtype=torch.float32, device=device) for column in columns)
        )

    def repeated(self, times: int) -> "Targets":
        return Targets(*(values.repeat_interleave(times, 0) for values in self))


def _target(dog: Evidence) -> tuple:
    height, width = dog.silhouette.shape
    left, top, box_width, box_height = box_of(dog.silhouette)
    origin = np.array([left + (box_width - 1) / 2, top + (box_height - 1) / 2])
    unit = np.sqrt(np.count_nonzero(dog.silhouette))
    cell = _GRID_MARGIN * max(box_width, box_height) / _GRID
    corner = origin - cell * (_GRID - 1) / 2
    # Repeating the border makes a dog that leaves the photo go on, with no outline there.
    cover = cv2.warpAffine(
        dog.silhouette.astype(np.uint8) * 255,
        np.column_stack([cell / 2 * np.eye(2), corner - cell / 4]),
        (2 * _GRID, 2 * _GRID),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    inside = (cover > 127).astype(np.uint8)
    inwards, outwards = (
        cv2.distanceTransform(m, cv2.DIST_L2, 5).clip(0, 4 * _GRID) for m in (inside, 1 - inside)
    )
    distance = cv2.resize(
        (outwards - inwards + inside - 0.5) / 2, (_GRID, _GRID), interpolation=cv2.INTER_AREA
    )
    slope = np.array(np.gradient(gaussian_filter(distance, 1.2))[::-1])
    slope /= np.linalg.norm(slope, axis=0) + 1e-6

    found = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    contours = [contour for contour in found if cv2.contourArea(contour) > _SPECK * np.count_nonzero(inside)]
    cells = np.concatenate([np.zeros((1, 1, 2)), *contours])[:, 0] / 2 - 0.25
    pixels = corner + cell * cells
    inset = max(1, _EDGE * max(box_width, box_height))
    frame = np.array([[inset, inset], [width - inset, height - inset]]) - 0.5
    real = (pixels > frame[0]) & (pixels < frame[1]) & (cells > 0) & (cells < _GRID - 1)
    cells = cells[real.all(1)]
    spacing = 0.55 * len(cells) * cell / unit / OUTLINE_POINTS  # a step is 1 or 1.4 half cells
    cells = np.resize(cells, (max(len(cells), 1), 2))
    cells = cells[np.linspace(0, len(cells), OUTLINE_POINTS, endpoint=False).astype(int)]
    normals = np.column_stack([map_coordinates(values, cells.T[::-1], order=1) for values in slope])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-6
    return (
        origin,
        unit,
        (frame - origin) / unit,
        np.where(dog.weights[:, None] > 0, dog.keypoints - origin, 0) / unit,
        dog.weights,
        (corner + cell * (cells + normals / 4) - origin) / unit,
        normals,
        spacing,
        np.concatenate([distance[None] * cell / unit, slope]),
        cell * _GRID / 2 / unit,
    )
