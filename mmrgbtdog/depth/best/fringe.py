"""The faint parts round a blob: a tail by a wall, or the legs of a lying dog, lost with the pen's planes.

They are sought only near the blob, and so can be sought at a level that lets some noise through.
"""

import cv2
import numpy as np
from numba import njit

from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.depth.scene.pen import Pen

_REACH = 3.0  # in the blob's greatest half thickness
_MAX_REACH_M = 0.4
_DEVIATIONS = 1.8
_LEAST_M = 0.008
_EDGE_M = 0.12
_LOW_M = 0.1
_LEAST_PATCH_PX = 5


def _reach_m(blob: Blob) -> float:
    return min(_REACH * float(blob.distance_m.max()), _MAX_REACH_M)


def reach_px(blob: Blob) -> int:
    return int(_reach_m(blob) * blob.camera.fx / blob.pixel_depths_m[::9].mean())


def _surroundings(blob: Blob) -> tuple[slice, slice]:
    """The rows and columns of the working image in which the blob's fringe can lie."""
    margin = reach_px(blob)
    (left, top), (height, width) = blob.corner, blob.depth_m.shape
    return np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]


def find_fringe(blob: Blob, depth_m: np.ndarray, pen: Pen) -> np.ndarray:
    """(N, 3) points near the blob, and a little in front of the pen."""
    window, camera = _surroundings(blob), pen.camera
    corner = np.array([window[1].start, window[0].start])
    depth_m = depth_m[window].copy()
    depth_m.put((blob.pixels[:, 1] - corner[1]) * depth_m.shape[1] + blob.pixels[:, 0] - corner[0], 0)
    gains, (known, found) = np.zeros(depth_m.shape, np.float32), np.zeros((2, *depth_m.shape), np.uint8)
    _find_gains(depth_m, pen.background_m[window].copy(), corner, camera.unprojection[2], gains, known)
    _find_above_noise(cv2.blur(gains, (2, 2)), known, depth_m, found)
    pixels, depths_m = _in_patches(found, depth_m)
    points_m = camera.unproject(pixels + corner, depths_m)
    near = np.zeros(len(points_m), bool)
    _find_within(points_m, blob.points_m[:: len(blob.points_m) // 150 + 1].copy(), _reach_m(blob), near)
    return points_m[near]


@njit(cache=True, nogil=True, fastmath=True)
def _find_gains(
    depth_m: np.ndarray,
    background_m: np.ndarray,
    corner: np.ndarray,
    rise: np.ndarray,
    gains: np.ndarray,
    known: np.ndarray,
) -> None:
    """Each pixel's gain in inverse depth, and over what: 1 the background, 2 the floor, 0 neither.

    `rise` is the row of the camera's `unprojection` that gives heights.
    """
    camera_height_m = rise[3]
    for v in range(1, depth_m.shape[0] - 1):
        for u in range(1, depth_m.shape[1] - 1):
            depth, behind = depth_m[v, u], background_m[v, u]
            if depth == 0:
                continue
            if behind == 0:
                slope = rise[0] * (u + corner[0]) + rise[1] * (v + corner[1]) + rise[2]
                if camera_height_m + depth * slope < _LOW_M:
                    gains[v, u], known[v, u] = 1 / depth + slope / camera_height_m, 2
                continue
            # Edges wander by a pixel from frame to frame.
            for other in (
                background_m[v - 1, u],
                background_m[v + 1, u],
                background_m[v, u - 1],
                background_m[v, u + 1],
            ):
                if other > 0 and other < behind - _EDGE_M:
                    behind = other
            if depth < behind + _EDGE_M:
                gains[v, u], known[v, u] = 1 / depth - 1 / behind, 1


@njit(cache=True, nogil=True, fastmath=True)
def _find_above_noise(gains: np.ndarray, known: np.ndarray, depth_m: np.ndarray, found: np.ndarray) -> None:
    counts, squares, levels = np.zeros(3), np.zeros(3), np.zeros(3)
    for v in range(gains.shape[0]):
        for u in range(gains.shape[1]):
            # Nothing is farther than the pen, so that side of the gains is noise alone.
            counts[known[v, u]] += 1
            squares[known[v, u]] += min(max(gains[v, u], -0.01), 0) ** 2
    for kind in range(3):
        levels[kind] = _DEVIATIONS * np.sqrt(2 * squares[kind] / counts[kind]) if counts[kind] > 20 else 1e9
    for v in range(gains.shape[0]):
        for u in range(gains.shape[1]):
            spare = gains[v, u] - levels[known[v, u]]
            found[v, u] = known[v, u] > 0 and spare * (depth_m[v, u] ** 2 + 0.1) > _LEAST_M


def _in_patches(found: np.ndarray, depth_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 2) pixels, and their depths, of the patches that are more than specks."""
    labelled = np.flatnonzero(found.view(bool))
    owners = cv2.connectedComponents(found)[1].take(labelled)
    kept = labelled[np.bincount(owners)[owners] >= _LEAST_PATCH_PX]
    return np.column_stack(np.divmod(kept, found.shape[1])[::-1]), depth_m.take(kept)


@njit(cache=True, nogil=True, fastmath=True)
def _find_within(points: np.ndarray, others: np.ndarray, reach: float, near: np.ndarray) -> None:
    for n in range(len(points)):
        for other in others:
            x, y, z = points[n, 0] - other[0], points[n, 1] - other[1], points[n, 2] - other[2]
            if x * x + y * y + z * z < reach * reach:
                near[n] = True
                break
