"""The targets of `DogHourglassHead`, packed through MMPose's `GenerateTarget`."""

from typing import ClassVar

import numpy as np
from mmpose.codecs.base import BaseKeypointCodec
from mmpose.registry import KEYPOINT_CODECS

from mmrgbtdog import schema

NOTHING = "nothing"  # in place of a species


@KEYPOINT_CODECS.register_module()
class DogTargets(BaseKeypointCodec):
    """Keypoints in crop pixels, their weights, the crop's part map, and the labels of the global heads.

    The head draws heatmaps from them itself, at each of its resolutions.
    """

    auxiliary_encode_keys: ClassVar = {
        "input_size",
        "transformed_part_map",
        "keypoints_in_view",
        "posture",
        "species",
    }
    label_mapping_table: ClassVar = {
        name: name for name in ("keypoint_labels", "keypoint_weights", "in_view_labels", "class_labels")
    }
    field_mapping_table: ClassVar = {"part_labels": "part_labels"}

    def encode(
        self,
        keypoints: np.ndarray,
        keypoints_visible: np.ndarray,
        input_size: tuple[int, int],
        transformed_part_map: np.ndarray | None = None,
        keypoints_in_view: np.ndarray | None = None,
        posture: str | None = None,
        species: str | None = None,
    ) -> dict:
        inside = ((keypoints >= -0.5) & (keypoints <= np.array(input_size) - 0.5)).all(-1)
        if transformed_part_map is None:
            transformed_part_map = np.full(input_size[::-1], schema.UNLABELLED, np.uint8)
        if keypoints_in_view is None:
            keypoints_in_view = np.where(keypoints_visible > 0, 1, np.nan)
        classes = (
            schema.POSTURES.index(posture) if posture in schema.POSTURES else -1,
            (*schema.SPECIES, NOTHING).index(species or "dog"),
        )
        return {
            "in_view_labels": np.where((keypoints_visible > 0) & ~inside, 0, keypoints_in_view).astype(
                np.float32
            ),
            "class_labels": np.array([classes], np.int64),
            "keypoint_labels": np.where(inside[..., None], keypoints, 0).astype(np.float32),
            "keypoint_weights": (keypoints_visible * inside).astype(np.float32),
            "part_labels": transformed_part_map[None],
        }

    def decode(self, encoded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return encoded, np.ones(encoded.shape[:-1], np.float32)
