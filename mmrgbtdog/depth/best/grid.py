"""What the hourglass sees: a cloud from above, in slices of height, placed and scaled on the dog.

A placement is (x, y, heading, size): where the grid's middle lies on the floor, the way its X points,
and the length in metres that is its unit. A negative size mirrors Y. On a dog the size is about its
length from nose to tail base, so every view and every breed meets the network in the same frame.
"""

import numpy as np
from numba import njit

from mmrgbtdog.depth.best.frustum import heights_in_view, inward_normals
from mmrgbtdog.depth.scene.cloud import cloud_size_m, long_axis

ALONG, ACROSS, SLICES = 32, 24, 20
CHANNELS = SLICES + 2
CELL = 0.055
CONTEXT = 6
INPUT_LENGTH = ALONG * ACROSS * CHANNELS + CONTEXT
HEADING_BINS = 16
KINDS = ("dog", "person", "two dogs", "other")
DOG, PERSON, TWO_DOGS, OTHER = range(len(KINDS))
MIRRORED_PARTS = [0, 1, 2, 4, 3, 6, 5]
_KNEE, _TOP = 0.6, 1.7  # slices thicken with height: a lying dog is thin, and a rearing one tall
_SIZE_PER_SPREAD = 3.5
_STOREY = 0.4


@njit(cache=True, nogil=True, fastmath=True)
def to_grid(points_m: np.ndarray, placement: np.ndarray) -> np.ndarray:
    """(N, 3) points of the floor frame, in a placement's."""
    cos, sin, size = np.cos(placement[2]), np.sin(placement[2]), abs(placement[3])
    points = np.empty((len(points_m), 3), np.float32)
    for n in range(len(points)):
        x, y = points_m[n, 0] - placement[0], points_m[n, 1] - placement[1]
        points[n, 0], points[n, 1] = (cos * x + sin * y) / size, (cos * y - sin * x) / placement[3]
        points[n, 2] = points_m[n, 2] / size
    return points


def to_floor(points: np.ndarray, placements: np.ndarray) -> np.ndarray:
    """(B, ..., 3) points of (B, 4) placements, in the floor frame."""
    x, y, heading, size = placements.T.reshape(4, -1, *[1] * (points.ndim - 2))
    along, across = points[..., 0] * np.abs(size), points[..., 1] * size
    cos, sin = np.cos(heading), np.sin(heading)
    return np.stack(
        [x + cos * along - sin * across, y + sin * along + cos * across, points[..., 2] * np.abs(size)], -1
    )


@njit(cache=True, nogil=True, fastmath=True)
def fill_grid(cloud_m: np.ndarray, view_m: np.ndarray, placement: np.ndarray, unaligned: bool) -> np.ndarray:
    """The network's input: ALONG x ACROSS x CHANNELS values from 0 to 1, then CONTEXT scalars.

    The channels are each slice's fullness, then how much of the height of a dog's legs, and of its trunk,
    is out of the picture. Without those, a rump that the edge cuts looks like a tapering head.
    Those are the way to the camera, its distance, the size, and whether the placement is `unaligned`:
    taken from the cloud alone, and not from a guess at the dog.
    """
    grid = np.zeros((ALONG + 2, ACROSS + 2, SLICES + 1), np.float32)
    for point in to_grid(cloud_m, placement):
        x, y = point[0] / CELL + (ALONG + 1) / 2, point[1] / CELL + (ACROSS + 1) / 2
        z = min(np.log1p(max(point[2], 0) / _KNEE) / np.log1p(_TOP / _KNEE), 1.0) * (SLICES - 1)
        if 0 <= x < ALONG + 1 and 0 <= y < ACROSS + 1:
            i, j, k = int(x), int(y), int(z)
            for a in range(2):
                for b in range(2):
                    share = abs(1 - a - x + i) * abs(1 - b - y + j)
                    grid[i + a, j + b, k] += share * (1 - z + k)
                    grid[i + a, j + b, k + 1] += share * (z - k)
    row = np.empty(INPUT_LENGTH, np.float32)
    view = to_grid(view_m, placement)
    eye, normals = view[0], inward_normals(view)
    for i in range(ALONG):
        for j in range(ACROSS):
            cell = (i * ACROSS + j) * CHANNELS
            for k in range(SLICES):
                row[cell + k] = grid[i + 1, j + 1, k] / (grid[i + 1, j + 1, k] + np.float32(1))
            x, y = (i - (ALONG - 1) / 2) * CELL, (j - (ACROSS - 1) / 2) * CELL
            low, high = heights_in_view(x, y, eye, normals)
            for storey in range(2):
                shown = max(min(high / _STOREY, storey + 1) - max(low / _STOREY, storey), 0)
                row[cell + SLICES + storey] = 0.25 * (1 - shown)
    distance = np.sqrt(eye[0] * eye[0] + eye[1] * eye[1] + eye[2] * eye[2])
    for axis in range(3):
        row[axis - CONTEXT] = eye[axis] / distance
    row[-3], row[-2], row[-1] = np.log(distance) - 1, np.log(abs(placement[3])), unaligned
    return row


@njit(cache=True, nogil=True, fastmath=True)
def unaligned_placement(cloud_m: np.ndarray, eye_m: np.ndarray) -> np.ndarray:
    """Along the cloud's long axis, with the camera to the left."""
    middle_x, middle_y = cloud_m[:, 0].mean(), cloud_m[:, 1].mean()
    heading = long_axis(cloud_m)
    to_x, to_y = eye_m[0] - middle_x, eye_m[1] - middle_y
    heading += np.pi * (np.cos(heading) * to_y < np.sin(heading) * to_x)
    return np.array(
        (np.float64(middle_x), np.float64(middle_y), heading, _SIZE_PER_SPREAD * cloud_size_m(cloud_m))
    )


def skeleton_heading(skeletons_m: np.ndarray) -> np.ndarray:
    """(...) for (..., 7, 2, 3) skeletons. The legs give the heading of a dog that sits or rears upright."""
    torso, roots = skeletons_m[..., 0, :, :2], skeletons_m[..., 3:, 0, :2]
    forward = 2 * (torso[..., 1, :] - torso[..., 0, :]) + np.array([0.5, 0.5, -0.5, -0.5]) @ roots
    left = np.array([1, -1, 1, -1]) @ roots
    return np.arctan2(forward[..., 1] - left[..., 0], forward[..., 0] + left[..., 1])
