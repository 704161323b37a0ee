"""Skinning weights, parts, the keypoint regressor and the lie of the hair on the template."""

from dataclasses import dataclass

import numpy as np
import trimesh
from scipy import sparse
from scipy.optimize import nnls
from scipy.sparse.linalg import splu

from mmrgbtdog.body.authoring.remesh import adjacency
from mmrgbtdog.body.authoring.template import Template
from mmrgbtdog.body.looks import face
from mmrgbtdog.body.looks.falloff import ramp
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.schema import (
    JOINT_MIRROR,
    JOINTS,
    KEYPOINT_INDEX,
    KEYPOINT_MIRROR,
    KEYPOINTS,
    PARENTS,
    PART_INDEX,
    RENDERED_PARTS,
)

INFLUENCES = 4
# The far end of each joint's bone: its first child, or itself at the end of a chain.
BONE_ENDS = np.array([PARENTS.index(j) if j in PARENTS else j for j in range(len(JOINTS))])
BONE_ENDS[KEYPOINT_INDEX["spine_2"]] = KEYPOINT_INDEX["neck_1"]

_REGION_BONES = {
    "trunk": ("root", "spine_1", "spine_2"),
    "neck": ("spine_2", "neck_1", "neck_2", "neck_3", "neck_4", "head"),
    "head": ("head",),
    "jaw": ("head",),
    "ear": ("left_ear",),
    "fore": ("left_shoulder", "left_arm", "left_forearm", "left_wrist"),
    "hind": ("left_leg", "left_lower_leg", "left_ankle"),
    "tail": ("root", *JOINTS[35:42]),
}
_LANDMARKS = {
    "left_eye": face.EYE,
    "chin": face.JAW_HINGE + np.array([0.125, 0, -0.024]) @ face.JAW_AXES,
    "withers": np.array([0.11, 0, 0.573]),
    "throat": np.array([0.318, 0, 0.585]),
}


@dataclass(frozen=True)
class Rig:
    weights: np.ndarray  # (V, 43), at most INFLUENCES a row
    regressor: np.ndarray  # (48, V)
    face_parts: np.ndarray  # (F,)
    fur: np.ndarray  # (V,)
    flow: np.ndarray  # (V, 3)


def diffuse(template: Template, values: np.ndarray, reach_m: np.ndarray | float) -> np.ndarray:
    """Blur vertex values (V, C) along the skin, so that nothing leaks across a gap."""
    links = adjacency(template.faces, len(template.vertices)).tocoo()
    links.data = 0.7 / ((template.vertices[links.row] - template.vertices[links.col]) ** 2).sum(1)
    laplacian = sparse.diags_array(links.sum(1)) - links
    reach = sparse.diags_array(np.broadcast_to(reach_m, len(values)) ** 2)
    return splu((sparse.eye_array(len(values)) + reach @ laplacian).tocsc()).solve(values.astype(float))


def _nearest_bones(template: Template) -> tuple[np.ndarray, np.ndarray]:
    """The bone that each vertex, taken to the left side, belongs to, and its distance from it."""
    points = face.left_side(template.vertices)
    offsets, bones = points[:, None] - TEMPLATE_JOINTS, TEMPLATE_JOINTS[BONE_ENDS] - TEMPLATE_JOINTS
    along = np.clip((offsets * bones).sum(2) / ((bones**2).sum(1) + 1e-12), 0.02, 0.98)
    distances = np.linalg.norm(offsets - along[..., None] * bones, axis=2)
    allowed = np.array([np.isin(JOINTS, _REGION_BONES[region]) for region in template.regions])
    bone = np.where(allowed, distances, np.inf).argmin(1)
    bone[(points[:, 2] < 0.047)] += 1  # the paw follows the pastern in each chain
    below_ear = (template.regions == "ear") & ((points - face.EAR_BASE) @ face.EAR_AXES[2] < 0.002)
    bone[below_ear] = KEYPOINT_INDEX["head"]
    # The croup and the skin over the shoulder blades stay with the spine.
    bone[(template.regions == "hind") & (points[:, 2] > 0.495)] = KEYPOINT_INDEX["root"]
    bone[(bone == KEYPOINT_INDEX["left_lower_leg"]) & (points[:, 2] > 0.283)] = KEYPOINT_INDEX["left_leg"]
    bone[(template.regions == "fore") & (points[:, 2] > 0.52)] = KEYPOINT_INDEX["spine_2"]
    return bone, distances[np.arange(len(bone)), bone]


