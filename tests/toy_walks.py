"""Walks that need no motion capture."""

from functools import cache

import numpy as np

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.retarget import retarget
from mmrgbtdog.camera import Camera
from mmrgbtdog.fit.motion import Motion
from mmrgbtdog.synth.kennel.gait import scripted_performance
from mmrgbtdog.synth.walks.animation import animate
from mmrgbtdog.synth.walks.cycles import find_cycles


@cache
def scripted_cycles():
    return find_cycles([scripted_performance(85, np.random.default_rng(4))])


def filmed(performance, side=1, fps=30, noise_px=0.0, seed=0):
    """The true motion of the model's mean dog, from a camera that keeps beside it, on its left or right."""
    model = load_body_model()
    rest = model.rest_joints(model.mean_vertices)
    played = retarget(performance, rest)
    joints_m, _ = forward_kinematics(rest, played.pose, played.root_rotation, played.translation_m)
    count, lens = len(joints_m), Camera.centred(640, 360, 45)
    targets_m = joints_m[:, 1] * (1, 0, 0) + (0, 0, 0.35)
    cameras = [lens.looking_at(target_m, np.add(target_m, (0, 3 * side, 0.3))) for target_m in targets_m]
    pixels = np.array([camera.project(joints) for camera, joints in zip(cameras, joints_m, strict=True)])
    keypoints = pixels[:, [*range(43), 19, 19, 20, 2, 18]]
    return Motion(
        column=0,
        frames=np.arange(count),
        time_s=np.arange(count) / fps,
        spans=np.zeros(count, int),
        joints_m=joints_m,
        pose=played.pose,
        contacts=performance.planted.astype(float),
        keypoints=keypoints + np.random.default_rng(seed).normal(0, noise_px, keypoints.shape),
        keypoint_scores=np.full((count, 48), 0.8),
        camera_rotations=np.array([camera.rotation for camera in cameras]),
        camera_positions_m=np.array([camera.position_m for camera in cameras]),
        focal_px=lens.fx,
        width=lens.width,
        height=lens.height,
        shape=np.zeros(1),
        rest_vertices=model.mean_vertices,
    )


def toy_walk(seed=0, limb_phase=0.2, short_leg=None, seconds=5, fps=30, stance_share=1):
    shares = np.array([0.88 if leg == short_leg else stance_share for leg in range(4)])
    cycle = scripted_cycles()[0].retimed(limb_phase)
    return animate(np.random.default_rng(seed), cycle, np.arange(seconds * fps) / fps, 0.45, shares)
