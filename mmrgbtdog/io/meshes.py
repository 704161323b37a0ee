"""Writing and showing meshes: OBJ, rigged glTF, and whatever Open3D handles where it is installed."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path

MAX_MESH_BYTES = 200_000_000
# glTF has +Y up and its front towards +Z.
BODY_TO_GLTF = np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])
GLTF_COMPONENTS: dict[int, np.dtype] = {
    5121: np.dtype("u1"),
    5123: np.dtype("<u2"),
    5125: np.dtype("<u4"),
    5126: np.dtype("<f4"),
}
GLTF_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray  # (V, 3) metres, +X forward, +Z up
    faces: np.ndarray  # (F, 3)
    colours: np.ndarray  # (V, 3) sRGB, 0 to 1


@dataclass(frozen=True)
class Skeleton:
    names: Sequence[str]
    parents: Sequence[int]  # the first joint is the root
    rest_joints: np.ndarray  # (J, 3)
    skin_joints: np.ndarray  # (V, 4)
    skin_weights: np.ndarray  # (V, 4)
    pose: np.ndarray  # (J, 3) axis-angle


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
        raise InputError(f"{path}: cannot read a mesh ({error}). Give an OBJ or PLY file.") from error
    if vertices.shape != (count, 3) or not np.isfinite(vertices).all():
        raise InputError(
            f"{path}: has {len(vertices)} vertices. Give the model's {count}, finite and in order."
        )
    return vertices


def write_gltf(path: Path, mesh: Mesh, skeleton: Skeleton) -> None:
    """One self-contained glTF 2.0 file: `mesh` at rest, bound to a skeleton that holds the pose."""
    buffer = bytearray()
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []

    def store(values: np.ndarray, dtype: str, target: int | None = _VERTEX_BUFFER) -> int:
        values = np.ascontiguousarray(values, dtype).reshape(len(values), -1)
        views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": values.nbytes})
        views[-1] |= {"target": target} if target else {}
        buffer.extend(values.tobytes())
        accessors.append(
            {
                "bufferView": len(views) - 1,
                "componentType": {kind: code for code, kind in GLTF_COMPONENTS.items()}[values.dtype],
                "type": {width: name for name, width in GLTF_WIDTHS.items()}[values.shape[1]],
                "count": len(values),
                "min": values.min(0).tolist(),
                "max": values.max(0).tolist(),
            }
        )
        return len(accessors) - 1

    vertices, joints = mesh.vertices @ BODY_TO_GLTF.T, skeleton.rest_joints @ BODY_TO_GLTF.T
    nodes: list[dict[str, Any]] = [
        {
            "name": name,
            "translation": (joints[joint] - (joints[skeleton.parents[joint]] if joint else 0)).tolist(),
            "rotation": Rotation.from_rotvec(BODY_TO_GLTF @ skeleton.pose[joint]).as_quat().tolist(),
        }
        for joint, name in enumerate(skeleton.names)
    ]
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        nodes[parent].setdefault("children", []).append(joint)
    unbind = np.tile(np.eye(4), (len(joints), 1, 1))
    unbind[:, 3, :3] = -joints  # column-major
    linear = np.where(mesh.colours < 0.04045, mesh.colours / 12.92, ((mesh.colours + 0.055) / 1.055) ** 2.4)
    attributes = {
        "POSITION": store(vertices, "<f4"),
        "NORMAL": store(trimesh.Trimesh(vertices, mesh.faces, process=False).vertex_normals, "<f4"),
        "COLOR_0": store(linear, "<f4"),
        "JOINTS_0": store(np.where(skeleton.skin_weights > 0, skeleton.skin_joints, 0), "<u2"),
        "WEIGHTS_0": store(skeleton.skin_weights, "<f4"),
    }
    primitive = {
        "attributes": attributes,
        "indices": store(mesh.faces.ravel(), "<u4", _INDEX_BUFFER),
        "material": 0,
    }
    skin = {
        "joints": list(range(len(joints))),
        "inverseBindMatrices": store(unbind, "<f4", None),
        "skeleton": 0,
    }
    uri = "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    document = {
        "asset": {"version": "2.0", "generator": "mmrgbtdog"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"name": "dog", "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}],
        "skins": [skin],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(buffer), "uri": uri}],
    }
    with atomic_path(path) as partial:
        partial.write_text(json.dumps(document))


def _open3d() -> Any:
    try:
        import open3d
    except ImportError as error:
        raise InputError(f"Open3D does not import ({error}). Run: pip install open3d-cpu") from error
    return open3d


def to_open3d(mesh: Mesh) -> Any:
    """An `open3d.geometry.TriangleMesh` with colours and normals."""
    open3d = _open3d()
    points, triangles = open3d.utility.Vector3dVector, open3d.utility.Vector3iVector
    result = open3d.geometry.TriangleMesh(points(mesh.vertices.astype(float)), triangles(mesh.faces.copy()))
    result.vertex_colors = points(mesh.colours.astype(float))
    return result.compute_vertex_normals()


def write_with_open3d(path: Path, mesh: Mesh) -> None:
    """In the format of the suffix: PLY, STL or OFF, with no rig."""
    with atomic_path(path) as partial:
        if not _open3d().io.write_triangle_mesh(str(partial), to_open3d(mesh)):
            raise InputError(f"{path}: Open3D cannot write it. Use a writable .ply, .stl or .off path.")


def show(mesh: Mesh) -> None:
    """Open Open3D's viewer, which needs a display."""
    _open3d().visualization.draw_geometries([to_open3d(mesh)], window_name="mmrgbtdog")