def _weights(template: Template) -> np.ndarray:
    bone, distance_m = _nearest_bones(template)
    left = np.eye(len(JOINTS))[bone]
    side = (np.sign(template.vertices[:, 1:2]) + 1) / 2
    # Thick parts bend over a long stretch of skin, thin ones over a short one; the skull is rigid.
    reach_m = np.where(np.isin(template.regions, ("head", "jaw", "ear")), 0.007, 0.004 + 0.42 * distance_m)
    reach_m[template.regions == "hind"] *= 0.7  # a folded thigh must keep its bulk
    weights = diffuse(template, side * left + (1 - side) * left[:, JOINT_MIRROR], reach_m)
    # The belly folds far below the spine: it needs a long, even blend and no pull from the legs.
    x, y, _ = template.vertices.T
    for limb, reach in (
        ("shoulder", ramp(x, 0, 0.1)),
        ("arm", ramp(x, 0, 0.1)),
        ("leg", ramp(x, -0.11, -0.2)),
    ):
        weights[:, KEYPOINT_INDEX[f"left_{limb}"]] *= reach * ramp(y, -0.025, 0.02)
        weights[:, KEYPOINT_INDEX[f"right_{limb}"]] *= reach * ramp(y, 0.025, -0.02)
    chest, shoulders = ramp(x, -0.29, 0.08), ramp(x, -0.02, 0.22)
    weights[:, :3] = weights[:, :3].sum(1, keepdims=True) * np.c_[1 - chest, chest - shoulders, shoulders]
    weights = np.maximum(weights - np.sort(weights)[:, [-INFLUENCES - 1]] - 0.002, 0)
    return weights / weights.sum(1, keepdims=True)


def _regressor(template: Template, weights: np.ndarray) -> np.ndarray:
    """Each keypoint as an even, non-negative mean of the nearest vertices of its own bones."""
    regressor = np.zeros((len(KEYPOINTS), len(template.vertices)))
    for index, name in enumerate(KEYPOINTS):
        if name.startswith("right"):
            continue
        if name in _LANDMARKS:
            point, own, count = _LANDMARKS[name], np.ones(len(weights), bool), 4
        else:
            point, own = TEMPLATE_JOINTS[index], weights[:, [index, max(PARENTS[index], 0)]].sum(1) > 0.15
            count = (
                5 if BONE_ENDS[index] == index else 90 if name.startswith(("root", "spine", "neck")) else 24
            )
            count = 110 if name in ("head", "left_leg", "left_shoulder", "left_arm") else count
            own |= name in ("left_leg", "left_shoulder", "left_arm")
        offsets = template.vertices - point
        near = np.argsort(np.where(own, np.linalg.norm(offsets, axis=1), np.inf), kind="stable")[:count]
        system = np.r_[offsets[near].T, np.full((1, count), 10), 0.004 * np.eye(count)]
        shares = nnls(system, np.r_[0, 0, 0, 10, np.zeros(count)])[0]
        regressor[index, near] = shares / shares.sum()
    regressor += regressor[list(KEYPOINT_MIRROR)][:, template.mirror]
    return regressor / regressor.sum(1, keepdims=True)


def _face_parts(template: Template, weights: np.ndarray) -> np.ndarray:
    def part(joint: str) -> int:
        return PART_INDEX.get(joint, PART_INDEX.get(joint.partition("_")[0], PART_INDEX["torso"]))

    joint_parts = np.eye(len(RENDERED_PARTS))[[part(joint) for joint in JOINTS]]
    parts = (weights[template.faces].sum(1) @ joint_parts).argmax(1).astype(np.uint8)
    centres = template.vertices[template.faces].mean(1)
    parts[face.nose_radius(centres) < 1] = PART_INDEX["nose"]
    eye = face.eye_radius(face.left_side(centres)) < 1
    parts[eye] = np.where(centres[eye, 1] > 0, PART_INDEX["left_eye"], PART_INDEX["right_eye"])
    return parts


def _fur(template: Template) -> np.ndarray:
    points = face.left_side(template.vertices)
    share = (0.3 + 0.7 * ramp(points[:, 2], 0.05, 0.33)) * (1 - 0.8 * ramp(points[:, 0], 0.3, 0.42))
    share[template.regions == "ear"] = 0.65
    bare = ramp(face.eye_radius(points), 1.1, 2.2) * ramp(face.nose_radius(points), 1.05, 1.5)
    return share * bare * ramp(face.mouth_inside(points), 0.5, 0.1)


def _flow(template: Template, weights: np.ndarray) -> np.ndarray:
    """Hair lies from the nose backwards, out along limbs, ears and tail, and a little downwards."""
    bones = TEMPLATE_JOINTS[BONE_ENDS] - TEMPLATE_JOINTS
    bones /= np.linalg.norm(bones, axis=1, keepdims=True) + 1e-12
    bones[[name.startswith(("root", "spine", "neck", "head")) for name in JOINTS]] *= -1
    flow = weights @ bones + (-0.15, 0, -0.45)
    normals = trimesh.Trimesh(template.vertices, template.faces, process=False).vertex_normals
    flow -= normals * (flow * normals).sum(1, keepdims=True)
    return flow / np.linalg.norm(flow, axis=1, keepdims=True)


def make_rig(template: Template) -> Rig:
    weights = _weights(template)
    return Rig(
        weights,
        _regressor(template, weights),
        _face_parts(template, weights),
        _fur(template),
        _flow(template, weights),
    )
