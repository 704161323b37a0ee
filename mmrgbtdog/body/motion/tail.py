"""Keeps a tail out of the floor."""

import math

import numba
import numpy as np

from mmrgbtdog.schema import JOINTS

TAIL = tuple(range(JOINTS.index("tail_base"), len(JOINTS)))
_RADIUS_IN_BONES = 0.4

# Vectors are tuples here: numba compiles the same steps on arrays five times as slowly.
Vector = tuple[float, float, float]


@numba.njit(cache=True)
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@numba.njit(cache=True)
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@numba.njit(cache=True)
def _blend(share_a: float, a: Vector, share_b: float, b: Vector) -> Vector:
    return share_a * a[0] + share_b * b[0], share_a * a[1] + share_b * b[1], share_a * a[2] + share_b * b[2]


@numba.njit(cache=True)
def _unit_and_length(a: Vector) -> tuple[Vector, float]:
    length = math.sqrt(_dot(a, a)) + 1e-12
    return (a[0] / length, a[1] / length, a[2] / length), length


@numba.njit(cache=True)
def _turned(axis_angle: Vector, vector: Vector) -> Vector:
    axis, angle = _unit_and_length(axis_angle)
    across = _cross(axis, vector)
    return _blend(
        1.0, _blend(1.0, vector, math.sin(angle), across), 1 - math.cos(angle), _cross(axis, across)
    )


@numba.njit(cache=True)
def _row(rows: np.ndarray, index: int) -> Vector:
    return float(rows[index, 0]), float(rows[index, 1]), float(rows[index, 2])


@numba.njit(cache=True)
def lift_tail(poses: np.ndarray, roots: np.ndarray, base_heights_m: np.ndarray, rest: np.ndarray) -> None:
    """Bend the tails of (T, 43, 3) `poses`, in place, so that they lie on the floor and not in it.

    `roots` (T, 3, 3) are the root joint's world rotations, `base_heights_m` (T,) the tail base's.
    """
    for index in range(len(poses)):
        pose, height_m = poses[index], base_heights_m[index]
        up = _row(roots[index], 2)  # in the parent's axes
        for joint in range(TAIL[0], TAIL[-1]):
            bone, length_m = _unit_and_length(_blend(1.0, _row(rest, joint + 1), -1.0, _row(rest, joint)))
            direction = _turned(_row(pose, joint), bone)
            rise, least_rise = _dot(direction, up), min(_RADIUS_IN_BONES - height_m / length_m, 0.5)
            if rise < least_rise:
                # A tail that points straight down goes out behind the dog, not under it.
                level = _blend(1.0, direction, 0.5, bone)
                level = _unit_and_length(_blend(1.0, level, -_dot(level, up), up))[0]
                rise = least_rise
                direction = _blend(rise, up, math.sqrt(1 - rise**2), level)
                axis, sine = _unit_and_length(_cross(bone, direction))
                for column in range(3):
                    pose[joint, column] = axis[column] * math.atan2(sine, _dot(bone, direction))
            height_m += rise * length_m
            x, y, z = _row(pose, joint)
            up = _turned((-x, -y, -z), up)
