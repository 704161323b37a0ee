"""Stands a posed mesh on the floor."""

import numba
import numpy as np

from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.body.motion.tail import TAIL
from mmrgbtdog.schema import KEYPOINT_INDEX

_FIRST_FRONT, _FIRST_REAR = KEYPOINT_INDEX["spine_2"], KEYPOINT_INDEX["left_leg"]
_STEPS = 4


def settle(vertices: np.ndarray, main_joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotation (3, 3) and translation (3,) after which both ends of a dog touch z = 0.

    A pose that sits on the floor with one dog's legs leaves another's in the air. `vertices` (V, 3)
    head along +X, and `main_joints` (V,) is the joint with the most weight on each. The tail bears
    no weight. Running and jumping dogs need no settling.
    """
    # Paws that stand close together would tip the dog a long way for a small gap.
    pitch, lowest_m = _balance(vertices, main_joints, least_apart_m=0.3 * float(np.ptp(vertices[:, 0])))
    return about(1, pitch), np.array([0, 0, -lowest_m])


@numba.njit(cache=True)
def _balance(vertices: np.ndarray, main_joints: np.ndarray, least_apart_m: float) -> tuple[float, float]:
    pitch = 0.0
    for step in range(_STEPS + 1):
        sine, cosine = np.sin(pitch), np.cos(pitch)
        front_m, front_x, rear_m, rear_x = np.inf, 0.0, np.inf, 0.0
        for index, joint in enumerate(main_joints):
            x, z = vertices[index, 0], vertices[index, 2]
            height_m = cosine * z - sine * x
            if _FIRST_FRONT <= joint < _FIRST_REAR:
                if height_m < front_m:
                    front_m, front_x = height_m, cosine * x + sine * z
            elif joint < TAIL[0] and height_m < rear_m:
                rear_m, rear_x = height_m, cosine * x + sine * z
        if step < _STEPS:
            pitch += np.arctan2(front_m - rear_m, max(front_x - rear_x, least_apart_m))
    return pitch, min(front_m, rear_m)
