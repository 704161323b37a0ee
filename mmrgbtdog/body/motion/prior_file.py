"""The pose prior's weights file: a versioned `.npz` that both torch and plain numpy code read."""

import zipfile
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.schema import JOINTS, PARENTS
from mmrgbtdog.zoo import ZOO

SHIPPED_PRIOR = ZOO / "pose_prior.npz"
# The root's rotation is kept apart, and the last joint of a chain has no bone to turn.
MOVING_JOINTS = [joint for joint in range(1, len(JOINTS)) if joint in PARENTS]
_FORMAT = "pose prior 1"


def write_prior(path: Path, arrays: dict[str, np.ndarray]) -> None:
    halves: dict = {name: array.astype(np.float16) for name, array in arrays.items()}
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, format=_FORMAT, **halves)


def read_prior(path: Path) -> dict[str, np.ndarray]:
    refusal = InputError(f"{path} is not in the format '{_FORMAT}'. Make it with tools/train_pose_prior.py.")
    try:
        with np.lib.npyio.NpzFile(path, allow_pickle=False) as file:  # type: ignore[arg-type]
            arrays = dict(file)
    except (ValueError, zipfile.BadZipFile) as error:
        raise refusal from error
    if str(arrays.pop("format", "")) != _FORMAT:
        raise refusal
    return {name: array.astype(np.float32) for name, array in arrays.items()}
