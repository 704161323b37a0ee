"""Writing a rigged mesh as glTF or its binary form, GLB, with or without an animation."""

import base64
import json
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.meshes import Mesh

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
class Skeleton:
    names: Sequence[str]
    parents: Sequence[int]  # the first joint is the root
    rest_joints: np.ndarray  # (J, 3)
    skin_joints: np.ndarray  # (V, 4)
    skin_weights: np.ndarray  # (V, 4)
    pose: np.ndarray  # (J, 3) axis-angle
    root_m: np.ndarray | None = None  # (3,) the first joint's place, if it is not at rest


@dataclass(frozen=True)
class Animation:
    """T frames. NaN marks one in which the figure is absent; it must be in at least one."""

    time_s: np.ndarray  # (T,) rising
    root_m: np.ndarray  # (T, 3) the first joint's place
    poses: np.ndarray  # (T, J, 3) axis-angle

    @property
    def present(self) -> np.ndarray:
        return np.isfinite(self.root_m[:, 0])


def write_gltf(path: Path, mesh: Mesh, skeleton: Skeleton, animation: Animation | None = None) -> None:
    """One self-contained glTF 2.0 file: `mesh` at rest, bound to a skeleton that holds the pose.

    It is binary if the name ends in `.glb`.
    """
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
    if skeleton.root_m is not None:
        nodes[0]["translation"] = (BODY_TO_GLTF @ skeleton.root_m).tolist()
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
    document: dict[str, Any] = {
        "asset": {"version": "2.0", "generator": "mmrgbtdog"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"name": "dog", "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}],
        "skins": [skin],
        "accessors": accessors,
        "bufferViews": views,
    }
    if animation is not None:
        document["animations"] = [_channels(animation, lambda values: store(values, "<f4", None))]
    document["buffers"] = [{"byteLength": len(buffer)}]
    with atomic_path(path) as partial:
        if path.suffix.lower() == ".glb":
            partial.write_bytes(_binary(json.dumps(document).encode(), buffer))
        else:
            document["buffers"][0]["uri"] = (
                "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
            )
            partial.write_text(json.dumps(document))


def _channels(animation: Animation, store: Callable[[np.ndarray], int]) -> dict[str, Any]:
    present, elapsed_s = animation.present, animation.time_s - animation.time_s[0]
    times = store(elapsed_s[present])
    tracks = [(0, "translation", times, store(animation.root_m[present] @ BODY_TO_GLTF.T), "LINEAR")]
    for joint in range(animation.poses.shape[1]):
        turns = Rotation.from_rotvec(animation.poses[present, joint] @ BODY_TO_GLTF.T).as_quat()
        # A quaternion and its negative are one rotation, but some players go the long way between them.
        turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(1) < 0, -1, 1))[:, None]
        tracks.append((joint, "rotation", times, store(turns), "LINEAR"))
    if not present.all():  # glTF hides a figure by shrinking it to nothing.
        changes = np.flatnonzero(np.diff(present, prepend=~present[0]))
        tracks.append(
            (0, "scale", store(elapsed_s[changes]), store(np.outer(present[changes], np.ones(3))), "STEP")
        )
    return {
        "name": "motion",
        "samplers": [{"input": track[2], "output": track[3], "interpolation": track[4]} for track in tracks],
        "channels": [
            {"sampler": i, "target": {"node": track[0], "path": track[1]}} for i, track in enumerate(tracks)
        ],
    }


def _binary(text: bytes, buffer: bytearray) -> bytes:
    """A header and two chunks, each a whole number of four-byte words. Our arrays all are."""
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(buffer), len(text), b"JSON")
    return b"".join([header, text, struct.pack("<I4s", len(buffer), b"BIN"), buffer])
