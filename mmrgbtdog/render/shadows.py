"""Shadows on meshes and on the floor, from one depth map whose cells are squares of the floor."""

from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.floor import darken_floor, floor_homography
from mmrgbtdog.render.raster import rasterise, transform
from mmrgbtdog.render.scene import Light

_CELLS = 80
_DOWN = np.diag([1.0, -1.0, -1.0])
# Shadows fade out towards the map's border rather than end at it.
_RAMP = np.clip(np.minimum(np.arange(_CELLS), np.arange(_CELLS)[::-1]) / 6, 0, 1).astype(np.float32)
_BORDER_FADE = np.outer(_RAMP, _RAMP)


@dataclass(frozen=True)
class ShadowMap:
    lamp: Camera  # far off towards the light, with its image plane parallel to the floor
    depth_m: np.ndarray
    cell_m: float

    @classmethod
    def cast(
        cls, vertices_m: np.ndarray, faces: np.ndarray, light: Light, subject_m: np.ndarray
    ) -> "ShadowMap":
        """The shadows of a mesh, over the floor that the (N, 3) points `subject_m` stand on or shade."""
        slope = light.direction / light.direction[2]
        reached = np.hstack([subject_m.T[:2], subject_m.T[:2] - slope[:2, None] * subject_m.T[2]])
        low, high = reached.min(axis=1), reached.max(axis=1)
        cell_m = 1.45 * float(np.max(high - low)) / _CELLS
        focal, middle = 50.0 * _CELLS, (_CELLS - 1) / 2
        position = np.append((low + high) / 2, 0) + slope * focal * cell_m
        cx, cy = middle + focal * slope[0], middle - focal * slope[1]
        lamp = Camera(_CELLS, _CELLS, focal, focal, cx, cy, _DOWN, -_DOWN @ position)
        return cls(lamp, rasterise(vertices_m, faces, lamp, cull_back_faces=True).depth_m, cell_m)

    def lit_share(self, vertices_m: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """(V,) how much of the key light reaches each vertex."""
        lifted = vertices_m + np.float32(0.7 * self.cell_m) * normals
        return _lit_share(transform(lifted, self.lamp.projection), self.depth_m, self.cell_m)

    def fall_on(self, rgb: np.ndarray, vertices_m: np.ndarray, camera: Camera, light: Light) -> None:
        """Put cast and contact shadows on a picture, in place, as if it showed the floor."""
        floor_to_cells = floor_homography(self.lamp)
        cast = cv2.GaussianBlur((self.depth_m > 0).astype(np.float32), (0, 0), 0.5 + 2 * light.softness)
        contact = cv2.GaussianBlur(_nearness_to_floor(vertices_m, floor_to_cells, self.cell_m), (5, 5), 1.1)
        key, sky = light.key[1] * light.direction[2], light.sky[1]
        lost = cv2.addWeighted(cast, 0.97 * key / (key + sky), contact, 0.97 * sky / (key + sky), 0)
        darken_floor(rgb, 1 - np.sqrt(1 - lost * _BORDER_FADE), floor_to_cells, camera)


@njit(cache=True, fastmath=True, error_model="numpy")
def _lit_share(points: np.ndarray, depth_m: np.ndarray, cell_m: float) -> np.ndarray:
    lit = np.ones(len(points), np.float32)
    for i in range(len(points)):
        z = points[i, 2]
        x, y = points[i, 0] / z, points[i, 1] / z
        if 0 <= x < _CELLS - 1 and 0 <= y < _CELLS - 1:
            for row in (int(y), int(y) + 1):
                for column in (int(x), int(x) + 1):
                    if depth_m[row, column] > 0:
                        blocked = min(max((z - depth_m[row, column]) / cell_m - 0.4, 0.0), 1.0)
                        lit[i] -= blocked * (1 - abs(x - column)) * (1 - abs(y - row))
    return lit


@njit(cache=True, fastmath=True, error_model="numpy")
def _nearness_to_floor(vertices_m: np.ndarray, to_cells: np.ndarray, cell_m: float) -> np.ndarray:
    """For each cell, 1 where a mesh touches the floor, falling with the height of the lowest one."""
    nearness = np.zeros((_CELLS, _CELLS), np.float32)
    for i in range(len(vertices_m)):
        x = int((to_cells[0, 0] * vertices_m[i, 0] + to_cells[0, 2]) / to_cells[2, 2] + 0.5)
        y = int((to_cells[1, 1] * vertices_m[i, 1] + to_cells[1, 2]) / to_cells[2, 2] + 0.5)
        if 1 <= x < _CELLS - 1 and 1 <= y < _CELLS - 1:
            value = 1 / (1 + max(vertices_m[i, 2], 0) / (9 * cell_m))
            for row in range(y - 1, y + 2):
                for column in range(x - 1, x + 2):
                    nearness[row, column] = max(nearness[row, column], value)
    return nearness
