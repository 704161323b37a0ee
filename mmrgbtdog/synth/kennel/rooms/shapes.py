"""Boxes, rods and lumps, quick enough to build a room of hundreds for each frame."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from mmrgbtdog.body.motion.axes import about, frame


class Mesh(NamedTuple):
    vertices_m: np.ndarray
    faces: np.ndarray

    def moved(self, shift_m: ArrayLike = 0, turn: float = 0.0, scale: ArrayLike = 1) -> "Mesh":
        """Scaled, then turned about Z, then shifted."""
        return Mesh((self.vertices_m * scale) @ about(2, turn).T + shift_m, self.faces)

    def tilted(self, axis: int, angle: float) -> "Mesh":
        return Mesh(self.vertices_m @ about(axis, angle).T, self.faces)

    def repeated(self, shifts_m: np.ndarray) -> "Mesh":
        """A copy at each of (N, 3) shifts."""
        faces = self.faces + len(self.vertices_m) * np.arange(len(shifts_m))[:, None, None]
        return Mesh((self.vertices_m + shifts_m[:, None]).reshape(-1, 3), faces.reshape(-1, 3))

    def reach_m(self, angle: float) -> float:
        """How far it goes from the origin in a level direction."""
        return float((self.vertices_m[:, :2] @ (np.cos(angle), np.sin(angle))).max())


def _plain(shape: trimesh.Trimesh) -> Mesh:
    return Mesh(np.array(shape.vertices), np.array(shape.faces))


_BOX = _plain(trimesh.creation.box((1, 1, 1)))
TUBE = _plain(trimesh.creation.annulus(0.46, 0.5, 1, sections=20))  # upright, a metre each way
RING = _plain(trimesh.creation.torus(0.4, 0.1, 24, 10))  # level, a metre across


@cache
def _ball(subdivisions: int) -> Mesh:
    return _plain(trimesh.creation.icosphere(subdivisions))


@cache
def _cylinder(sides: int) -> Mesh:
    return _plain(trimesh.creation.cylinder(1, 1, sections=sides))


def joined(meshes: Iterable[Mesh]) -> Mesh:
    vertices, faces = zip(*meshes, strict=True)
    starts = np.cumsum([0, *map(len, vertices)])
    return Mesh(np.vstack(vertices), np.vstack([a + b for a, b in zip(faces, starts, strict=False)]))


def box(sides_m: ArrayLike, middle_m: ArrayLike = 0) -> Mesh:
    return Mesh(_BOX.vertices_m * sides_m + middle_m, _BOX.faces)


def rod(start_m: ArrayLike, end_m: ArrayLike, radius_m: float, sides: int = 8) -> Mesh:
    along_m, (vertices, faces) = np.subtract(end_m, start_m, dtype=float), _cylinder(sides)
    axes = frame(along_m, np.array([0.31, 0.52, 0.8])).T[[1, 2, 0]]
    sizes_m = (radius_m, radius_m, float(np.linalg.norm(along_m)))
    return Mesh((vertices * sizes_m) @ axes + start_m + along_m / 2, faces)


def lump(sides_m: ArrayLike, middle_m: ArrayLike = 0, roundness: float = 1.0, detail: int = 3) -> Mesh:
    """An ellipsoid, which becomes a cushion and then a box as `roundness` falls to 0."""
    vertices, faces = _ball(detail)
    return Mesh(np.sign(vertices) * np.abs(vertices) ** roundness * sides_m / 2 + middle_m, faces)


def crumpled(mesh: Mesh, height_m: float, wavelength_m: float, rng: np.random.Generator) -> Mesh:
    waves, pushes_m = rng.normal(0, 4 / wavelength_m, (3, 6)), rng.normal(0, height_m / 2, (6, 3))
    phases = (mesh.vertices_m @ waves + rng.uniform(0, 7, 6)).astype(np.float32)
    return Mesh(mesh.vertices_m + np.sin(phases) @ pushes_m, mesh.faces)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()
