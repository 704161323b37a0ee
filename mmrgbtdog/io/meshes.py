"""Plain coloured meshes: writing OBJ, and reading the vertices of a mesh file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.atomic import atomic_path

MAX_MESH_BYTES = 200_000_000


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray  # (V, 3) metres, +X forward, +Z up
    faces: np.ndarray  # (F, 3)
    colours: np.ndarray  # (V, 3) sRGB, 0 to 1


def write_obj(path: Path, mesh: Mesh) -> None:
    """Vertices in their own order and frame, each with its colour."""
    with atomic_path(path) as partial:
        coloured = trimesh.Trimesh(mesh.vertices, mesh.faces, vertex_colors=mesh.colours, process=False)
        coloured.export(partial, "obj", header=None)


def read_vertices(path: Path, count: int) -> np.ndarray:
    """The (`count`, 3) vertices of a mesh file, in the file's order."""
    if path.is_file() and path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(
            f"{path} holds over {MAX_MESH_BYTES // 10**6} MB. Give the model's {count} vertices."
        )
    try:
        vertices = np.array(trimesh.load_mesh(path, process=False, maintain_order=True).vertices)
    except Exception as error:  # trimesh's loaders fail on damaged files with any type.
        check_memory(error, path)
        raise InputError(f"{path}: cannot read a mesh ({error}). Give an OBJ or PLY file.") from error
    if vertices.shape != (count, 3) or not np.isfinite(vertices).all():
        raise InputError(
            f"{path}: has {len(vertices)} vertices. Give the model's {count}, finite and in order."
        )
    return vertices
