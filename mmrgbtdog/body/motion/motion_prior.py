"""The motion prior: which poses a dog takes, how they change, and when a paw is on the floor.

A pose here has the root's tilt in row 0. Its code is its place in a linear space of poses. Mirroring a pose
only changes the signs of some of its code, and every part of the prior treats left and right alike.
"""

from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from scipy.interpolate import interp1d
from scipy.special import expit

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.zoo import ZOO

FORMAT_VERSION = 1
SHIPPED_MOTION_PRIOR = ZOO / "motion_prior.npz"
_LAGS_S = np.array([-5, -3, -2, -1, 1, 2, 3, 5]) / FPS
# For each leg: the one across from it, the one on its own side, and the diagonal one.
_OTHER_LEGS = np.array([[1, 2, 3], [0, 3, 2], [3, 0, 1], [2, 1, 0]])


@dataclass(frozen=True, eq=False)
class MotionPrior:
    """Codes have N numbers. There are K clusters of poses, each of which also stands for its mirror image."""

    mean_pose: np.ndarray  # (43, 3)
    pose_basis: np.ndarray  # (N, 43, 3)
    mirror_signs: np.ndarray  # (N,)
    cluster_shares: np.ndarray  # (K,)
    cluster_means: np.ndarray  # (K, N)
    cluster_covariances: np.ndarray  # (K, N, N)
    slack_covariance: np.ndarray  # (N, N) of the ways in which other dogs differ from the captured one
    rate_covariance: np.ndarray  # (2 N, 2 N) of a code's velocity and acceleration, in seconds
    travel_spreads: np.ndarray  # (3,) of the level, upward and turning accelerations, in metres and radians
    contact_input: np.ndarray  # the layers of a perceptron, each with its biases as the last row
    contact_hidden: np.ndarray
    contact_output: np.ndarray

    def poses(self, codes: np.ndarray) -> np.ndarray:
        """(..., 43, 3) from (..., N) codes."""
        return self.mean_pose + np.tensordot(codes, self.pose_basis, 1)

    def clusters(self, slack: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Shares, means and covariances of the clusters and their mirror images, widened by `slack`."""
        signs, widened = self.mirror_signs, self.cluster_covariances + slack**2 * self.slack_covariance
        return (
            np.tile(self.cluster_shares / 2, 2),
            np.vstack([self.cluster_means, self.cluster_means * signs]),
            np.vstack([widened, widened * np.outer(signs, signs)]),
        )

    def contacts(self, time_s: np.ndarray, joints: np.ndarray) -> np.ndarray:
        """(T, 4) the chance that each paw is planted. The arguments are those of `contact_features`."""
        values = contact_features(time_s, joints)
        for layer in (self.contact_input, self.contact_hidden):
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        return expit(values @ self.contact_output[:-1] + self.contact_output[-1])[..., 0]

    def save(self, path: Path) -> None:
        arrays = {name: array.astype(np.float32) for name, array in asdict(self).items()}
        write_arrays(path, format_version=FORMAT_VERSION, **arrays)


def contact_features(time_s: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """(T, 4, F) how each paw moves under the body. Neither the floor nor the camera need be known.

    `joints` (T, 43, 3) head along +X, upright, in units of the legs' standing height.
    """
    legs = joints[:, LEGS][..., ::2]
    paws = legs[:, :, 3] - legs[:, :, 0].mean(1)[:, None]
    moves = interp1d(time_s, paws, axis=0)(np.clip(time_s + _LAGS_S[:, None], time_s[0], time_s[-1])) - paws
    velocities = moves[len(moves) // 2] - moves[len(moves) // 2 - 1]
    columns = [
        *(moves / (0.3 * np.sqrt(np.abs(_LAGS_S)))[:, None, None, None]),
        4 * (legs[:, :, 3] - legs[:, :, 0] + (0, 1)),
        8 * (legs[:, :, 3] - legs[:, :, 2]),
        10 * (paws[:, :, None, 1] - paws[:, _OTHER_LEGS, 1]),
        10 * velocities[:, _OTHER_LEGS, 0],
        np.broadcast_to([[1], [1], [-1], [-1]], (len(paws), 4, 1)),
    ]
    return np.concatenate(columns, 2)


@cache
def load_motion_prior(path: Path = SHIPPED_MOTION_PRIOR) -> MotionPrior:
    arrays = read_arrays(path, "a motion prior")
    check_format(path, "a motion prior", arrays.get("format_version"), FORMAT_VERSION)
    return MotionPrior(*(arrays[field.name].astype(float) for field in fields(MotionPrior)))
