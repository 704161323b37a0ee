"""Boxes, rods and lumps, quick enough to build a room of hundreds for each frame."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from mmrgbtdog.body.motion.axes import about, frame


class Solid(NamedTuple):
    vertices_m: np.ndarray
    faces: np.ndarray

    def moved(self, shift_m: ArrayLike = 0, turn: float = 0.0, scale: ArrayLike = 1) -> "Solid":
        """Scaled, then turned about Z, then shifted."""
        return Solid((self.vertices_m * scale) @ about(2, turn).T + shift_m, self.faces)

    def tilted(self, axis: int, angle: float) -> "Solid":
        return Solid(self.vertices_m @ about(axis, angle).T, self.faces)

    def repeated(self, shifts_m: np.ndarray) -> "Solid":
        """A copy at each of (N, 3) shifts."""
        faces = self.faces + len(self.vertices_m) * np.arange(len(shifts_m))[:, None, None]
        return Solid((self.vertices_m + shifts_m[:, None]).reshape(-1, 3), faces.reshape(-1, 3))

    def reach_m(self, angle: float) -> float:
        """How far it goes from the origin in a level direction."""
        return float((self.vertices_m[:, :2] @ (np.cos(angle), np.sin(angle))).max())


def _plain(shape: trimesh.Trimesh) -> Solid:
    return Solid(np.array(shape.vertices), np.array(shape.faces))


_BOX = _plain(trimesh.creation.box((1, 1, 1)))
TUBE = _plain(trimesh.creation.annulus(0.46, 0.5, 1, sections=20))  # upright, a metre each way
RING = _plain(trimesh.creation.torus(0.4, 0.1, 24, 10))  # level, a metre across


@cache
def _ball(subdivisions: int) -> Solid:
    return _plain(trimesh.creation.icosphere(subdivisions))


@cache
def _cylinder(sides: int) -> Solid:
    return _plain(trimesh.creation.cylinder(1, 1, sections=sides))


def joined(meshes: Iterable[Solid]) -> Solid:
    vertices, faces = zip(*meshes, strict=True)
    starts = np.cumsum([0, *map(len, vertices)])
    return Solid(np.vstack(vertices), np.vstack([a + b for a, b in zip(faces, starts, strict=False)]))


def box(sides_m: ArrayLike, middle_m: ArrayLike = 0) -> Solid:
    return Solid(_BOX.vertices_m * sides_m + middle_m, _BOX.faces)


def rod(start_m: ArrayLike, end_m: ArrayLike, radius_m: float, sides: int = 8) -> Solid:
    along_m, (vertices, faces) = np.subtract(end_m, start_m, dtype=float), _cylinder(sides)
    axes = frame(along_m, np.array([0.31, 0.52, 0.8])).T[[1, 2, 0]]
    sizes_m = (radius_m, radius_m, float(np.linalg.norm(along_m)))
    return Solid((vertices * sizes_m) @ axes + start_m + along_m / 2, faces)


def lump(sides_m: ArrayLike, middle_m: ArrayLike = 0, roundness: float = 1.0, detail: int = 3) -> Solid:
    """An ellipsoid, which becomes a cushion and then a box as `roundness` falls to 0."""
    vertices, faces = _ball(detail)
    return Solid(np.sign(vertices) * np.abs(vertices) ** roundness * sides_m / 2 + middle_m, faces)


def crumpled(mesh: Solid, height_m: float, wavelength_m: float, rng: np.random.Generator) -> Solid:
    waves, pushes_m = rng.normal(0, 4 / wavelength_m, (3, 6)), rng.normal(0, height_m / 2, (6, 3))
    phases = (mesh.vertices_m @ waves + rng.uniform(0, 7, 6)).astype(np.float32)
    return Solid(mesh.vertices_m + np.sin(phases) @ pushes_m, mesh.faces)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()
