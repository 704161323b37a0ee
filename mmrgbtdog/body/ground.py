"""Stands a posed mesh on the floor."""

import numpy as np

from mmrgbtdog.body.axes import about
from mmrgbtdog.body.tail import TAIL
from mmrgbtdog.schema import KEYPOINT_INDEX

_FRONT = range(KEYPOINT_INDEX["spine_2"], KEYPOINT_INDEX["left_leg"])


def settle(vertices: np.ndarray, main_joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotation (3, 3) and translation (3,) after which both ends of a dog touch z = 0.

    A pose that sits on the floor with one dog's legs leaves another's in the air. `vertices` (V, 3)
    head along +X, and `main_joints` (V,) is the joint with the most weight on each. The tail bears
    no weight. Running and jumping dogs need no settling.
    """
    in_front = (main_joints >= _FRONT.start) & (main_joints < _FRONT.stop)
    ends = vertices[in_front], vertices[~in_front & (main_joints < TAIL[0])]
    pitch = 0.0
    for _ in range(4):
        up = np.array([-np.sin(pitch), 0, np.cos(pitch)])
        front, rear = (end[np.argmin(end @ up)] for end in ends)
        # Paws that stand close together would tip the dog a long way for a small gap.
        apart_m = max(np.linalg.norm(front[::2] - rear[::2]), 0.3 * np.ptp(vertices[:, 0]))
        pitch += np.arcsin((front - rear) @ up / apart_m)
    rotation = about(1, pitch)
    return rotation, np.array([0, 0, -min((end @ rotation[2]).min() for end in ends)])
