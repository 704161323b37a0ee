"""The motion prior: which poses a dog takes, how they change, and what a paw's path says about its leg.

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
from mmrgbtdog.body.motion.pose_variation import mirror
from mmrgbtdog.body.motion.tail import TAIL
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.schema import JOINTS
from mmrgbtdog.zoo import ZOO

FORMAT_VERSION = 1
SHIPPED_MOTION_PRIOR = ZOO / "motion_prior.npz"
_LAGS_S = np.array([-5, -3, -2, -1, 1, 2, 3, 5]) / FPS
# For each leg: the one across from it, the one on its own side, and the diagonal one.
_OTHER_LEGS = np.array([[1, 2, 3], [0, 3, 2], [3, 0, 1], [2, 1, 0]])
PATH_FEATURES = 2 * len(_LAGS_S) + 3  # the first features, which tell of a paw's own path alone
# The angles that follow from the paws' paths: each leg's from its own paw, and the body's sway from all four.
STRIDE_ANGLES = np.zeros((5, len(JOINTS), 3), bool)
for _leg, _joints in enumerate(LEGS):
    STRIDE_ANGLES[_leg, _joints[0] - (_leg < 2) : _joints[-1]] = True
STRIDE_ANGLES[4, [0, 1, 2, *TAIL[:-1]], ::2] = True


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
    stride_input: np.ndarray  # and of one that gives a left leg's share of a pose
    stride_hidden: np.ndarray
    stride_output: np.ndarray
    stride_covariance: np.ndarray  # (129, 129) of true poses about those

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

    def contacts(self, features: np.ndarray) -> np.ndarray:
        """(T, 4) the chance that each paw is planted, from `paw_features`."""
        layers = self.contact_input, self.contact_hidden, self.contact_output
        return expit(_perceptron(features, layers))[..., 0]

    def stride_poses(self, features: np.ndarray) -> np.ndarray:
        """(T, 43, 3) the `STRIDE_ANGLES` with which a dog's paws would take the paths of `paw_features`.

        No leg's angles depend on another leg, so a limp is neither copied nor evened out.
        """
        layers = self.stride_input, self.stride_hidden, self.stride_output
        shares = _perceptron(features[..., :PATH_FEATURES], layers).reshape(len(features), 4, -1, 3)
        shares *= STRIDE_ANGLES[[0, 0, 2, 2]] | STRIDE_ANGLES[4]
        return shares[:, ::2].sum(1) + mirror(shares[:, 1::2].sum(1))

    def save(self, path: Path) -> None:
        arrays = {name: array.astype(np.float32) for name, array in asdict(self).items()}
        write_arrays(path, format_version=FORMAT_VERSION, **arrays)


def _perceptron(values: np.ndarray, layers: tuple[np.ndarray, ...]) -> np.ndarray:
    for layer in layers[:-1]:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    return values @ layers[-1][:-1] + layers[-1][-1]


def paw_features(time_s: np.ndarray, joints: np.ndarray) -> np.ndarray:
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
        np.broadcast_to([[1], [1], [-1], [-1]], (len(paws), 4, 1)),
        8 * (legs[:, :, 3] - legs[:, :, 2]),
        10 * (paws[:, :, None, 1] - paws[:, _OTHER_LEGS, 1]),
        10 * velocities[:, _OTHER_LEGS, 0],
    ]
    return np.concatenate(columns, 2)


@cache
def load_motion_prior(path: Path = SHIPPED_MOTION_PRIOR) -> MotionPrior:
    arrays = read_arrays(path, "a motion prior")
    check_format(path, "a motion prior", arrays.get("format_version"), FORMAT_VERSION)
    return MotionPrior(*(arrays[field.name].astype(float) for field in fields(MotionPrior)))
