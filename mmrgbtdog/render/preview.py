"""A quick look at any mesh, from several sides."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import NO_FACE
from mmrgbtdog.render.raster import rasterise

# (azimuth, elevation) in degrees. Azimuth 0 faces the nose and 90 the dog's left.
VIEWS = ((90, 0), (35, 15), (0, 5), (-140, 25), (90, 85))


def preview(
    vertices_m: np.ndarray,
    faces: np.ndarray,
    colours: np.ndarray | None = None,
    views: Sequence[tuple[float, float]] = VIEWS,
    size: int = 256,
) -> np.ndarray:
    """(size, size * len(views), 3) uint8 RGB. `colours` in [0, 1] are (V, 3), (F, 3) or absent."""
    low, high = vertices_m.min(axis=0), vertices_m.max(axis=0)
    centre, distance_m = (low + high) / 2, 2.5 * np.linalg.norm(high - low)
    normals = vertex_normals(vertices_m, faces)
    colours = np.full((len(faces), 3), 0.8) if colours is None else colours
    tiles = []
    for azimuth, elevation in np.radians(views):
        towards = np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)
        camera = Camera.centred(2 * size, 2 * size, 22).looking_at(centre, centre + distance_m * towards)
        fragments = rasterise(vertices_m, faces, camera)
        by_face = len(colours) == len(faces)
        albedo = colours[fragments.face] if by_face else fragments.interpolate(faces, colours)
        light = 0.65 + 0.4 * normals @ (np.array([-0.35, -0.55, -0.75]) @ camera.rotation)[:, None]
        lit = np.clip(255 * albedo * fragments.interpolate(faces, light), 0, 255).astype(np.uint8)
        lit[fragments.face == NO_FACE] = (120, 140, 160)
        tiles.append(cv2.resize(lit, (size, size), interpolation=cv2.INTER_AREA))
    return np.hstack(tiles)
