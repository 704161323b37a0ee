"""Walls and rows of bars: the upright planes of a pen, told apart from a dog's flank."""

import cv2
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.scene.planes import Plane, refine_plane, surface_normals

_GAP_M = 0.3
_BAR_HALF_WIDTH_M = 0.03


def find_walls(
    depth_m: np.ndarray, tolerance_m: np.ndarray, camera: Camera, rng: np.random.Generator
) -> np.ndarray:
    """(N, 6), largest first, for a camera posed in the floor frame.

    A row is the x and y of the plane's normal, its offset, the two ends of its extent along (-y, x),
    and its half thickness.
    """
    cloud = camera.unproject(camera.pixel_grid(), depth_m)
    normals, thin = surface_normals(cloud, 7), _thin_things(depth_m, tolerance_m, camera.fx)
    unclaimed = (depth_m > 0) & (cloud[..., 2] > 0.08)
    walls = []
    for _ in range(12):
        pixels = np.flatnonzero(unclaimed)
        if len(pixels) < 0.003 * depth_m.size:
            break
        points, reach_m = cloud.reshape(-1, 3)[pixels], 1.3 * tolerance_m.flat[pixels]
        sample = rng.integers(len(pixels), size=1500)
        plane = _fullest_upright_plane(points[sample, :2], reach_m[sample], rng)
        along_m = points[:, :2] @ (-plane.normal[1], plane.normal[0])
        near = np.abs(plane.distances_m(points)) < reach_m
        if not near.any():
            break
        start_m, end_m = _fullest_run(along_m[near])
        near &= (along_m >= start_m) & (along_m <= end_m)
        pixels = pixels[near]
        unclaimed.flat[pixels] = False

        tops_m = np.zeros(int((end_m - start_m) / 0.05) + 2)
        np.maximum.at(tops_m, ((along_m[near] - start_m) / 0.05).astype(int), points[near, 2])
        top_m, tall_length_m = np.median(tops_m[tops_m > 0]), 0.05 * np.sum(tops_m > 0.35)
        flat = np.abs(normals.reshape(-1, 3)[pixels] @ plane.normal) > 0.93
        bars = thin.flat[pixels]
        half_thickness_m = np.quantile(reach_m[near], 0.75)
        if tall_length_m >= 0.25 and (
            (flat.mean() > 0.65 and top_m > 0.35)
            or (bars.mean() > 0.7 and top_m > 0.45)
            or ((flat | bars).mean() > 0.4 and tall_length_m > 1.6)
        ):
            walls.append([*plane.normal[:2], plane.offset_m, start_m - 0.05, end_m + 0.05, half_thickness_m])
    return np.array(walls).reshape(-1, 6)


def _thin_things(depth_m: np.ndarray, tolerance_m: np.ndarray, focal_px: float) -> np.ndarray:
    """(H, W) bool: pixels with no broad unbroken surface near them."""
    jumps_m = cv2.morphologyEx(depth_m, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    unbroken = (depth_m > 0) & (jumps_m < 0.04 + 2 * tolerance_m)
    room_m = cv2.distanceTransform(unbroken.astype(np.uint8), cv2.DIST_L2, 3).clip(0, 99) * depth_m / focal_px
    return cv2.dilate(room_m, np.ones((11, 11), np.uint8)) < _BAR_HALF_WIDTH_M


def _fullest_upright_plane(plan: np.ndarray, reach_m: np.ndarray, rng: np.random.Generator) -> Plane:
    """The plane with most of the (N, 2) points of the floor plan near it, refined by least squares."""
    first, second = rng.choice(plan, (2, 150))
    angles = np.arctan2(*(second - first).T)
    normals = np.column_stack([np.cos(angles), -np.sin(angles)])
    offsets_m = -np.sum(normals * first, axis=1)
    closeness = np.maximum(0, 1 - ((normals @ plan.T + offsets_m[:, None]) / reach_m) ** 2)
    best = closeness.sum(axis=1).argmax()
    # Each point at two heights makes the fitted plane upright.
    doubled = np.vstack([np.column_stack([plan, np.full(len(plan), z)]) for z in (-1, 1)])
    return refine_plane(Plane(np.append(normals[best], 0), offsets_m[best]), doubled, np.tile(reach_m, 2))


def _fullest_run(along_m: np.ndarray) -> tuple[float, float]:
    ordered = np.sort(along_m)
    run = max(np.split(ordered, np.flatnonzero(np.diff(ordered) > _GAP_M) + 1), key=len)
    return run[0], run[-1]
