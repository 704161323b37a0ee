"""The pose prior's weights file: a versioned `.npz` that both torch and plain numpy code read."""

from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.schema import JOINTS, PARENTS
from mmrgbtdog.zoo import ZOO

SHIPPED_PRIOR = ZOO / "pose_prior.npz"
# The root's rotation is kept apart, and the last joint of a chain has no bone to turn.
MOVING_JOINTS = [joint for joint in range(1, len(JOINTS)) if joint in PARENTS]
_FORMAT = "pose prior 1"


def write_prior(path: Path, arrays: dict[str, np.ndarray]) -> None:
    write_arrays(path, format=_FORMAT, **{name: array.astype(np.float16) for name, array in arrays.items()})


def read_prior(path: Path) -> dict[str, np.ndarray]:
    arrays = read_arrays(Path(path), "a pose prior")
    if str(arrays.pop("format", "")) != _FORMAT:
        raise InputError(f"{path} is not in the format '{_FORMAT}'. Make it with tools/train_pose_prior.py.")
    return {name: array.astype(np.float32) for name, array in arrays.items()}
