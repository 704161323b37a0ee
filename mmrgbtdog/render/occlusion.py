"""Ambient occlusion at the vertices: how much of the sky and of the floor each one sees."""

import math

import numpy as np
from numba import njit

_CELLS = 40


def _frames(count: int) -> np.ndarray:
    """(count, 3, 3) orthonormal frames whose last axes spread evenly over the upper hemisphere."""
    height = (np.arange(count) + 0.5) / count
    turn = np.arange(count) * np.pi * (3 - np.sqrt(5))
    across = np.stack([-np.sin(turn), np.cos(turn), 0 * turn], axis=1)
    towards = np.stack([np.cos(turn), np.sin(turn), height / np.sqrt(1 - height**2)], axis=1)
    towards /= np.linalg.norm(towards, axis=1, keepdims=True)
    return np.stack([across, np.cross(towards, across), towards], axis=1).astype(np.float32)


_FRAMES = _frames(6)


def openness(
    vertices_m: np.ndarray, normals: np.ndarray, faces: np.ndarray, subject_m: np.ndarray
) -> np.ndarray:
    """(V,) from 0 in a closed pocket to 1 in the open. It resolves about 1/30 of the subject's size."""
    low, high = subject_m.min(axis=0), subject_m.max(axis=0)
    cells = np.ascontiguousarray(vertices_m.T) - (low + high)[:, None] / 2
    cells *= 0.85 * _CELLS / math.dist(low, high)
    seen, total = np.zeros(len(normals), np.float32), np.full(len(normals), 1e-6, np.float32)
    unblocked = _unblocked(cells, np.ascontiguousarray(normals.T), _FRAMES.reshape(-1, 9), seen, total)
    return _smooth_and_crease(unblocked, vertices_m, normals, faces)


@njit(cache=True, fastmath=True, error_model="numpy")
def _unblocked(
    points: np.ndarray, normals: np.ndarray, frames: np.ndarray, seen: np.ndarray, total: np.ndarray
) -> np.ndarray:
    """Along each frame's axis, the vertices are splatted into a coarse map of nearest and farthest.

    `seen` and `total` start the sums: numba is slow to compile `np.zeros` and `np.full`.
    """
    count = points.shape[1]
    one, middle, last = np.float32(1), np.float32(_CELLS / 2), np.float32(_CELLS - 1)
    zero = np.float32(0)
    top, bottom = np.empty(_CELLS**2, np.float32), np.empty(_CELLS**2, np.float32)
    cell, lifted_cell = np.empty(count, np.uint32), np.empty(count, np.uint32)
    height, facing = np.empty(count, np.float32), np.empty(count, np.float32)
    for frame in frames:
        ux, uy, uz, vx, vy, vz, wx, wy, wz = frame
        for i in range(count):
            x, y, z, nx, ny, nz = (
                points[0, i],
                points[1, i],
                points[2, i],
                normals[0, i],
                normals[1, i],
                normals[2, i],
            )
            u, v = ux * x + uy * y + uz * z + middle, vx * x + vy * y + vz * z + middle
            cell[i] = np.int32(min(max(u, zero), last)) * _CELLS + np.int32(min(max(v, zero), last))
            u, v = u + ux * nx + uy * ny + uz * nz, v + vx * nx + vy * ny + vz * nz
            lifted_cell[i] = np.int32(min(max(u, zero), last)) * _CELLS + np.int32(min(max(v, zero), last))
            height[i], facing[i] = wx * x + wy * y + wz * z, wx * nx + wy * ny + wz * nz
        top[:], bottom[:] = -1e9, 1e9
        for i in range(count):
            top[cell[i]], bottom[cell[i]] = max(top[cell[i]], height[i]), min(bottom[cell[i]], height[i])
        for edge in range(_CELLS):  # what lies outside the map was put on its border
            for outer in (edge, _CELLS**2 - 1 - edge, edge * _CELLS, edge * _CELLS + _CELLS - 1):
                top[outer], bottom[outer] = -1e9, 1e9
        for i in range(count):
            above, below = top[lifted_cell[i]] - height[i], height[i] - bottom[lifted_cell[i]]
            height[i] = above if facing[i] > 0 else below
        for i in range(count):
            seen[i] += abs(facing[i]) * min(max(one + one - height[i], zero), one)
            total[i] += abs(facing[i])
    return seen / total


@njit(cache=True, fastmath=True, error_model="numpy")
def _smooth_and_crease(
    unblocked: np.ndarray, vertices_m: np.ndarray, normals: np.ndarray, faces: np.ndarray
) -> np.ndarray:
    """Average over neighbours, and darken the creases that are too fine for the coarse maps."""
    sums = np.zeros((len(unblocked), 4), np.float32)
    for face in range(len(faces)):
        for corner in range(3):
            i, j = np.uint32(faces[face, corner]), np.uint32(faces[face, corner - 1])
            dx, dy, dz = (
                vertices_m[j, 0] - vertices_m[i, 0],
                vertices_m[j, 1] - vertices_m[i, 1],
                vertices_m[j, 2] - vertices_m[i, 2],
            )
            sums[i, 0] += np.float32(1)
            sums[i, 1] += unblocked[j]
            sums[i, 2] += dx * normals[i, 0] + dy * normals[i, 1] + dz * normals[i, 2]
            sums[i, 3] += abs(dx) + abs(dy) + abs(dz)
    result = np.empty_like(unblocked)
    for vertex in range(len(result)):
        hollow = min(max(4 * sums[vertex, 2] / (sums[vertex, 3] + 1e-9), 0.0), 0.7)
        result[vertex] = (sums[vertex, 1] + unblocked[vertex]) / (sums[vertex, 0] + 1) * (1 - hollow)
    return result
