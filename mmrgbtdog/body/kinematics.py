"""Forward kinematics and linear blend skinning on numpy arrays.

Metres; +X forward, +Y the dog's left, +Z up. A pose holds, for each joint, an axis-angle rotation
about that joint, relative to its parent, in axes aligned with the rest frame. The posed dog is then
turned about the origin by the root rotation and moved by the translation.
"""

import numba
import numpy as np
from numpy.typing import ArrayLike

from mmrgbtdog.schema import JOINTS, PARENTS

_PARENTS = np.array(PARENTS)


def forward_kinematics(
    rest_joints: np.ndarray,
    pose: ArrayLike,
    root_rotation: ArrayLike = (0, 0, 0),
    translation: ArrayLike = (0, 0, 0),
) -> tuple[np.ndarray, np.ndarray]:
    """World positions (..., 43, 3) and world rotations (..., 43, 3, 3) of the joints.

    `rest_joints` is (43, 3), `pose` (..., 43, 3); `root_rotation` and `translation` are (..., 3).
    """
    pose = np.array(pose, float, order="C")
    local = _matrices(pose.reshape(-1, 3)).reshape(-1, len(JOINTS), 3, 3)
    rest_joints = np.ascontiguousarray(rest_joints, float)
    root = _matrices(np.array(root_rotation, float, order="C").reshape(-1, 3))
    local[:, 0] = root @ local[:, 0]
    joints = np.empty((len(local), len(JOINTS), 3))
    joints[:, 0] = root @ rest_joints[0] + np.reshape(translation, (-1, 3))
    _chain(rest_joints, _PARENTS, local, joints)
    return joints.reshape(pose.shape), local.reshape(*pose.shape, 3)


@numba.njit(cache=True)
def _matrices(axis_angles: np.ndarray) -> np.ndarray:
    """Rodrigues' formula on (N, 3). SciPy's overhead for one call is more than skinning a whole dog."""
    matrices = np.empty((len(axis_angles), 3, 3))
    for index, vector in enumerate(axis_angles):
        angle = np.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2) + 1e-30
        sine, versine = np.sin(angle) / angle, (1 - np.cos(angle)) / angle**2
        for a in range(3):
            b, c = (a + 1) % 3, (a + 2) % 3
            matrices[index, a, a] = 1 - versine * (vector[b] ** 2 + vector[c] ** 2)
            matrices[index, a, b] = versine * vector[a] * vector[b] - sine * vector[c]
            matrices[index, b, a] = versine * vector[a] * vector[b] + sine * vector[c]
    return matrices


@numba.njit(cache=True)
def _chain(rest: np.ndarray, parents: np.ndarray, rotations: np.ndarray, joints: np.ndarray) -> None:
    """Turn local `rotations` into world ones in place, and fill in `joints` after the root."""
    for frame in range(len(rotations)):
        for joint in range(1, len(parents)):
            parent = parents[joint]
            above, local = rotations[frame, parent], rotations[frame, joint].copy()
            for row in range(3):
                position = joints[frame, parent, row]
                for column in range(3):
                    position += above[row, column] * (rest[joint, column] - rest[parent, column])
                    rotations[frame, joint, row, column] = (
                        above[row, 0] * local[0, column]
                        + above[row, 1] * local[1, column]
                        + above[row, 2] * local[2, column]
                    )
                joints[frame, joint, row] = position


@numba.njit(cache=True, fastmath=True)
def skin(
    rest_vertices: np.ndarray,
    rest_joints: np.ndarray,
    joints: np.ndarray,
    rotations: np.ndarray,
    skin_joints: np.ndarray,
    skin_weights: np.ndarray,
) -> np.ndarray:
    """Posed vertices (V, 3) of one dog; `skin_joints` and `skin_weights` are (V, influences)."""
    vertices = np.zeros_like(rest_vertices)
    for vertex in range(len(vertices)):
        for influence in range(skin_joints.shape[1]):
            joint, weight = skin_joints[vertex, influence], skin_weights[vertex, influence]
            for row in range(3):
                moved = joints[joint, row]
                for column in range(3):
                    offset = rest_vertices[vertex, column] - rest_joints[joint, column]
                    moved += rotations[joint, row, column] * offset
                vertices[vertex, row] += weight * moved
    return vertices
