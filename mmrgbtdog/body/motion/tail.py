"""Keeps a tail out of the floor."""

import numba
import numpy as np

from mmrgbtdog.schema import JOINTS

TAIL = tuple(range(JOINTS.index("tail_base"), len(JOINTS)))
_RADIUS_IN_BONES = 0.4


@numba.njit(cache=True)
def _turned(axis_angle: np.ndarray, vector: np.ndarray) -> np.ndarray:
    angle = np.sqrt(np.sum(axis_angle**2)) + 1e-12
    across = np.cross(axis_angle / angle, vector)
    return vector + np.sin(angle) * across + (1 - np.cos(angle)) * np.cross(axis_angle / angle, across)


@numba.njit(cache=True)
def lift_tail(poses: np.ndarray, roots: np.ndarray, base_heights_m: np.ndarray, rest: np.ndarray) -> None:
    """Bend the tails of (T, 43, 3) `poses`, in place, so that they lie on the floor and not in it.

    `roots` (T, 3, 3) are the root joint's world rotations, `base_heights_m` (T,) the tail base's.
    """
    for index in range(len(poses)):
        up, height_m = roots[index, 2].copy(), base_heights_m[index]  # up is in the parent's axes
        for joint in TAIL[:-1]:
            bone = rest[joint + 1] - rest[joint]
            length_m = np.sqrt(np.sum(bone**2)) + 1e-12
            bone = bone / length_m
            direction = _turned(poses[index, joint], bone)
            rise, least_rise = np.sum(direction * up), min(_RADIUS_IN_BONES - height_m / length_m, 0.5)
            if rise < least_rise:
                # A tail that points straight down goes out behind the dog, not under it.
                level = direction + 0.5 * bone
                level -= np.sum(level * up) * up
                level /= np.sqrt(np.sum(level**2)) + 1e-12
                rise = least_rise
                direction = rise * up + np.sqrt(1 - rise**2) * level
                axis = np.cross(bone, direction)
                sine = np.sqrt(np.sum(axis**2)) + 1e-12
                poses[index, joint] = axis / sine * np.arctan2(sine, np.sum(bone * direction))
            height_m += rise * length_m
            up = _turned(-poses[index, joint], up)
