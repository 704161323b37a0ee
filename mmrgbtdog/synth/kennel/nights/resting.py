"""Poses of sleep, curled up or flat on the side, which the capture hardly has."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from mmrgbtdog.body.motion.axes import about, unit
from mmrgbtdog.body.motion.tail import TAIL
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.schema import JOINT_MIRROR, JOINTS, KEYPOINT_INDEX, PARENTS
from mmrgbtdog.synth.kennel.nights.figure import Figure

# For a dog on its right side: each bone's yaw in the tightest curl, its share of the roll, and its dip.
_SPINE = {
    "root": (-0.85, 1.0, 0.0),
    "spine_1": (0.0, 0.9, 0.0),
    "spine_2": (0.8, 0.8, 0.0),
    "neck_1": (1.15, 0.7, 0.35),
    "neck_2": (1.5, 0.65, 0.6),
    "neck_3": (1.8, 0.6, 0.7),
    "neck_4": (2.1, 0.6, 0.6),
    "head": (2.5, 0.6, 0.15),
}
_FOLDS_RAD = np.array([(0.2, -1.3, 1.5)] * 2 + [(-1.0, 0.8, -1.0)] * 2)  # the top three joints of each leg
_NECK = range(KEYPOINT_INDEX["neck_1"], LEGS[2, 0])
_SWINGS_RAD = np.linspace(-1.0, 1.0, 41)


@dataclass(frozen=True)
class RestingPose:
    pose: np.ndarray  # (43, 3), with the root's rotation from the dog's heading
    hips_m: float  # their height above the bed


def resting_pose(figure: Figure, curled: bool, rng: np.random.Generator) -> RestingPose:
    """A random one, on either side."""
    tightness = rng.uniform(0.7, 1.05) if curled else rng.uniform(-0.05, 0.2)
    roll = rng.uniform(0.8, 1.35) if curled else rng.uniform(1.4, 1.6)
    folded = rng.uniform(0.75, 1.1, (4, 1)) if curled else rng.uniform(0, 0.55, (4, 1))
    bends = np.zeros(len(JOINTS))
    bends[LEGS[:, :3]] = folded * _FOLDS_RAD + rng.normal(0, 0.15, (4, 3))
    tail_curve = rng.uniform(0.25, 0.5) if curled else rng.uniform(-0.1, 0.2)
    world = np.empty((len(JOINTS), 3, 3))
    for joint, parent in enumerate(PARENTS):
        if JOINTS[joint] in _SPINE:
            yaw, share, dip = _SPINE[JOINTS[joint]]
            world[joint] = about(2, tightness * yaw) @ about(0, roll * share**curled) @ about(1, dip)
        else:
            world[joint] = about(2, -tail_curve * (joint in TAIL)) @ world[parent] @ about(1, bends[joint])

    dog = figure.in_pose(_pose_of(world))
    floor_m = np.quantile(dog.vertices[figure.torso_vertices, 2], 0.04)
    # Head, tail and legs drop until they touch; the left legs lie on the right ones.
    chains = [
        (_NECK, 0),
        (TAIL, 0),
        *((leg, 0.07 * figure.trunk_m * (index % 2 == 0)) for index, leg in enumerate(LEGS)),
    ]
    for chain, clearance_m in chains:
        top_m = dog.keypoints[chain[0]]
        points_m = dog.vertices[np.isin(figure.main_joints, chain[2:])] - top_m
        world[list(chain)] = _swing(points_m, floor_m + clearance_m - top_m[2]) @ world[list(chain)]
    pose = _pose_of(world)
    hips_m = float(dog.keypoints[LEGS[2:, 0], 2].mean() - floor_m)
    return RestingPose(pose if rng.random() < 0.5 else pose[list(JOINT_MIRROR)] * (-1, 1, -1), hips_m)


def _swing(points_m: np.ndarray, floor_m: float) -> np.ndarray:
    """The small rotation about a level axis through the origin that rests (N, 3) points on the floor."""
    outwards = unit(points_m.mean(axis=0) * (1, 1, 0))
    heights_m = np.outer(np.cos(_SWINGS_RAD), points_m[:, 2]) + np.outer(
        np.sin(_SWINGS_RAD), points_m @ outwards
    )
    angle = _SWINGS_RAD[np.argmin(np.abs(heights_m.min(axis=1) - floor_m) + 0.01 * np.abs(_SWINGS_RAD))]
    return Rotation.from_rotvec(angle * np.cross(outwards, (0, 0, 1))).as_matrix()


def _pose_of(world: np.ndarray) -> np.ndarray:
    local = world[list(PARENTS[1:])].swapaxes(1, 2) @ world[1:]
    return Rotation.from_matrix(np.concatenate([world[:1], local])).as_rotvec()
