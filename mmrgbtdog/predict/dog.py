"""What a network makes of one dog."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.nets.crop import Crop

# A piece of silhouette smaller than this share of the largest is a speck or a neighbour.
_MIN_PIECE = 0.15


@dataclass(frozen=True)
class Dog:
    """One dog, in the photo's pixels. What the model was never trained for is NaN or None."""

    box_xyxy: np.ndarray
    score: float
    keypoints: np.ndarray  # (48, 2) in the schema's order; a fine-tuned model's own follow
    keypoint_scores: np.ndarray  # one a keypoint
    crop: Crop
    parts: np.ndarray  # (24, h, w) probabilities that span the crop
    photo_shape: tuple[int, ...]  # height, width
    has_silhouette: bool = True
    has_parts: bool = True

    def without_own(self) -> "Dog":
        """With the schema's keypoints alone, whether or not the model was fine-tuned."""
        rows = slice(len(schema.KEYPOINTS))
        return replace(self, keypoints=self.keypoints[rows], keypoint_scores=self.keypoint_scores[rows])

    @cached_property
    def _labels(self) -> np.ndarray:
        return self.crop.paste_labels(self.parts, *self.photo_shape)

    @cached_property
    def silhouette(self) -> np.ndarray | None:
        """(H, W) bool."""
        return self._labels > 0 if self.has_silhouette else None

    @property
    def part_map(self) -> np.ndarray | None:
        """(H, W) uint8."""
        return self._labels if self.has_parts else None

    @cached_property
    def outline_xyxy(self) -> np.ndarray | None:
        """The silhouette's box, or None if there is no silhouette. It costs far less than `silhouette`."""
        inside = cv2.resize(self.parts[0], self.crop.size) < 0.5
        count, _, pieces, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8))
        if count == 1 or not self.has_silhouette:
            return None
        pieces = pieces[1:][pieces[1:, 4] >= _MIN_PIECE * pieces[1:, 4].max()]
        corners = np.stack([pieces[:, :2].min(0), (pieces[:, :2] + pieces[:, 2:4]).max(0)])
        box = (self.crop.to_photo(corners - 0.5) + 0.5).clip(0, self.photo_shape[::-1])
        return box.ravel() if (box[1] > box[0]).all() else None
