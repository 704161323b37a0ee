"""Whether a blob can be an animal, judged by its shape alone."""

import cv2
import numpy as np

from mmrgbtdog.depth.blob import Blob
from mmrgbtdog.depth.planes import surface_normals


def has_animal_size(blob: Blob) -> bool:
    """Between a toy breed's size and a giant's, thicker than a bar, and not far off the floor."""
    points = blob.points_m[:: len(blob.points_m) // 300 + 1]
    low, high = points.min(axis=0), points.max(axis=0)
    sized = 0.18 < np.linalg.norm(high - low) < 2.4 and 0.028 < blob.distance_m.max() < 0.45
    return bool(sized and low[2] < 0.6 and 0.08 < high[2] < 1.7)


def roundness(blob: Blob) -> float:
    """The share of the blob's stout middle that bulges towards the camera and is hollow nowhere.

    A trunk scores near 1. Boards and boxes are flat, and beds, bowls and chairs are hollow.
    """
    reach_px = max(2, round(0.4 * float(blob.distance_px.max())))
    window = (reach_px | 1, reach_px | 1)
    inside = (blob.depth_m > 0).astype(np.float32)
    smooth_m = np.pad(cv2.blur(blob.depth_m, window) / (cv2.blur(inside, window) + 1e-6), reach_px)
    rows, columns = np.nonzero(np.pad(blob.distance_px, reach_px) > 1.4 * reach_px)
    if not rows.size:
        return 0.0
    middle_m = smooth_m[rows, columns]
    reach_m = reach_px * middle_m / blob.camera.fx
    bends = []
    for angle in np.arange(4) * np.pi / 4:
        down, right = round(reach_px * np.sin(angle)), round(reach_px * np.cos(angle))
        ahead_m, behind_m = smooth_m[rows + down, columns + right], smooth_m[rows - down, columns - right]
        bends.append(np.arctan2(ahead_m - middle_m, reach_m) + np.arctan2(behind_m - middle_m, reach_m))
    return float(np.mean((np.max(bends, axis=0) > 0.2) & (np.min(bends, axis=0) > -0.15)))


def boxiness(blob: Blob) -> float:
    """The share of the blob's surface that faces one of its three commonest ways: near 1 for a crate."""
    inner = blob.distance_px > 3
    if not inner.any():
        return 0.0
    rows, columns = np.indices(blob.depth_m.shape)
    cloud = blob.camera.unproject(np.dstack([columns, rows]) + blob.corner, blob.depth_m)
    normals = surface_normals(cloud, 5)[inner]
    normals = normals[:: len(normals) // 300 + 1]
    alike = normals @ normals.T > np.cos(np.radians(12))
    covered = np.zeros(len(normals), bool)
    for _ in range(3):
        covered |= alike[(alike & ~covered).sum(axis=1).argmax()]
    return float(covered.mean())


def has_animal_shape(blob: Blob) -> bool:
    """Rounded, and no slender upright such as a post or a pot plant. Asked only of what has not moved."""
    low, high = np.quantile(blob.points_m, (0.02, 0.98), axis=0)
    squat = np.linalg.norm((high - low)[:2]) > 0.5 * high[2]
    return bool(squat) and roundness(blob) > 0.65 and boxiness(blob) < 0.6
