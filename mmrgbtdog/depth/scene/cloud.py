"""A blob as evenly spaced points in the floor frame, and measures of how they lie about a skeleton."""

import numpy as np
from numba import njit

GRID_SHAPE = (12, 5, 8)  # along, across and up the body
_GRID_CELL = 0.4  # in cloud sizes
_POINTS_PER_SIZE = 8
_HASH_FACTOR = 0x2545F4914F6CDD1D  # numba's own dict takes over a second to compile


@njit(cache=True, nogil=True)
def cloud_size_m(points: np.ndarray) -> float:
    """The root mean square distance of (N, 3) points from their mean: the unit that hides a dog's size."""
    return np.sqrt(points[:, 0].var() + points[:, 1].var() + points[:, 2].var()) + 1e-3


@njit(cache=True, nogil=True)
def long_axis(points: np.ndarray) -> float:
    """The angle, seen from above, along which (N, 3) points spread most."""
    middle_x, middle_y, product, difference = points[:, 0].mean(), points[:, 1].mean(), 0.0, 0.0
    for n in range(len(points)):
        x, y = points[n, 0] - middle_x, points[n, 1] - middle_y
        product, difference = product + x * y, difference + (x * x - y * y)
    return np.arctan2(2 * product, difference) / 2


def even_cloud(points: np.ndarray, points_per_size: int = _POINTS_PER_SIZE) -> np.ndarray:
    """(N, 3) one point for each small cube that `points` enter: near parts do not outweigh far ones."""
    side_m = cloud_size_m(points[:: len(points) // 300 + 1].copy()) / points_per_size
    sums, table = np.empty((len(points), 4)), np.zeros(2 << len(points).bit_length(), np.int32)
    sums = sums[: _sum_by_cube(points, side_m, table, np.empty(len(points), np.int64), sums)]
    return sums[:, :3] / sums[:, 3:]


@njit(cache=True, nogil=True)
def _sum_by_cube(
    points: np.ndarray, side_m: float, table: np.ndarray, keys: np.ndarray, sums: np.ndarray
) -> int:
    """Each cube's sum and count, as they are met. `table` is a hash table of their numbers, from 1."""
    cubes, cube = 0, 0
    for n in range(len(points)):
        key = 0
        for axis in range(3):
            key = key * 65536 + int(points[n, axis] / side_m + 32768)
        if n == 0 or key != keys[cube]:  # Neighbouring pixels mostly share a cube.
            slot = (key * _HASH_FACTOR >> 40) & (len(table) - 1)
            while table[slot] and keys[table[slot] - 1] != key:
                slot = (slot + 1) & (len(table) - 1)
            if not table[slot]:
                keys[cubes], table[slot], cubes = key, cubes + 1, cubes + 1
                for column in range(4):
                    sums[cubes - 1, column] = 0
            cube = table[slot] - 1
        for axis in range(3):
            sums[cube, axis] += points[n, axis]
        sums[cube, 3] += 1
    return cubes


@njit(cache=True, nogil=True, fastmath=True)
def occupancy(points: np.ndarray) -> np.ndarray:
    """How full each cell of a coarse grid is, from 0 to 1, for (N, 3) points in a body frame."""
    nx, ny, nz = GRID_SHAPE
    grid = np.zeros(GRID_SHAPE, np.float32)
    for point in points:
        x = min(max(point[0] / _GRID_CELL + (nx - 1) / 2, 0.0), nx - 1.001)
        y = min(max(point[1] / _GRID_CELL + (ny - 1) / 2, 0.0), ny - 1.001)
        z = min(max(point[2] / _GRID_CELL + nz / 2, 0.0), nz - 1.001)
        i, j, k = int(x), int(y), int(z)
        for a in range(2):
            for b in range(2):
                for c in range(2):
                    grid[i + a, j + b, k + c] += abs(1 - a - x + i) * abs(1 - b - y + j) * abs(1 - c - z + k)
    return (grid / (grid + np.float32(3))).ravel()


@njit(cache=True, nogil=True, fastmath=True)
def surroundings(points: np.ndarray, places: np.ndarray, radius: float) -> np.ndarray:
    """(M, 4) for (M, 3) places: the way to the mean of the points within `radius`, and how many they are."""
    result = np.zeros((len(places), 4))
    for m in range(len(places)):
        sum_x = sum_y = sum_z = total = 0.0
        for n in range(len(points)):
            x, y, z = points[n, 0] - places[m, 0], points[n, 1] - places[m, 1], points[n, 2] - places[m, 2]
            weight = max(0.0, 1 - (x * x + y * y + z * z) / (radius * radius)) ** 2
            sum_x, sum_y, sum_z, total = (
                sum_x + weight * x,
                sum_y + weight * y,
                sum_z + weight * z,
                total + weight,
            )
        share = 1 / (radius * (total + 0.5))
        result[m, 0], result[m, 1], result[m, 2] = sum_x * share, sum_y * share, sum_z * share
        result[m, 3] = np.sqrt(total) / (2 * radius * _POINTS_PER_SIZE)
    return result


@njit(cache=True, nogil=True, fastmath=True)
def segment_distances(points: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """(S, N) distances of (N, 3) points from (S, 2, 3) segments."""
    result = np.empty((len(segments), len(points)))
    for s in range(len(segments)):
        ax, ay, az = segments[s, 0]
        bx, by, bz = segments[s, 1, 0] - ax, segments[s, 1, 1] - ay, segments[s, 1, 2] - az
        inverse = 1 / (bx * bx + by * by + bz * bz + 1e-9)
        for n in range(len(points)):
            x, y, z = points[n, 0] - ax, points[n, 1] - ay, points[n, 2] - az
            share = min(max((x * bx + y * by + z * bz) * inverse, 0.0), 1.0)
            result[s, n] = np.sqrt((x - share * bx) ** 2 + (y - share * by) ** 2 + (z - share * bz) ** 2)
    return result


@njit(cache=True, nogil=True, fastmath=True)
def extremities(points: np.ndarray, count: int) -> np.ndarray:
    """(count, 3) points, each as far as can be from the middle and from those before it."""
    gaps = np.full(len(points), 1e9)
    chosen = np.zeros((count + 1, 3))
    for axis in range(3):
        for n in range(len(points)):
            chosen[0, axis] += points[n, axis]
        chosen[0, axis] /= len(points)
    for index in range(count):
        x, y, z = chosen[index]
        for n in range(len(points)):
            gaps[n] = min(
                gaps[n], (points[n, 0] - x) ** 2 + (points[n, 1] - y) ** 2 + (points[n, 2] - z) ** 2
            )
        farthest = gaps.argmax()
        for axis in range(3):
            chosen[index + 1, axis] = points[farthest, axis]
    return chosen[1:]
