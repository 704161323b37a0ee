"""A dog that can be posed: a surface skinned to our 43 joints, whether or not it is our model's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mmrgbtdog.body.kinematics import forward_kinematics, skin
from mmrgbtdog.body.model import PosedDog, load_body_model
from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.body.retarget import LEGS, leg_height_m
from mmrgbtdog.body.sampling import SampledDog
from mmrgbtdog.schema import JOINTS, KEYPOINT_INDEX, PART_INDEX
from mmrgbtdog.synth.kennel.scene import coat_reflectance

_RIBS = (KEYPOINT_INDEX["spine_1"], KEYPOINT_INDEX["spine_2"])
_BREATH_IN_TRUNKS = 0.009  # how far the ribs move each way: 4 mm on a Labrador


@dataclass(frozen=True, eq=False)
class Figure:
    """At true size, standing on z = 0."""

    name: str  # the breed, or the reference mesh
    rest_vertices: np.ndarray  # (V, 3)
    rest_joints: np.ndarray  # (43, 3)
    faces: np.ndarray  # (F, 3)
    face_parts: np.ndarray  # (F,)
    reflectance: np.ndarray  # (F,)
    skin_joints: np.ndarray  # (V, 4)
    skin_weights: np.ndarray  # (V, 4)
    landmark_regressor: sparse.csr_array  # (5, V)

    @cached_property
    def leg_m(self) -> float:
        return leg_height_m(self.rest_joints)

    @cached_property
    def trunk_m(self) -> float:
        """From the hips to the shoulder joints."""
        return float(self.rest_joints[LEGS[0, 0], 0] - self.rest_joints[LEGS[2, 0], 0])

    @cached_property
    def reach_m(self) -> float:
        """From the middle of the trunk to the nose."""
        return float(self.rest_joints[KEYPOINT_INDEX["nose"], 0] - self.rest_joints[LEGS[:, 0], 0].mean())

    @cached_property
    def length_m(self) -> float:
        """From the nose to the base of the tail."""
        nose, tail_base = self.rest_joints[[KEYPOINT_INDEX["nose"], KEYPOINT_INDEX["tail_base"]]]
        return float(np.linalg.norm(nose - tail_base))

    @cached_property
    def torso_vertices(self) -> np.ndarray:
        return np.unique(self.faces[self.face_parts == PART_INDEX["torso"]])

    @cached_property
    def main_joints(self) -> np.ndarray:
        """(V,) the joint with the most weight on each vertex."""
        return self.skin_joints[np.arange(len(self.skin_joints)), self.skin_weights.argmax(axis=1)]

    @cached_property
    def _full_breath_m(self) -> np.ndarray:
        ribs = (np.isin(self.skin_joints, _RIBS) * self.skin_weights).sum(axis=1, keepdims=True)
        return _BREATH_IN_TRUNKS * self.trunk_m * ribs * vertex_normals(self.rest_vertices, self.faces)

    def posed(self, joints_m: np.ndarray, rotations: np.ndarray, breath: float = 0.0) -> PosedDog:
        """From the results of `forward_kinematics`. `breath` runs from -1, out, to 1, in."""
        rest = self.rest_vertices + breath * self._full_breath_m
        vertices = skin(rest, self.rest_joints, joints_m, rotations, self.skin_joints, self.skin_weights)
        return PosedDog(vertices, np.concatenate([joints_m, self.landmark_regressor @ vertices]), rotations)

    def in_pose(self, pose: np.ndarray) -> PosedDog:
        return self.posed(*forward_kinematics(self.rest_joints, pose))


def model_figure(dog: SampledDog) -> Figure:
    model = load_body_model()
    rest = model.rest_vertices(dog.shape) * dog.scale
    return Figure(
        dog.breed,
        rest,
        model.rest_joints(rest),
        model.faces,
        model.face_parts,
        coat_reflectance(model, dog.texels),
        model.skin_joints,
        model.skin_weights,
        sparse.csr_array(model.keypoint_regressor[len(JOINTS) :]),
    )
