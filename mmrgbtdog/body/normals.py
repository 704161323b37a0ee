"""Smooth surface normals."""

import numpy as np
from numba import njit


@njit(cache=True)
def vertex_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(V, 3) float32 unit normals, each face weighted by its area; 0 at a vertex with no face."""
    normals = np.zeros(vertices.shape, np.float32)
    for face in range(len(faces)):
        i, j, k = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
        for axis, u, v in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            area = (vertices[j, u] - vertices[i, u]) * (vertices[k, v] - vertices[i, v])
            area -= (vertices[j, v] - vertices[i, v]) * (vertices[k, u] - vertices[i, u])
            normals[i, axis] += area
            normals[j, axis] += area
            normals[k, axis] += area
    for vertex in range(len(normals)):
        length = max(
            np.sqrt(normals[vertex, 0] ** 2 + normals[vertex, 1] ** 2 + normals[vertex, 2] ** 2), 1e-20
        )
        for axis in range(3):
            normals[vertex, axis] /= length
    return normals
