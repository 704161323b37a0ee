"""Whether a blob can be an animal, judged by its shape alone."""

from dataclasses import replace

import cv2
import numpy as np

from mmrgbtdog.depth.scene.blob import Blob, distance_transform
from mmrgbtdog.depth.scene.planes import surface_normals

_SLIGHT_M = 0.048


def has_animal_size(blob: Blob) -> bool:
    """Between a toy breed's size and a giant's, thicker than a bar, and not far off the floor."""
    axes_m = blob.points_m[:: len(blob.points_m) // 300 + 1].T.copy()  # numpy is quick along rows only
    low, high = axes_m.min(axis=1), axes_m.max(axis=1)
    extent_m, radius_m = np.linalg.norm(high - low), blob.distance_m.max()
    sized = 0.18 < extent_m < 2.4 and 0.028 < radius_m < 0.45 and low[2] < 0.6 and 0.08 < high[2] < 1.7
    # A toy breed is no stouter than a stereo sensor's ripples, but it is rounder.
    return bool(sized) and (radius_m > _SLIGHT_M or roundness(blob) > boxiness(blob))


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
    normals = surface_normals(blob.cloud_m, 5)[inner]
    normals = normals[:: len(normals) // 300 + 1]
    alike = normals @ normals.T > np.cos(np.radians(12))
    covered = np.zeros(len(normals), bool)
    for _ in range(3):
        covered |= alike[(alike & ~covered).sum(axis=1).argmax()]
    return float(covered.mean())


def has_animal_shape(blob: Blob) -> bool:
    """Asked only of what has not been seen to move: whether it is a smooth, rounded body on the floor."""
    low, high = np.quantile(blob.points_m, (0.02, 0.98), axis=0)
    radius_m = blob.distance_m.max()
    stout = radius_m > max(0.042, 0.075 * np.linalg.norm(high - low))
    squat = high[2] < min(1.3, 2 * np.linalg.norm((high - low)[:2]))
    grounded = low[2] < 0.25 or blob.pixels[:, 1].max() > 0.95 * blob.camera.height
    # Foliage is full of steps in depth; a dog has one or two, where its head hides its back.
    steps_m = cv2.morphologyEx(blob.depth_m, cv2.MORPH_GRADIENT, np.ones((3, 3)))
    smooth = np.mean(steps_m[blob.distance_m > 0.4 * radius_m] > 0.1) < (0.25 if low[2] < 0.1 else 0.14)
    return bool(stout and squat and grounded and smooth) and roundness(blob) > max(
        0.42, boxiness(blob) + 0.08
    )


def lift_off_bed(blob: Blob) -> Blob:
    """What lies on a broad, level, low part of the blob; the blob itself if it has no such part."""
    heights_m = blob.cloud_m[..., 2]
    level = (
        (np.abs(surface_normals(blob.cloud_m, 5)[..., 2]) > 0.95)
        & (blob.distance_px > 2)
        & (heights_m < 0.45)
    )
    if level.sum() < 0.1 * len(blob.pixels):
        return blob
    bed_height_m = np.quantile(heights_m[level], 0.4)
    bed_m = blob.cloud_m[level & (np.abs(heights_m - bed_height_m) < 0.02), :2]
    # A dog's own back or flank is level only near its top, or along a narrow strip.
    high = bed_height_m > 0.55 * blob.points_m[:, 2].max()
    if high or len(bed_m) < 0.08 * len(blob.pixels) or np.linalg.eigvalsh(np.cov(bed_m.T))[0] < 0.045**2:
        return blob
    depth_m = blob.depth_m * (heights_m > bed_height_m + 0.03)
    lifted = replace(blob, depth_m=depth_m, distance_px=distance_transform(depth_m > 0))
    return lifted if depth_m.any() and has_animal_size(lifted) else blob
