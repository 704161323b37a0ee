"""The CPU rasteriser: a z-buffer over homogeneous edge functions (Olano and Greer, 1997).

Edge functions are taken before the perspective divide. The weights are then perspective-correct
as they come, and a triangle that reaches behind the camera needs no clipping, only a bounding box.
"""

import math

import numpy as np
from numba import njit

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import NEAR_M, NO_FACE, Fragments

Triple = tuple[float, float, float]


def rasterise(
    vertices_m: np.ndarray, faces: np.ndarray, camera: Camera, cull_back_faces: bool = False
) -> Fragments:
    """The nearest of (F, 3) `faces` at each pixel, given (V, 3) vertices in the world.

    Culling halves the work, and changes nothing for closed meshes seen from outside.
    """
    if vertices_m.shape[1:] != (3,) or faces.shape[1:] != (3,):
        raise ValueError(f"Vertices and faces must be (N, 3), not {vertices_m.shape} and {faces.shape}.")
    if faces.size and not 0 <= faces.min() <= faces.max() < len(vertices_m):
        raise ValueError(f"Faces must index the {len(vertices_m)} vertices.")
    points = transform(vertices_m, camera.projection)
    faces = np.ascontiguousarray(faces, np.int32)
    shape = int(camera.height), int(camera.width)
    fragments = Fragments(
        np.full(shape, NO_FACE, np.int32), np.zeros((*shape, 3), np.float32), np.zeros(shape, np.float32)
    )
    _rasterise(points, faces, cull_back_faces, *fragments)
    return fragments


@njit(cache=True)
def transform(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """(N, 3) points through a (3, 4) affine matrix. numpy is slow on rows this short."""
    result = np.empty((len(points), 3))
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for row in range(3):
            result[i, row] = matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z + matrix[row, 3]
    return result


# No fastmath: two faces must compute their shared edge to exactly opposite values, or cracks open.
@njit(cache=True, inline="always")
def _edge(points: np.ndarray, i: np.uint32, j: np.uint32) -> Triple:
    return (
        points[i, 1] * points[j, 2] - points[i, 2] * points[j, 1],
        points[i, 2] * points[j, 0] - points[i, 0] * points[j, 2],
        points[i, 0] * points[j, 1] - points[i, 1] * points[j, 0],
    )


@njit(cache=True, error_model="numpy")
def _clipped_box(points: np.ndarray, corners: np.ndarray) -> tuple[float, float, float, float]:
    """Left, right, top and bottom of the part of a triangle that lies beyond the near plane."""
    left, right, top, bottom = np.inf, -np.inf, np.inf, -np.inf
    for i in corners:
        for j in corners:
            if points[i, 2] >= NEAR_M:
                along = (
                    (points[i, 2] - NEAR_M) / (points[i, 2] - points[j, 2]) if points[j, 2] < NEAR_M else 0
                )
                x = points[i, 0] + along * (points[j, 0] - points[i, 0])
                y = points[i, 1] + along * (points[j, 1] - points[i, 1])
                z = points[i, 2] + along * (points[j, 2] - points[i, 2])
                left, right = min(left, x / z), max(right, x / z)
                top, bottom = min(top, y / z), max(bottom, y / z)
    return left, right, top, bottom


@njit(cache=True, inline="always", error_model="numpy")
def _narrow_row(first: float, last: float, crossing: float, slope: float) -> tuple[float, float]:
    """The part of a row on the inner side of an edge whose function has this `slope` along the row."""
    return max(first, crossing if slope > 0 else first), min(last, crossing if slope < 0 else last)


@njit(cache=True, error_model="numpy")
def _rasterise(
    points: np.ndarray,
    faces: np.ndarray,
    cull_back_faces: bool,
    face: np.ndarray,
    weights: np.ndarray,
    depth_m: np.ndarray,
) -> None:
    """Fill in the last three. `points` are (x * z, y * z, z) for a vertex at pixel (x, y) and depth z."""
    height, width = face.shape
    xs, ys = np.empty(len(points)), np.empty(len(points))
    for vertex in range(len(points)):
        xs[vertex], ys[vertex] = points[vertex, 0] / points[vertex, 2], points[vertex, 1] / points[vertex, 2]
    for index in range(len(faces)):
        i, j, k = np.uint32(faces[index, 0]), np.uint32(faces[index, 1]), np.uint32(faces[index, 2])
        a0, b0, c0 = _edge(points, j, k)
        volume = a0 * points[i, 0] + b0 * points[i, 1] + c0 * points[i, 2]
        if not (volume < 0 or (volume > 0 and not cull_back_faces)):  # also drops NaN
            continue
        if min(points[i, 2], points[j, 2], points[k, 2]) >= NEAR_M:
            left, right = min(xs[i], xs[j], xs[k]), max(xs[i], xs[j], xs[k])
            top, bottom = min(ys[i], ys[j], ys[k]), max(ys[i], ys[j], ys[k])
        else:
            left, right, top, bottom = _clipped_box(points, faces[index])
        left, right = np.ceil(max(left - 1e-6, 0.0)), min(right + 1e-6, width - 1.0)
        top, bottom = np.ceil(max(top - 1e-6, 0.0)), min(bottom + 1e-6, height - 1.0)
        if not (left <= right and top <= bottom):
            continue
        a1, b1, c1 = _edge(points, k, i)
        a2, b2, c2 = _edge(points, i, j)
        sign = math.copysign(1.0, volume)
        a0, a1, a2, b0, b1, b2 = a0 * sign, a1 * sign, a2 * sign, b0 * sign, b1 * sign, b2 * sign
        volume *= sign
        # Grown by a hair, or rounding leaves a hole where a vertex falls on a pixel's centre.
        slack = 1e-7 * volume / max(points[i, 2], points[j, 2], points[k, 2])
        c0, c1, c2 = c0 * sign + slack, c1 * sign + slack, c2 * sign + slack
        run0, run1, run2 = -1 / a0, -1 / a1, -1 / a2
        for y in range(np.uint32(top), np.uint32(bottom) + np.uint32(1)):
            row0, row1, row2 = b0 * y + c0, b1 * y + c1, b2 * y + c2
            first, last = _narrow_row(left, right, row0 * run0, a0)
            first, last = _narrow_row(first, last, row1 * run1, a1)
            first, last = _narrow_row(first, last, row2 * run2, a2)
            for x in range(np.uint32(np.ceil(min(first, right + 1))), np.uint32(max(last + 1, 0.0))):
                w0, w1, w2 = a0 * x + row0, a1 * x + row1, a2 * x + row2
                if min(w0, w1, w2) < 0:  # beyond a level edge
                    continue
                scale = 1 / (w0 + w1 + w2)
                z = volume * scale
                if z >= NEAR_M and ((face[y, x] == NO_FACE) | (z < depth_m[y, x])):
                    face[y, x], depth_m[y, x] = index, z
                    weights[y, x, 0], weights[y, x, 1], weights[y, x, 2] = w0 * scale, w1 * scale, w2 * scale
