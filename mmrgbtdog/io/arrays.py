"""Named arrays in an `.npz` file, which never holds code."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.atomic import atomic_path

MAX_ARRAY_BYTES = 2**31


def unpacked_bytes(path: Path) -> int:
    """The most that reading a zip file can give, from its index alone."""
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def write_arrays(path: Path, **arrays: Any) -> None:
    # On a full disk numpy would leave its archive open, to fail again when it is collected.
    np.savez_compressed(packed := BytesIO(), **arrays)
    with atomic_path(path) as partial:
        partial.write_bytes(packed.getbuffer())


def read_arrays(path: Path, kind: str) -> dict[str, np.ndarray]:
    """Every array of the file. `kind` says in messages what it should be, such as "a body model"."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Give the path of {kind}.")
    with path.open("rb") as file:
        try:
            if unpacked_bytes(path) <= MAX_ARRAY_BYTES:
                with zipfile.ZipFile(file) as archive:
                    return {
                        name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                        for name in archive.namelist()
                    }
        except Exception as error:  # Damage fails in zipfile, zlib or numpy's header parser, with any type.
            check_memory(error, path)
            raise InputError(f"{path}: damaged, or not {kind}. Copy it again, or give another.") from error
    raise InputError(f"{path}: it unpacks to over {MAX_ARRAY_BYTES >> 30} GiB, too much for {kind}.")


def stream_arrays(path: Path, arrays: Iterable[tuple[str, object]], compressed: bool = False) -> None:
    """Write (name, array) pairs as they come, so that only one is in memory."""
    with atomic_path(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, array in arrays:
            entry = zipfile.ZipInfo(f"{name}.npy")  # It carries no date, so equal arrays make equal files.
            entry.compress_type = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
            with archive.open(entry, "w") as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


@contextmanager
def opened_arrays(path: Path, kind: str, maker: str, most_bytes: int) -> Iterator[np.lib.npyio.NpzFile]:
    """The file's arrays, each read when asked for. Any error meanwhile is blamed on the file."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. {maker} writes it.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:  # type: ignore[arg-type]
            if any(part.file_size > most_bytes for part in arrays.zip.filelist):
                raise ValueError("an array is too large")
            yield arrays
    except InputError:
        raise
    except Exception as error:  # Damage fails in zipfile, zlib or numpy's header parser, with any type.
        check_memory(error, path)
        raise InputError(f"{path}: damaged, or not {kind}. Run {maker} again.") from error


def check_shapes(origin: object, arrays: Mapping[str, np.ndarray], shapes: Mapping[str, str]) -> None:
    """Each array of `shapes` holds numbers in a shape such as "V 3". A letter is one size throughout."""
    sizes: dict[str, int] = {}
    for name, shape in shapes.items():
        if name not in arrays:
            raise InputError(f"{origin}: the array {name} is missing. Give a file of the right kind.")
        array, axes = arrays[name], shape.split()
        given = zip(axes, array.shape, strict=False)
        wanted = tuple(int(axis) if axis.isdigit() else sizes.setdefault(axis, size) for axis, size in given)
        if array.dtype.kind not in "biuf" or len(axes) != array.ndim or wanted != array.shape:
            raise InputError(
                f"{origin}: the array {name} is {array.dtype} {array.shape}, "
                f"not numbers shaped ({', '.join(axes)}) to suit the others. Write the file again."
            )
