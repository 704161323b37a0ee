"""Plays a performance on our 43 joints, for a dog of any proportions.

The trunk and neck copy the performance's rotations; the girdles copy its heights; the legs reach, by
inverse kinematics, for paws that are pinned to the floor for as long as they are planted.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, label
from scipy.spatial.transform import Rotation

from mmrgbtdog.body.motion.axes import about, frame, rotate, unit
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.body.motion.tail import TAIL, lift_tail
from mmrgbtdog.schema import JOINTS, KEYPOINT_INDEX, PARENTS

# For each leg: its top, elbow or stifle, wrist or hock, paw and toe.
LEGS = np.array([KEYPOINT_INDEX[f"{side}_{top}"] for top in ("arm", "leg") for side in ("left", "right")])
LEGS = LEGS[:, None] + np.arange(5)
_SHOULDERS = LEGS[:2, 0] - 1
_BENDS = np.array([-1, -1, 1, 1])[:, None]  # elbows point back and stifles forward
_LEFT = np.array([0.0, 1, 0])

# Each joint's share of pelvis, loin, chest, neck and head. Sharing smooths the capture's kinks.
_SPINE_SHARES = {
    "root": (0.4, 0.4, 0.2, 0, 0),
    "spine_1": (0, 0.4, 0.6, 0, 0),
    "spine_2": (0, 0.2, 0.8, 0, 0),
    "neck_1": (0, 0, 0.45, 0.55, 0),
    "neck_2": (0, 0, 0.1, 0.9, 0),
    "neck_3": (0, 0, 0, 0.85, 0.15),
    "neck_4": (0, 0, 0, 0.6, 0.4),
    "head": (0, 0, 0, 0, 1),
}
_SPINE = [KEYPOINT_INDEX[name] for name in _SPINE_SHARES]
_LYING_HEIGHTS = np.array([0.35, 0.2])  # of a performance's girdles
_LYING_STIFLES = np.array([(1, 0.4, -0.1), (1, -0.4, -0.1)])
_SHOULDER_SWING = 0.35  # the share of a front leg's swing that the shoulder blade takes
_TIGHTEST_FOLD = np.radians(32)


@dataclass(frozen=True)
class PoseSequence:
    """Frames of a performance as arguments for `forward_kinematics` or the body model."""

    pose: np.ndarray  # (T, 43, 3)
    root_rotation: np.ndarray  # (T, 3)
    translation_m: np.ndarray  # (T, 3)


def leg_height_m(rest_joints: np.ndarray) -> float:
    """The unit of a performance's lengths, on this dog."""
    return float(rest_joints[LEGS[:, 0], 2].mean())


def retarget(
    performance: Performance,
    rest_joints: np.ndarray,
    brisket_m: float | None = None,
    floor_height_m: Callable[[np.ndarray], np.ndarray] | None = None,
) -> PoseSequence:
    """`rest_joints` is (43, 3), and `brisket_m` the chest's height off the floor (default: the elbow's).

    `floor_height_m` gives the height of uneven ground at (..., 2) points.
    """
    rest = np.asarray(rest_joints, float)
    standing = _girdles(rest)[:, 2]
    brisket_m = rest[LEGS[0, 1], 2] if brisket_m is None else brisket_m
    trunk_m = np.linalg.norm(rest[2] - rest[0])
    lying = np.minimum([standing[0] - brisket_m, 0.22 * trunk_m], 0.8 * standing)
    raised = np.maximum(performance.heights - _LYING_HEIGHTS, 0) / (1 - _LYING_HEIGHTS)
    heights = lying + raised * (standing - lying)

    # Everything is solved in the dog's level frame, then moved along the path.
    turn = about(2, performance.heading)
    path = np.pad(performance.position * leg_height_m(rest), ((0, 0), (0, 1)))
    spine = frame(*np.einsum("js,tsav->atjv", list(_SPINE_SHARES.values()), performance.segments))
    world, joints = _place_trunk(spine, rest, heights)
    paws = _paw_targets(performance, rest, _girdles(joints))
    paws = rotate(turn[:, None], paws) + path[:, None]
    paws = _pin(paws, performance.planted > 0.5, rest[LEGS[:, 3], 2])
    floor_m = floor_height_m(paws[..., :2]) if floor_height_m else np.zeros(paws.shape[:2])
    paws = rotate(turn.swapaxes(1, 2)[:, None], paws - path[:, None])
    paws[..., 2] += floor_m
    rise = gaussian_filter1d(floor_m[:, 0::2] + floor_m[:, 1::2], 3, axis=0) / 2
    for _ in range(4):
        heights = heights + rise
        world, joints = _place_trunk(spine, rest, heights)
        rise = _place_legs(performance, rest, paws, floor_m, world, joints)
    _place_tail(performance, rest, world)

    local = world[:, PARENTS[1:]].swapaxes(-1, -2) @ world[:, 1:]
    pose = np.zeros((len(performance), len(JOINTS), 3))
    pose[:, 1:] = Rotation.from_matrix(local.reshape(-1, 3, 3)).as_rotvec().reshape(len(pose), -1, 3)
    lift_tail(pose, world[:, 0].copy(), joints[:, TAIL[0], 2] - floor_m[:, 2:].mean(axis=1), rest)
    root = turn @ world[:, 0]
    translation_m = path + rotate(turn, joints[:, 0]) - root @ rest[0]
    return PoseSequence(pose, Rotation.from_matrix(root).as_rotvec(), translation_m)


