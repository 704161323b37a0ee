"""The public reference meshes, and which of them the shape space may learn from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from mmrgbtdog.io.rigged_meshes import read_rigged_mesh

_QUATERNIUS = "mesh-quaternius-dogs/{}.gltf.gz"
TRAINING = {
    "dm_control": "mesh-dm-control-dog/dog_skin.skn",
    **{name: _QUATERNIUS.format(name) for name in ("Husky", "Fox", "GermanShepherd", "Pug")},
}
TEST = {name: _QUATERNIUS.format(name) for name in ("ShibaInu", "Wolf")}

# Bones that start near one of our joints, as dm_control and Quaternius name them.
_BONES = {
    "left_forearm": ("lower_arm_L", "FrontLowerLeg.L"),
    "left_hand": ("finger_L", "FF.L"),
    "left_lower_leg": ("lower_leg_L", "BackUpperLeg.L"),
    "left_ankle": ("foot_L", "BackLowerLeg.L"),
    "left_foot": ("toe_L", "FFB.L"),
}


@dataclass(frozen=True)
class Reference:
    """A dog about one unit long, with rough places for some of our joints."""

    surface: trimesh.Trimesh
    hints: dict[str, np.ndarray]


def load_reference(path: Path) -> Reference:
    """The largest connected piece is the dog: the rest are eyes, packs and buckles."""
    mesh = read_rigged_mesh(path)
    size = np.ptp(mesh.vertices[:, 0])
    whole = trimesh.Trimesh(mesh.vertices / size, mesh.faces)
    whole.merge_vertices(digits_vertex=5)
    pieces = trimesh.graph.connected_components(whole.edges)
    dog = max(pieces, key=lambda piece: np.ptp(whole.vertices[piece], axis=0).prod())
    whole.update_faces(np.isin(whole.faces[:, 0], dog))
    whole.remove_unreferenced_vertices()
    hints = {ours: mesh.bones[n] / size for ours, names in _BONES.items() for n in names if n in mesh.bones}
    hints["nose"] = whole.vertices[whole.vertices[:, 0].argmax()] * (1, 0, 1)
    front = whole.vertices[whole.vertices[:, 0] > whole.centroid[0]]
    hints["left_ear_end"] = np.abs(front[front[:, 2].argmax()])
    if tail := [start / size for name, start in mesh.bones.items() if name.startswith(("Tail", "Ca_"))]:
        hints |= {"tail_3": tail[len(tail) // 2], "tail_6": tail[-1]}
    return Reference(whole, hints)
