"""Planes in point clouds: RANSAC hypotheses, and their refinement by least squares."""

from typing import NamedTuple

import cv2
import numpy as np


class Plane(NamedTuple):
    """`normal` has unit length; the origin lies `offset_m` along it from the plane."""

    normal: np.ndarray
    offset_m: float

    def distances_m(self, points: np.ndarray) -> np.ndarray:
        """Signed distances of (..., 3) points, positive on the normal's side."""
        return points @ self.normal + self.offset_m


def fit_plane(points: np.ndarray) -> Plane:
    """The plane of least squared distance to (N, 3) points, facing the origin."""
    centre = points.mean(axis=0)
    spread = points - centre
    normal = np.linalg.eigh(spread.T @ spread)[1][:, 0]
    offset_m = float(-normal @ centre)
    return Plane(normal, offset_m) if offset_m >= 0 else Plane(-normal, -offset_m)


def refine_plane(plane: Plane, points: np.ndarray, tolerance_m: np.ndarray | float) -> Plane:
    """Least squares on the points near `plane`, repeated as that set settles and then narrows."""
    for share in (1, 1, 1, 1, 0.6, 0.6):
        near = points[np.abs(plane.distances_m(points)) < share * tolerance_m]
        if len(near) >= 3:
            plane = fit_plane(near)
    return plane


def ransac_hypotheses(
    cloud: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Normals and offsets of up to `count` planes, each through three nearby pixels and facing the origin.

    `cloud` is (H, W, 3), NaN where there is no point.
    """
    pixels = np.argwhere(np.isfinite(cloud[..., 0]))
    size = np.array(cloud.shape[:2])
    reach = rng.uniform(0.03, 0.25, (count, 1, 1)) * size
    corners = rng.choice(pixels, count)[:, None] + rng.uniform(-1, 1, (count, 3, 2)) * reach
    rows, columns = np.clip(corners, 0, size - 1).astype(int).T
    a, b, c = cloud[rows, columns]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1)
    sound = lengths > 1e-5
    normals = normals[sound] / lengths[sound, None]
    offsets_m = -np.sum(normals * a[sound], axis=1)
    return normals * np.sign(offsets_m)[:, None], np.abs(offsets_m)


def surface_normals(cloud: np.ndarray, window_px: int) -> np.ndarray:
    """(H, W, 3) unit normals, smoothed over a window that hides a sensor's depth steps."""
    smooth = cv2.blur(cv2.medianBlur(cloud.astype(np.float32), 5), (window_px, window_px))
    normals = np.cross(*np.gradient(smooth, axis=(0, 1)))
    return normals / (np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12)
