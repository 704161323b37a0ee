"""An unbroken run of a dog's frames, with all that the measures read from it."""

from dataclasses import dataclass

import numpy as np

from mmrgbtdog.body.motion.axes import rotate
from mmrgbtdog.fit.motion import Motion
from mmrgbtdog.gait.legs import PAWS
from mmrgbtdog.gait.reach import heading, paw_reach, trunk_middle, trunk_vector
from mmrgbtdog.predict.dog import CONFIDENT_KEYPOINT
from mmrgbtdog.schema import JOINTS, KEYPOINT_INDEX

_LEAST_FRAMES = 12
_LONGEST_GAP_S = 0.11


@dataclass(frozen=True, eq=False)
class Passage:
    """T frames. Times are those of real life."""

    time_s: np.ndarray  # (T,)
    joints_m: np.ndarray  # (T, 43, 3) as fitted
    reach: np.ndarray  # (T, 4) of the tracked paws, from `paw_reach`
    weights: np.ndarray  # (T, 4) from 0 to 1: how far to trust each
    seen: np.ndarray  # (T, 4) whether the paw is in the picture and confidently placed
    head_seen: np.ndarray  # (T,) the same of the nose: the head joint stays confident when it is cut off
    forward: np.ndarray  # (T, 3) level unit vectors
    side_on: np.ndarray  # (T,) the share of the trunk's length that lies across the picture
    left_near: np.ndarray  # (T,) whether the dog's left side faces the camera
    trunk_m: float

    def rows(self, start_s: float, end_s: float) -> slice:
        """The frames that span these times."""
        first, last = np.searchsorted(self.time_s, (start_s, end_s)).tolist()
        return slice(max(first - 1, 0), max(last, first) + 1)


def find_passages(motion: Motion) -> list[Passage]:
    present = np.flatnonzero(motion.present)
    breaks = (np.diff(motion.spans[present]) != 0) | (np.diff(motion.time_s[present]) > _LONGEST_GAP_S)
    runs = np.split(present, 1 + np.flatnonzero(breaks))
    return [_passage(motion, rows) for rows in runs if len(rows) >= _LEAST_FRAMES]


def _passage(motion: Motion, rows: np.ndarray) -> Passage:
    time_s, joints_m = motion.time_s[rows].astype(float), motion.joints_m[rows].astype(float)
    tracked, projected = motion.keypoints[rows, : len(JOINTS)], np.nan_to_num(motion.projected_joints[rows])
    inside = motion.camera(rows[0]).contains(tracked)
    scores = np.where(inside, np.nan_to_num(motion.keypoint_scores[rows, : len(JOINTS)]), 0)
    keypoints = np.where(np.isfinite(tracked), tracked, projected)

    from_camera_m = joints_m - motion.camera_positions_m[rows, None]
    depths_m = rotate(motion.camera_rotations[rows, None], from_camera_m)[..., 2]
    trunks_m = trunk_vector(joints_m)
    trunk_m = float(np.median(np.linalg.norm(trunks_m, axis=1)))
    across_m = trunk_vector(projected)[:, 0] * trunk_middle(depths_m[..., None])[:, 0] / motion.focal_px
    return Passage(
        time_s=time_s,
        joints_m=joints_m,
        reach=paw_reach(time_s, keypoints, projected, joints_m),
        weights=np.sqrt(scores[:, PAWS].clip(1e-4, 1)),
        seen=scores[:, PAWS] >= CONFIDENT_KEYPOINT,
        head_seen=scores[:, KEYPOINT_INDEX["nose"]] >= CONFIDENT_KEYPOINT,
        forward=heading(time_s, joints_m),
        side_on=np.nan_to_num(np.abs(across_m) / trunk_m),
        left_near=np.cross(trunks_m, trunk_middle(from_camera_m))[:, 2] < 0,
        trunk_m=trunk_m,
    )
