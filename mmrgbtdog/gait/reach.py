"""How far each paw is ahead of the trunk, which a shaking camera does not change."""

import numpy as np
from scipy.signal import savgol_filter

from mmrgbtdog.body.motion.axes import unit
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.gait.legs import PAWS
from mmrgbtdog.schema import KEYPOINT_INDEX

_FRONT = [*LEGS[:2, 0], KEYPOINT_INDEX["spine_2"], KEYPOINT_INDEX["neck_1"]]
_REAR = [*LEGS[2:, 0], KEYPOINT_INDEX["root"], KEYPOINT_INDEX["tail_base"]]
_STEADY_S = 0.9


def trunk_vector(points: np.ndarray) -> np.ndarray:
    """From the hips to the shoulders, for (..., joints, 2 or 3) points."""
    return points[..., _FRONT, :].mean(axis=-2) - points[..., _REAR, :].mean(axis=-2)


def trunk_middle(points: np.ndarray) -> np.ndarray:
    return points[..., _FRONT + _REAR, :].mean(axis=-2)


def steadied(time_s: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(T, ...) values without the sway of each stride: local straight lines."""
    window = round(_STEADY_S / np.median(np.diff(time_s))) | 1
    return savgol_filter(values, min(max(window, 3), (len(values) - 1) | 1), 1, axis=0)


def heading(time_s: np.ndarray, joints_m: np.ndarray) -> np.ndarray:
    """(T, 3) level unit vectors along the trunk."""
    return unit(steadied(time_s, trunk_vector(joints_m)) * (1, 1, 0))


def paw_reach(
    time_s: np.ndarray, tracked: np.ndarray, projected: np.ndarray, joints_m: np.ndarray
) -> np.ndarray:
    """(T, 4) in trunk lengths, from the joints' tracked pixels, and their fitted pixels and places.

    The fit leans towards an even gait, so the tracked paws have the last word: the fit only supplies what
    perspective does to the near and the far ones. Only x counts, so that lifting a paw does not move it.
    """

    def offsets(points: np.ndarray) -> np.ndarray:
        return points[:, PAWS] - trunk_middle(points)[:, None]

    trunk_m = np.median(np.linalg.norm(trunk_vector(joints_m), axis=1))
    fitted = np.einsum("tli,ti->tl", offsets(joints_m), heading(time_s, joints_m)) / trunk_m
    extent = steadied(time_s, trunk_vector(projected)[:, :1])
    return fitted + offsets(tracked - projected)[..., 0] / np.copysign(np.maximum(np.abs(extent), 1), extent)
