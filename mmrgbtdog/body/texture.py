"""Colours on the mesh: texels on a barycentric lattice of each face, shared across edges.

`face_texels[face, i, j]` is the texel at weights `i / 3` and `j / 3` of the face's second and third
vertices. The first texels are the vertices' own, so `texels[:V]` are vertex colours.
"""

import numba
import numpy as np
from scipy import sparse

STEPS = 3


def texel_lattice(faces: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """`face_texels` (F, 4, 4), and the matrix (T, V) that carries vertex values to the texels."""
    i, j = np.nonzero(np.add.outer(range(STEPS + 1), range(STEPS + 1)) <= STEPS)
    # A texel is the mean of three vertices, with repeats; sorted, they name it in every face.
    corners = [np.repeat((0, 1, 2), (STEPS - b - c, b, c)) for b, c in zip(i, j, strict=True)]
    names = np.sort(faces[:, corners].reshape(-1, STEPS)).astype(np.int64)
    count = int(faces.max()) + 1
    keys = (names[:, 0] != names[:, 2]) * count**3 + names @ (count**2, count, 1)
    _, first, texel = np.unique(keys, return_index=True, return_inverse=True)
    face_texels = np.zeros((len(faces), STEPS + 1, STEPS + 1), np.int32)
    face_texels[:, i, j] = texel.reshape(len(faces), -1)
    rows = np.repeat(np.arange(len(first)), STEPS)
    return face_texels, sparse.csr_array((np.full(len(rows), 1 / STEPS), (rows, names[first].ravel())))


@numba.njit(cache=True, fastmath=True, inline="always")
def texel_colour(
    texels: np.ndarray, face_texels: np.ndarray, face: int, b1: float, b2: float
) -> tuple[float, float, float]:
    """The colour at weights `b1` and `b2` of a face's second and third vertices."""
    # Unsigned indices, single precision and no branch: this runs for every pixel of every render.
    one, steps = np.float32(1), np.float32(STEPS)
    u, v = max(b1, np.float32(0)) * steps, max(b2, np.float32(0)) * steps  # type: ignore[call-overload, operator]
    i = min(np.uint32(u), np.uint32(STEPS - 1))
    j = min(np.uint32(v), np.uint32(STEPS - 1 - i))
    u, v = u - np.float32(i), v - np.float32(j)
    upper = np.uint32((u + v > one) & (i + j < STEPS - 1))
    a = np.uint32(face_texels[face, i + upper, j + upper])
    b = np.uint32(face_texels[face, i + np.uint32(1), j])
    c = np.uint32(face_texels[face, i, j + np.uint32(1)])
    excess = np.float32(upper) * (u + v - one)
    u, v = u - excess, v - excess
    w = one - u - v
    return (
        w * texels[a, 0] + u * texels[b, 0] + v * texels[c, 0],
        w * texels[a, 1] + u * texels[b, 1] + v * texels[c, 1],
        w * texels[a, 2] + u * texels[b, 2] + v * texels[c, 2],
    )
