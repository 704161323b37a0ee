"""Where the features of the template's head lie (left side, metres), for its shape and its paint."""

import numpy as np
from scipy.spatial.transform import Rotation

from mmrgbtdog.body.looks.falloff import ramp
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.schema import KEYPOINT_INDEX


def _frame(first: np.ndarray, third: np.ndarray) -> np.ndarray:
    """Right-handed axes, one a row: the third as given, the first as near to `first` as it can be."""
    third = third / np.linalg.norm(third)
    second = np.cross(third, first)
    second /= np.linalg.norm(second)
    return np.array([np.cross(second, third), second, third])


EYE = np.array([0.4140, 0.0335, 0.6990])
EYE_AXES = _frame(np.array([-0.6, 0.8, 0.15]), np.array([0.78, 0.6, 0.12]))  # outwards, up, gaze
NOSE = np.array([0.505, 0, 0.666])
JAW_HINGE = np.array([0.362, 0, 0.645])
JAW_OPEN_RAD = 0.42
JAW_AXES = Rotation.from_rotvec((0, JAW_OPEN_RAD, 0)).as_matrix().T
EAR_BASE, _EAR_TIP = (TEMPLATE_JOINTS[KEYPOINT_INDEX[name]] for name in ("left_ear", "left_ear_end"))
EAR_AXES = _frame(np.array([0.6, -0.8, 0]), _EAR_TIP - EAR_BASE)  # across, out of the opening, along


def eye_radius(points: np.ndarray) -> np.ndarray:
    """Distance of left-side points from the eye's centre: 1 on the almond outline of the lids."""
    return np.linalg.norm((points - EYE) @ EYE_AXES.T / (0.0112, 0.0076, 0.014), axis=-1)


def nose_radius(points: np.ndarray) -> np.ndarray:
    """Distance of points from the nose's centre: 1 on the edge of the bare nose."""
    return np.linalg.norm((points - NOSE) / (0.0185, 0.0215, 0.0175), axis=-1)


def left_side(points: np.ndarray) -> np.ndarray:
    """Points (N, 3), those on the right mirrored to the left."""
    return np.c_[points[:, 0], np.abs(points[:, 1]), points[:, 2]]


def jaw_frame(points: np.ndarray) -> np.ndarray:
    """Points along, across and above the open lower jaw, from its hinge."""
    return (points - JAW_HINGE) @ JAW_AXES.T


def mouth_inside(points: np.ndarray) -> np.ndarray:
    """1 on the palate and tongue of the open mouth, 0.5 at the lips, 0 outside; for left-side points."""
    along, across, above = jaw_frame(points).T
    half_width = np.interp(points[:, 0], (0.39, 0.45, 0.485, 0.5, 0.507), (0.047, 0.031, 0.023, 0.014, 0))
    depth = np.min([0.6335 - points[:, 2], above + 0.0135, half_width - across, along - 0.025], axis=0)
    return ramp(depth, -0.006, 0.006)
