"""Reading MMEngine checkpoints without running any code that they may hold."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.arrays import unpacked_bytes
from mmrgbtdog.io.links import link_target

MAX_CHECKPOINT_BYTES = 2**33


class _Inert:
    """Takes the place of MMEngine's log history where MMEngine is not loaded."""


def _statistic(owner: type, name: str) -> None:
    """Takes the place of `getattr`, which log histories pickle to name their own statistics."""


def _empty_array(*_: Any) -> np.ndarray:
    """Takes the place of `ndarray` and its rebuilder, which could read the file's bytes as pointers."""
    return np.empty(0)


def _no_bytes() -> bytes:
    """Takes the place of `bytes`, which an empty array pickles, and which could be given a size."""
    return b""


def _numeric_type(code: str, *_: Any) -> np.dtype:
    """Takes the place of `dtype`, so that no array holds objects."""
    if np.dtype(code).kind not in "biuf":
        raise pickle.UnpicklingError(f"arrays of {code} are not read")
    return np.dtype(code, copy=True)


def _plain_numpy() -> list[Any]:
    rebuild_scalar = np.float64(0).__reduce__()[0]
    return [
        # torch fills in only listed types. Every name in a pickle has a dot, so none can call these.
        (np.ndarray, "array"),
        *((type(np.dtype(code)), f"dtype {code}") for code in "?bBhHiIlLqQefd"),
        (_numeric_type, "numpy.dtype"),
        (_empty_array, "numpy.ndarray"),
        (_no_bytes, "builtins.bytes"),
        *((_empty_array, f"numpy.{core}.multiarray._reconstruct") for core in ("core", "_core")),
        *((rebuild_scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")),
    ]


def read_checkpoint(path: Path, map_location: Any = "cpu", history_class: type = _Inert) -> dict[str, Any]:
    """Tensors, numeric arrays, primitives and log histories (as `history_class`) load; nothing else does."""
    path = link_target(path)
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint. Check its name and folder.")
    allowed = [
        *_plain_numpy(),
        (history_class, "mmengine.logging.history_buffer.HistoryBuffer"),
        (_statistic, "builtins.getattr"),
    ]
    try:
        if zipfile.is_zipfile(path) and unpacked_bytes(path) > MAX_CHECKPOINT_BYTES:
            raise InputError(
                f"{path}: it unpacks to over {MAX_CHECKPOINT_BYTES >> 30} GiB. Give a smaller model."
            )
        with torch.serialization.safe_globals(allowed):
            checkpoint = torch.load(path, map_location, weights_only=True)
    except InputError:
        raise
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path}: not a checkpoint, or one that holds code, which is never run. "
            "Use one that tools/train.py wrote."
        ) from error
    except Exception as error:  # A damaged file can fail anywhere in torch's reader, with any type.
        check_memory(error, path)
        raise InputError(f"{path}: damaged, or not a checkpoint. Copy or download it again.") from error
    if not isinstance(checkpoint, dict):
        raise InputError(f"{path}: not a checkpoint. Use one that tools/train.py wrote.")
    return checkpoint
