"""Tracks straight from a simulated night's script, with made-up errors in place of a detector's."""

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.schema import JOINT_MIRROR, JOINTS, KEYPOINT_GROUPS, POSTURES
from mmrgbtdog.synth.kennel.nights.night import Night
from mmrgbtdog.welfare.floor import Floor
from mmrgbtdog.welfare.measures import FLAGS
from mmrgbtdog.welfare.track import Track, empty_frames

_POSITION_ERROR_M = 0.015
_HEADING_ERROR_RAD = 0.08
_SWAPPED_SHARE = 0.02
_LEGS = np.isin(JOINTS, KEYPOINT_GROUPS["legs"])
_BRANCHES = np.searchsorted([3, 9, 15, 25, 30, 35], range(len(JOINTS)), "right")


def depth_track(night: Night, rng: np.random.Generator) -> Track:
    """The script's shapes and visitors; its place and heading with noise, and at times head for tail."""
    truth, frames = night.truth, empty_frames(night.times_s)
    frames["position"] = rng.normal(np.stack([truth["x_m"], truth["y_m"]], axis=1), _POSITION_ERROR_M)
    frames["position"][truth["away"]] = np.nan
    heading = rng.normal(truth["heading_rad"], _HEADING_ERROR_RAD) + np.pi * (
        rng.random(len(night)) < _SWAPPED_SHARE
    )
    frames["facing"] = np.stack([np.cos(heading), np.sin(heading)], axis=1)
    frames["shapes"] = np.char.replace(truth["posture"], "moving", "standing")[:, None] == np.array(POSTURES)
    frames["flag"] = (truth["visitor"][:, None] == np.array(FLAGS, object)) @ (1, 2)
    return Track(lambda: [frames], "m", night.figure.length_m)


def spoil(joints_px: np.ndarray, errors_px: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With errors of about (N,) `errors_px` in each joint and each limb, some far larger; legs may swap."""
    count = len(joints_px)
    swapped = (rng.random((count, 1)) < 0.1) & _LEGS
    joints_px = np.where(swapped[..., None], joints_px[:, JOINT_MIRROR], joints_px)
    own = rng.standard_normal(joints_px.shape, np.float32) * np.where(
        rng.random((count, len(JOINTS), 1)) < 0.05, 4, 1
    )
    shared = rng.standard_normal((count, _BRANCHES.max() + 1, 2), np.float32)[:, _BRANCHES]
    return (joints_px + 0.7 * errors_px[:, None, None] * (own + shared)).astype(np.float32)


def floor_in_view(camera: Camera, width_m: float, depth_m: float) -> Floor:
    """The far half of the pen's floor, or as large a middle of that as the picture holds."""
    for share in np.arange(1, 0.2, -0.05):
        size_m = share * np.array([width_m, depth_m / 2, 0])
        corners_m = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * size_m / 2
        if camera.contains(corners_px := camera.project(np.add(corners_m, (0, 0.7 * depth_m, 0)))).all():
            break
    return Floor(corners_px.tolist(), *size_m[:2].tolist())
