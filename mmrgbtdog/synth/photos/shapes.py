"""The few closed meshes that people, cats and furniture are put together from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.render.renderer import merge
from mmrgbtdog.render.scene import Surface


def tube(path_m: ArrayLike, radii_m: ArrayLike, colour: ArrayLike, sides: int = 8, steps: int = 1) -> Surface:
    """A tube with round ends through (N, 3) points, with `steps` rings from each to the next."""
    path = np.array(path_m, float)
    vertices = _tube_vertices(path, np.full(len(path), radii_m, float), *_circle(sides), steps).reshape(-1, 3)
    colours = np.full(vertices.shape, colour, np.float32)
    return Surface(vertices, _tube_faces(len(vertices) // sides, sides), colours)


def ball(centre_m: ArrayLike, radius_m: float, colour: ArrayLike, sides: int = 10) -> Surface:
    return tube(np.add(centre_m, [(0, 0, 0), (0, 0, radius_m / 100)]), radius_m, colour, sides)


def cushion(centre_m: ArrayLike, size_m: ArrayLike, colour: ArrayLike) -> Surface:
    """A box with rounded edges."""
    unit = tube([(0, 0, -0.6), (0, 0, 0.6)], 1, colour, sides=20, steps=4)
    corners = unit.vertices_m / (1, 1, 1.6)
    corners /= np.sum(corners**8, axis=1, keepdims=True) ** (1 / 8)
    return replace(unit, vertices_m=(corners * size_m / 2 + centre_m).astype(np.float32))


def assemble(
    pieces: Sequence[Surface], heading: float = 0, position_m: ArrayLike = 0, scale: float = 1
) -> Surface:
    """Pieces with vertex colours as one surface: scaled, turned about Z and moved."""
    vertices, faces = merge(pieces)
    placed = vertices @ (scale * about(2, heading).T) + position_m
    return Surface(placed.astype(np.float32), faces, np.concatenate([piece.colours for piece in pieces]))


@cache
def _circle(sides: int) -> tuple[np.ndarray, np.ndarray]:
    angles = np.arange(sides) * (2 * np.pi / sides)
    return np.cos(angles), np.sin(angles)


@cache
def _tube_faces(rings: int, sides: int) -> np.ndarray:
    here = np.arange((rings - 1) * sides, dtype=np.int32).reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    return np.stack([here, beside, beside + sides, here, beside + sides, here + sides], -1).reshape(-1, 3)


@njit(cache=True, error_model="numpy")
def _tube_vertices(
    path: np.ndarray, radii: np.ndarray, cos: np.ndarray, sin: np.ndarray, steps: int
) -> np.ndarray:
    last, sides = len(path) - 1, len(cos)
    cap_rings = 3
    vertices = np.empty((last * steps + 1 + 2 * cap_rings, sides, 3), np.float32)
    ux, uy, uz = 0.8, 0.0123, 0.0456  # any vector that no path runs along
    for ring in range(len(vertices)):
        step = min(max(ring - cap_rings, 0), last * steps)
        node, share = step // steps, step % steps / steps
        before, after = max(node - (share == 0), 0), min(node + 1, last)
        tx, ty, tz = (
            path[after, 0] - path[before, 0],
            path[after, 1] - path[before, 1],
            path[after, 2] - path[before, 2],
        )
        length = np.sqrt(tx * tx + ty * ty + tz * tz)
        tx, ty, tz = tx / length, ty / length, tz / length
        # Carrying one ring's axis on to the next keeps the tube from twisting.
        along = ux * tx + uy * ty + uz * tz
        ux, uy, uz = ux - along * tx, uy - along * ty, uz - along * tz
        length = np.sqrt(ux * ux + uy * uy + uz * uz)
        ux, uy, uz = ux / length, uy / length, uz / length
        across = (ty * uz - tz * uy, tz * ux - tx * uz, tx * uy - ty * ux)
        radius = radii[node] + share * (radii[after] - radii[node])
        latitude = (ring - cap_rings - step) / cap_rings * np.pi / 2
        girth, overhang = radius * np.cos(latitude), radius * np.sin(latitude)
        for axis in range(3):
            centre = (
                path[node, axis]
                + share * (path[after, axis] - path[node, axis])
                + overhang * (tx, ty, tz)[axis]
            )
            for side in range(sides):
                vertices[ring, side, axis] = centre + girth * (
                    cos[side] * (ux, uy, uz)[axis] + sin[side] * across[axis]
                )
    return vertices
