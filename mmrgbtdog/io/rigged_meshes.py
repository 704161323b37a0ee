"""Readers for the reference dogs: MuJoCo skins and glTF with embedded buffers, in their bind pose."""

import base64
import json
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.gltf import BODY_TO_GLTF, GLTF_COMPONENTS, GLTF_WIDTHS
from mmrgbtdog.io.gzipped import read_unzipped
from mmrgbtdog.io.meshes import MAX_MESH_BYTES

_WRONG_CONTENT = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    struct.error,
)


@dataclass(frozen=True)
class RiggedMesh:
    """In the body frame (+X forward, +Z up), in the file's own units."""

    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)
    bones: dict[str, np.ndarray]  # where each starts, in file order


def read_rigged_mesh(path: Path) -> RiggedMesh:
    """Read a `.skn`, `.gltf` or `.gltf.gz` file."""
    data = read_unzipped(path, MAX_MESH_BYTES, "Give a mesh with fewer faces.")
    try:
        with np.errstate(all="ignore"):
            mesh = _skin(data) if path.suffix.lower() == ".skn" else _gltf(data)
        if not (np.isfinite(mesh.vertices).all() and np.isfinite(list(mesh.bones.values())).all()):
            raise ValueError("it holds NaN or infinite positions")
        if not (mesh.faces.size and 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices)):
            raise ValueError("its faces do not match its vertices")
        return mesh
    except _WRONG_CONTENT as error:
        raise InputError(
            f"{path}: not a rigged mesh ({error}). Give a .skn file, or a .gltf with embedded buffers."
        ) from error


def _skin(data: bytes) -> RiggedMesh:
    vertex_count, uv_count, face_count, bone_count = struct.unpack_from("<4I", data)
    vertices = np.frombuffer(data, "<f4", 3 * vertex_count, 16)
    offset = 16 + 12 * vertex_count + 8 * uv_count
    faces = np.frombuffer(data, "<i4", 3 * face_count, offset)
    offset += 12 * face_count
    bones, record = {}, struct.Struct("<40s3f16xI")
    for _ in range(bone_count):
        name, x, y, z, influenced = record.unpack_from(data, offset)
        bones[name.partition(b"\0")[0].decode()] = np.array([x, y, z])
        offset += record.size + 8 * influenced
    return RiggedMesh(vertices.reshape(-1, 3).astype(float), faces.reshape(-1, 3), bones)


def _gltf(data: bytes) -> RiggedMesh:
    document = json.loads(data)
    buffers = [base64.b64decode(buffer["uri"].split("base64,")[1]) for buffer in document["buffers"]]

    def array(index: int) -> np.ndarray:
        accessor = document["accessors"][index]
        view, dtype = (
            document["bufferViews"][accessor["bufferView"]],
            GLTF_COMPONENTS[accessor["componentType"]],
        )
        shape = accessor["count"], GLTF_WIDTHS[accessor["type"]]
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = view.get("byteStride", shape[1] * dtype.itemsize), dtype.itemsize
        if strides[0] < shape[1] * dtype.itemsize or offset < 0:
            raise ValueError("an accessor's elements overlap")
        return np.ndarray(shape, dtype, buffers[view["buffer"]], offset, strides)

    vertices: list[np.ndarray] = []
    faces = []
    for primitive in (primitive for mesh in document["meshes"] for primitive in mesh["primitives"]):
        faces.append(array(primitive["indices"]).reshape(-1, 3).astype(int) + sum(map(len, vertices)))
        vertices.append(array(primitive["attributes"]["POSITION"]))
    skin = document["skins"][0]
    starts = np.linalg.inv(array(skin["inverseBindMatrices"]).reshape(-1, 4, 4))[:, 3, :3] @ BODY_TO_GLTF
    bones = {
        document["nodes"][node]["name"]: start for node, start in zip(skin["joints"], starts, strict=True)
    }
    return RiggedMesh(np.concatenate(vertices) @ BODY_TO_GLTF, np.concatenate(faces), bones)
