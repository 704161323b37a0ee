"""Batched vector and rotation steps that retargeting is built from."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """(..., n) vectors at length one; zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def frame(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(..., 3, 3) rotations that take +X to `first`, and +Y as near to `second` as they can."""
    x = unit(first)
    z = unit(np.cross(x, second))
    return np.stack([x, np.cross(z, x), z], axis=-1)


def rotate(rotations: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """(..., 3) vectors turned by (..., 3, 3) rotations."""
    return np.einsum("...ij,...j->...i", rotations, vectors)


def about(axis: int, angles: np.ndarray | float) -> np.ndarray:
    """(..., 3, 3) rotations by (...) radians about X (0), Y (1) or Z (2). About Y, the nose dips."""
    rotations = np.zeros((*np.shape(angles), 3, 3))
    rotations[..., axis, axis] = 1
    i, j = (axis + 1) % 3, (axis + 2) % 3
    rotations[..., i, i] = rotations[..., j, j] = np.cos(angles)
    rotations[..., j, i] = np.sin(angles)
    rotations[..., i, j] = -rotations[..., j, i]
    return rotations
