"""The pose prior's weights file: a versioned `.npz` that both torch and plain numpy code read."""

from pathlib import Path

import numpy as np

from mmrgbtdog.body.motion.performance import MOTION_CLASSES
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.schema import JOINTS, PARENTS
from mmrgbtdog.zoo import ZOO

SHIPPED_PRIOR = ZOO / "pose_prior.npz"
# The root's rotation is kept apart, and the last joint of a chain has no bone to turn.
MOVING_JOINTS = [joint for joint in range(1, len(JOINTS)) if joint in PARENTS]
# The rows of the cluster arrays. A prior that was trained on capture alone has only the first six.
PRIOR_CLASSES = (*MOTION_CLASSES, "curl", "sprawl", "squat", "rear")
FORMAT_VERSION, _FORMAT_PREFIX = 1, "pose prior "


def write_prior(path: Path, arrays: dict[str, np.ndarray]) -> None:
    halved = {name: array.astype(np.float16) for name, array in arrays.items()}
    write_arrays(path, format=f"{_FORMAT_PREFIX}{FORMAT_VERSION}", **halved)


def read_prior(path: Path) -> dict[str, np.ndarray]:
    arrays = read_arrays(Path(path), "a pose prior")
    check_format(
        path, "a pose prior", str(arrays.pop("format", "")).partition(_FORMAT_PREFIX)[2], FORMAT_VERSION
    )
    return {name: array.astype(np.float32) for name, array in arrays.items()}
