"""What the camera can see, as five points, so that it turns, stretches and mirrors with a cloud."""

import numpy as np
from numba import njit

from mmrgbtdog.camera import Camera


def view_of(camera: Camera) -> np.ndarray:
    """(5, 3) the eye, and then the picture's corners, in order round it, a metre ahead."""
    right, bottom = camera.width - 0.5, camera.height - 0.5
    corners = [(x, y, 1, 1) for x, y in ((-0.5, -0.5), (right, -0.5), (right, bottom), (-0.5, bottom))]
    return np.array([(0, 0, 0, 1), *corners]) @ camera.unprojection.T


@njit(cache=True, nogil=True, fastmath=True)
def _ray(view: np.ndarray, corner: int) -> tuple[float, float, float]:
    row = 1 + corner % 4
    return view[row, 0] - view[0, 0], view[row, 1] - view[0, 1], view[row, 2] - view[0, 2]


@njit(cache=True, nogil=True, fastmath=True)
def inward_normals(view: np.ndarray) -> np.ndarray:
    """(4, 3) of the planes through the eye and each edge of the picture."""
    normals = np.empty((4, 3))
    for edge in range(4):
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = (
            _ray(view, edge),
            _ray(view, edge + 1),
            _ray(view, edge + 2),
        )
        x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
        scale = np.sign(x * cx + y * cy + z * cz) / np.sqrt(x * x + y * y + z * z)
        normals[edge, 0], normals[edge, 1], normals[edge, 2] = x * scale, y * scale, z * scale
    return normals


def in_view(points: np.ndarray, view: np.ndarray) -> np.ndarray:
    """(...) whether each of (..., 3) points is in the picture."""
    return ((points - view[0]) @ inward_normals(view).T > 0).all(axis=-1)


def narrowed(view: np.ndarray, edge: int, point: np.ndarray) -> np.ndarray:
    """The view with one of its four edges moved to pass through `point`."""
    rays = np.roll(view[1:] - view[0], -edge, axis=0)
    across = np.column_stack([rays[0], rays[1] - rays[0], rays[3] - rays[0]])
    ahead, _, inward = np.linalg.solve(across, point - view[0])
    rays[:2] += np.clip(inward / ahead, 0, 0.9) * across[:, 2]
    return np.vstack([view[0], view[0] + np.roll(rays, edge, axis=0)])


@njit(cache=True, nogil=True, fastmath=True)
def heights_in_view(x: float, y: float, eye: np.ndarray, normals: np.ndarray) -> tuple[float, float]:
    """The lowest and highest that the picture shows above a place; the wrong way round if it shows none."""
    low, high = -1e3, 1e3
    for normal in normals:
        inside = normal[0] * (x - eye[0]) + normal[1] * (y - eye[1])
        if normal[2] >= 0:
            low = max(low, eye[2] - inside / max(normal[2], 1e-6))
        else:
            high = min(high, eye[2] - inside / min(normal[2], -1e-6))
    return low, high
