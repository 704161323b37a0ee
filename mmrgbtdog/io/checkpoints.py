"""Reading MMEngine checkpoints without running any code that they may hold."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mmrgbtdog.errors import InputError


class _Inert:
    """Takes the place of MMEngine's log history where MMEngine is not loaded."""


def _statistic(owner: type, name: str) -> None:
    """Takes the place of `getattr`, which log histories pickle to name their own statistics."""


def _plain_numpy() -> list[Any]:
    rebuild_array, rebuild_scalar = np.zeros(1).__reduce__()[0], np.float64(0).__reduce__()[0]
    return [
        np.ndarray,
        np.dtype,
        *{type(np.dtype(code)) for code in "?bBhHiIlLqQefd"},
        *((rebuild_array, f"numpy.{core}.multiarray._reconstruct") for core in ("core", "_core")),
        *((rebuild_scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")),
    ]


def read_checkpoint(path: Path, map_location: Any = "cpu", history_class: type = _Inert) -> dict[str, Any]:
    """Tensors, numeric arrays, primitives and log histories (as `history_class`) load; nothing else does."""
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint. Check its name and folder.")
    allowed = [
        *_plain_numpy(),
        (history_class, "mmengine.logging.history_buffer.HistoryBuffer"),
        (_statistic, "builtins.getattr"),
    ]
    try:
        with torch.serialization.safe_globals(allowed):
            checkpoint = torch.load(path, map_location, weights_only=True)
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path}: not a checkpoint, or one that holds code, which is never run. "
            "Use one that tools/train.py wrote."
        ) from error
    except Exception as error:  # A damaged file can fail anywhere in torch's reader, with any type.
        raise InputError(f"{path}: damaged, or not a checkpoint. Copy or download it again.") from error
    if not isinstance(checkpoint, dict):
        raise InputError(f"{path}: not a checkpoint. Use one that tools/train.py wrote.")
    return checkpoint
