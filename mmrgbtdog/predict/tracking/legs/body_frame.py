"""Leg joints measured from the dog's own body, so that its size and its travel drop out.

Legs are (..., T, 6, 2, 2): frames; the elbow, wrist and paw of the fore legs, then the stifle, hock and paw
of the hind legs; the two legs of the pair; x and y.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog import schema

_JOINTS = ("forearm", "wrist", "hand", "lower_leg", "ankle", "foot", "finger", "toe")
# (8, 2) the keypoints of those six joints and then of the toes, left before right.
LEG_ROWS = np.array([[schema.KEYPOINT_INDEX[f"{side}_{j}"] for side in ("left", "right")] for j in _JOINTS])
TOPS, PAWS, TOES = [0, 3], [2, 5], [6, 7]
_SIZE_FRAMES = 10


def body_frame(legs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The origin (..., T, 1, 1, 2) amid the legs' tops, and a unit (..., T, 1, 1, 1) of about a lower leg."""
    tops = legs[..., TOPS, :, :].mean(-2)
    bones = np.linalg.norm(np.diff(legs, axis=-3)[..., [0, 1, 3, 4], :, :], axis=-1).mean((-2, -1))
    size = bones + 0.3 * np.linalg.norm(tops[..., 0, :] - tops[..., 1, :], axis=-1)
    unit = np.maximum(gaussian_filter1d(size, _SIZE_FRAMES, axis=-1), 1e-3)
    return tops.mean(-2)[..., None, None, :], unit[..., None, None, None]
