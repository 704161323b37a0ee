"""A small network that predicts a posture, and a place on the floor, from the joints in one picture."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from mmrgbtdog.io.arrays import read_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.schema import JOINTS, POSTURES
from mmrgbtdog.zoo import ZOO

FORMAT_VERSION = 2
SHIPPED_NET = ZOO / "keypoint_postures.npz"
FEWEST_JOINTS = 8
AHEAD_LENGTHS = 0.25
OPINIONS = len(JOINTS) + len(POSTURES)
_LOWEST_SCORE, _LEAST_CHANCE = 0.2, 0.01
PREDICTION = np.dtype(
    [
        ("shapes", "f4", len(POSTURES)),  # probabilities
        ("ground_px", "f4", 2),  # the floor beneath the middle of the torso
        ("ahead_px", "f4", 2),  # from there to the floor `AHEAD_LENGTHS` along the torso
        ("length_px", "f4"),  # of a body laid across the picture there
        ("steepness", "f4"),  # the sine of the angle at which the camera looks down on that place
        ("trunk_px", "f4", 2),  # the mean of the spine's joints; NaN unless all are given
    ]
)


def confident_keypoints(keypoints_px: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """(..., 2) keypoints, with NaN for those that the tracker only guessed at."""
    return np.where(scores[..., None] < _LOWEST_SCORE, np.nan, keypoints_px)


def features(joints_px: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The input for (N, 43, 2) joints, NaN where missing, with their (N, 2) mean and (N, 1) spread."""
    given = np.isfinite(joints_px).all(axis=2, keepdims=True)
    count = given.sum(axis=1).clip(1).astype(np.float32)
    middle = np.where(given, joints_px, 0).sum(axis=1) / count
    offsets = np.where(given, joints_px - middle[:, None], 0).reshape(len(given), -1)
    spread = np.sqrt(np.square(offsets).sum(axis=1, keepdims=True) / count) + 1e-6
    return np.hstack([offsets / spread, given[..., 0] - np.float32(0.5)]), middle, spread


def opinion_features(joint_scores: np.ndarray, posture_scores: np.ndarray) -> np.ndarray:
    """The further input for the pose model's (N, 43) and (N, 4) scores. It is 0 where the latter are NaN.

    Its last four columns are also added to the output, so the network learns only to correct them.
    """
    log_chances = np.log(posture_scores.clip(_LEAST_CHANCE)) / 2 + 1
    values = np.hstack([2 * joint_scores - 1, log_chances]).astype(np.float32)
    return np.where(np.isfinite(posture_scores[:, :1]), values, 0)


@cache
def load_layers(path: Path = SHIPPED_NET) -> list[np.ndarray]:
    """One matrix a layer, with the bias as its last row."""
    arrays = read_arrays(path, "a posture network")
    check_format(path, "a posture network", arrays.pop("format_version", None), FORMAT_VERSION)
    return [arrays[name].astype(np.float32) for name in sorted(arrays)]


def predict_from_joints(
    joints_px: np.ndarray, net: Path = SHIPPED_NET, opinions: np.ndarray | None = None
) -> np.ndarray:
    """(N,) `PREDICTION`s of (N, 43, 2) joints; all NaN where fewer than `FEWEST_JOINTS` are given.

    `opinions` are their `opinion_features`, where those are known.
    """
    values, middle, spread = features(joints_px.astype(np.float32))
    opinions = np.zeros((len(values), OPINIONS), np.float32) if opinions is None else opinions
    values = np.hstack([values, opinions])
    for depth, layer in enumerate(load_layers(net)):
        values = (values.clip(0) if depth else values) @ layer[:-1] + layer[-1]
    values[np.isfinite(joints_px).all(axis=2).sum(axis=1) < FEWEST_JOINTS] = np.nan
    logits, ground, ahead, log_length, steepness = np.split(values, [4, 6, 8, 9], axis=1)
    predictions = np.zeros(len(values), PREDICTION)
    predictions["shapes"] = softmax(logits + opinions[:, -len(POSTURES) :], axis=1)
    predictions["ground_px"], predictions["ahead_px"] = middle + spread * ground, spread * ahead
    predictions["length_px"], predictions["steepness"] = (spread * np.exp(log_length))[:, 0], steepness[:, 0]
    predictions["trunk_px"] = joints_px[:, :3].mean(axis=1)
    return predictions