def _girdles(joints: np.ndarray) -> np.ndarray:
    """(..., 2, 3) the middles of the shoulder joints and of the hip joints."""
    return (joints[..., LEGS[0::2, 0], :] + joints[..., LEGS[1::2, 0], :]) / 2


def _place_trunk(spine: np.ndarray, rest: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """World rotations and joints with the girdles at `heights`. Limbs hang rigidly from the trunk."""
    world = np.empty((len(spine), len(JOINTS), 3, 3))
    joints = np.zeros((len(spine), len(JOINTS), 3))
    for joint, parent in enumerate(PARENTS):
        world[:, joint] = spine[:, _SPINE.index(joint)] if joint in _SPINE else world[:, parent]
        if joint:
            joints[:, joint] = joints[:, parent] + world[:, parent] @ (rest[joint] - rest[parent])
    girdles = _girdles(joints)
    x, _, z = (girdles[:, 0] - girdles[:, 1]).T
    slope = np.clip((heights[:, 0] - heights[:, 1]) / np.hypot(x, z), -0.97, 0.97)
    pitch = about(1, np.arctan2(z, x) - np.arcsin(slope))[:, None]
    joints = rotate(pitch, joints - girdles.mean(axis=1, keepdims=True))
    joints[..., 2] += heights.mean(axis=1, keepdims=True)
    world = pitch @ world
    # Neck and gaze stay as they were, though short legs tilt the trunk less.
    world[:, _SPINE[-4:-1]] = spine[:, -4:-1]
    world[:, _SPINE[-1] : LEGS[2, 0]] = spine[:, -1:]
    return world, joints


def _lying(performance: Performance) -> np.ndarray:
    """(T,) from 0, with either end up, to 1."""
    return np.clip(3 - 4 * performance.heights.max(axis=1), 0, 1)


def _paw_targets(performance: Performance, rest: np.ndarray, girdles: np.ndarray) -> np.ndarray:
    below_tops = np.repeat(girdles, 2, axis=1) * (1, 1, 0)
    # On one hip, the lower leg comes out beside the upper one: there is no room for it under our mesh.
    roll = _lying(performance) * performance.segments[:, 0, 1, 2]
    reach = performance.paws.copy()
    reach[:, 2:, 1] += 2 * np.stack([(roll + 0.12).clip(-0.25, 0), (roll - 0.12).clip(0, 0.25)], axis=1)
    return below_tops + rest[LEGS[:, 3]] * (0, 1, 1) + reach * leg_height_m(rest)


def _pin(paws: np.ndarray, planted: np.ndarray, standing_m: np.ndarray) -> np.ndarray:
    """Hold each planted paw at one spot on the floor, and ease the change through its swing."""
    pinned, frames = paws.copy(), np.arange(len(paws))
    for leg in np.flatnonzero(planted.any(axis=0)):
        down = planted[:, leg]
        contact = label(down)[0][down] - 1
        for axis, values in enumerate(paws[down, leg].T):
            spot = (np.bincount(contact, values) / np.bincount(contact))[contact]
            change = (spot if axis < 2 else standing_m[leg]) - values
            pinned[:, leg, axis] += np.interp(frames, frames[down], change)
    pinned[..., 2] = np.maximum(pinned[..., 2], standing_m)
    return pinned


def _aim(rest_bones: np.ndarray, bones: np.ndarray, left: np.ndarray) -> np.ndarray:
    """World rotations that lay rest bones along `bones`, with their left sides towards `left`."""
    return frame(bones, left) @ frame(rest_bones, _LEFT).swapaxes(-1, -2)


def _swing_shoulders(rest: np.ndarray, paws: np.ndarray, world: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Turn the shoulder blades after the paws, and give the tops of the four legs."""
    chest = world[:, 2, None]
    reach = rotate(chest.swapaxes(-1, -2), paws[:, :2] - joints[:, _SHOULDERS])
    rest_reach = rest[LEGS[:2, 3]] - rest[_SHOULDERS]
    swing = np.arctan2(reach[..., 0], -reach[..., 2]) - np.arctan2(rest_reach[:, 0], -rest_reach[:, 2])
    world[:, _SHOULDERS] = chest @ about(1, -_SHOULDER_SWING * np.clip(swing, -0.9, 0.9))
    blades = rotate(world[:, _SHOULDERS], rest[LEGS[:2, 0]] - rest[_SHOULDERS])
    return np.concatenate([joints[:, _SHOULDERS] + blades, joints[:, LEGS[2:, 0]]], axis=1)


def _place_legs(
    performance: Performance,
    rest: np.ndarray,
    paws: np.ndarray,
    floor_m: np.ndarray,
    world: np.ndarray,
    joints: np.ndarray,
) -> np.ndarray:
    """Fill in the legs' rotations. Gives (T, 2) how far each girdle must rise to suit its legs."""
    bones = np.diff(rest[LEGS], axis=1)
    upper, lower, pastern, toe = np.linalg.norm(bones, axis=-1).T[..., None]
    standing_m = floor_m + rest[LEGS[:, 3], 2]
    tops = _swing_shoulders(rest, paws, world, joints)
    wrists = paws - pastern * unit(performance.pasterns)
    wrists[..., 2] = np.maximum(wrists[..., 2], standing_m)
    wrists = paws - pastern * unit(paws - wrists)

    longest = 0.995 * (upper + lower)
    shortest = np.sqrt(upper**2 + lower**2 - 2 * upper * lower * np.cos(_TIGHTEST_FOLD))
    wanted = np.linalg.norm(wrists - tops, axis=-1, keepdims=True)
    span, along = np.clip(wanted, shortest, longest), unit(wrists - tops)
    hinges = unit(0.6 * performance.hinges + 0.4 * world[..., 1][:, [2, 2, 0, 0]])
    outwards = _BENDS * unit(np.cross(along, hinges))
    # A folded stifle falls outwards, clear of the flank.
    folded = np.clip(2 - 2.7 * span / longest, 0, 1)[..., 0]
    outwards[..., 1] += (0.3 * folded + np.maximum(outwards[..., 2] - 0.45, 0)) * (0, 0, 1, -1)
    outwards[:, 2:] += 2.5 * _lying(performance)[:, None, None] * _LYING_STIFLES
    hinges = _BENDS * unit(np.cross(outwards, along))
    outwards = _BENDS * np.cross(along, hinges)
    to_knee = (span**2 + upper**2 - lower**2) / (2 * span)
    knees = tops + to_knee * along + np.sqrt(np.maximum(upper**2 - to_knee**2, 0)) * outwards
    wrists = tops + span * along
    for index, bone in enumerate((knees - tops, wrists - knees, paws - wrists)):
        world[:, LEGS[:, index]] = _aim(bones[:, index], bone, hinges)

    # A paw lies flat on the floor, and follows the pastern once it is clear of it.
    airborne = np.clip((paws[..., 2] - standing_m)[..., None] / (2.5 * toe), 0, 1)
    flat_left = unit(hinges * (1, 1, 0) + _LEFT)
    carried = world[:, LEGS[:, 2]]
    forward = (1 - airborne) * np.cross(flat_left, (0, 0, 1)) + airborne * carried[..., 0]
    left = (1 - airborne) * flat_left + airborne * carried[..., 1]
    world[:, LEGS[:, 3]] = world[:, LEGS[:, 4]] = frame(forward, left)

    short = np.clip((wanted - longest) * (1 - airborne), 0, 0.1 * longest)[..., 0]
    cramped = np.maximum(shortest - wanted, 0)[..., 0] * (along[..., 2] < 0)
    sunk = np.maximum(np.maximum(standing_m - knees[..., 2], standing_m - wrists[..., 2]), cramped)
    sunk, short = (np.maximum(np.maximum(legs[:, 0::2], legs[:, 1::2]), 0) for legs in (sunk, short))
    return sunk - short


def _place_tail(performance: Performance, rest: np.ndarray, world: np.ndarray) -> None:
    for joint, far in zip(TAIL[:-1], np.linspace(0, 1, len(TAIL) - 1), strict=True):
        above = world[:, PARENTS[joint]]
        hanging = above @ unit(rest[joint + 1] - rest[joint])
        wanted = unit((1 - far) * performance.tail[:, 0] + far * performance.tail[:, 1])
        # The first bone takes half of the turn, so that the root of the tail does not crease.
        wanted = unit(wanted + hanging) if joint == TAIL[0] else wanted
        axis = np.cross(hanging, wanted)
        angle = np.arctan2(np.linalg.norm(axis, axis=1), np.sum(hanging * wanted, axis=1))
        world[:, joint] = Rotation.from_rotvec(unit(axis) * angle[:, None]).as_matrix() @ above
    world[:, TAIL[-1]] = world[:, TAIL[-2]]
