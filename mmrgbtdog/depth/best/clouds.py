"""Blobs as the clouds that `best` works on."""

from typing import NamedTuple

import numpy as np

from mmrgbtdog.depth.best.fringe import find_fringe
from mmrgbtdog.depth.best.frustum import view_of
from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.depth.scene.cloud import even_cloud
from mmrgbtdog.depth.scene.pen import Pen

_POINTS_PER_SIZE = 10


class Cloud(NamedTuple):
    """(N, 3) points in the floor frame, the camera's `view_of`, and its (3, 4) projection."""

    points_m: np.ndarray
    view_m: np.ndarray
    projection: np.ndarray

    @classmethod
    def of(cls, blob: Blob, depth_m: np.ndarray, pen: Pen) -> "Cloud":
        """The blob and its fringe, in the frame `depth_m`."""
        points_m = np.vstack([blob.points_m, find_fringe(blob, depth_m, pen)])
        points_m = even_cloud(points_m, _POINTS_PER_SIZE).astype(np.float32)
        return cls(points_m, view_of(blob.camera), blob.camera.projection)

    def project(self, points_m: np.ndarray) -> np.ndarray:
        scaled = points_m @ self.projection[:, :3].T + self.projection[:, 3]
        return scaled[..., :2] / np.maximum(scaled[..., 2:], 0.05)
