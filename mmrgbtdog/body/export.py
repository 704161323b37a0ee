"""A dog of the model as a mesh file."""

from pathlib import Path

import numpy as np

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.texture import STEPS, texel_lattice
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import protect_result
from mmrgbtdog.io.gltf import Skeleton, write_gltf
from mmrgbtdog.io.meshes import Mesh, write_obj
from mmrgbtdog.io.open3d_files import write_with_open3d
from mmrgbtdog.schema import JOINTS, PARENTS

_RIGGED_SUFFIXES, _OPEN3D_SUFFIXES = (".gltf", ".glb"), (".ply", ".stl", ".off")


def export_dog(
    path: Path,
    model: BodyModel,
    rest_vertices: np.ndarray,
    texels: np.ndarray,
    pose: np.ndarray | None = None,
    fine: bool = False,
    overwrite: bool = False,
) -> None:
    """Write `.obj`, rigged `.gltf` or `.glb`, or through Open3D `.ply`, `.stl` or `.off`.

    `fine` makes a vertex of every texel, which keeps the whole coat but not the model's topology.
    """
    suffix = path.suffix.lower()
    if suffix not in (".obj", *_RIGGED_SUFFIXES, *_OPEN3D_SUFFIXES):
        raise InputError(
            f"{path}: unknown mesh format. End the name in .obj, .gltf, .glb, .ply, .stl or .off."
        )
    protect_result(path, overwrite)
    pose = np.zeros((len(JOINTS), 3)) if pose is None else pose
    if suffix not in _RIGGED_SUFFIXES:
        mesh = coloured_mesh(model, model.pose(rest_vertices, pose).vertices, texels, fine)
        (write_obj if suffix == ".obj" else write_with_open3d)(path, mesh)
        return
    write_gltf(
        path, coloured_mesh(model, rest_vertices, texels, fine), rig(model, rest_vertices, pose, fine=fine)
    )


def rig(
    model: BodyModel,
    rest_vertices: np.ndarray,
    pose: np.ndarray,
    root_m: np.ndarray | None = None,
    fine: bool = False,
) -> Skeleton:
    """The skeleton and the skinning weights that go with `coloured_mesh` at rest."""
    weights = texel_lattice(model.faces)[1] @ model.weights if fine else model.weights
    joints = np.argsort(-weights)[:, :4]
    weights = np.take_along_axis(weights, joints, 1)
    weights /= weights.sum(1, keepdims=True)
    return Skeleton(JOINTS, PARENTS, model.rest_joints(rest_vertices), joints, weights, pose, root_m)


def coloured_mesh(model: BodyModel, vertices: np.ndarray, texels: np.ndarray, fine: bool = False) -> Mesh:
    """The model's mesh at `vertices` with vertex colours, or, if `fine`, with a vertex for each texel."""
    if not fine:
        return Mesh(vertices, model.faces, texels[: len(vertices)])
    cells = [(i, j) for i in range(STEPS) for j in range(STEPS - i)]
    triangles = [((i, j), (i + 1, j), (i, j + 1)) for i, j in cells]
    triangles += [((i + 1, j), (i + 1, j + 1), (i, j + 1)) for i, j in cells if i + j < STEPS - 1]
    i, j = np.array(triangles).transpose(2, 0, 1)
    return Mesh(texel_lattice(model.faces)[1] @ vertices, model.face_texels[:, i, j].reshape(-1, 3), texels)
