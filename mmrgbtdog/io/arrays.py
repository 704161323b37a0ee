"""Named arrays in an `.npz` file, which never holds code."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path

MAX_ARRAY_BYTES = 2**31


def write_arrays(path: Path, **arrays: Any) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, **arrays)


def read_arrays(path: Path, kind: str) -> dict[str, np.ndarray]:
    """Every array of the file. `kind` says in messages what it should be, such as "a body model"."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Give the path of {kind}.")
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                members = archive.infolist()
                if sum(member.file_size for member in members) <= MAX_ARRAY_BYTES:
                    return {
                        member.filename.removesuffix(".npy"): np.lib.format.read_array(archive.open(member))
                        for member in members
                    }
        except Exception as error:  # Damage fails in zipfile, zlib or numpy's header parser, with any type.
            raise InputError(f"{path}: damaged, or not {kind}. Copy it again, or give another.") from error
    raise InputError(f"{path}: it unpacks to over {MAX_ARRAY_BYTES >> 30} GiB, too much for {kind}.")
