"""Writes that leave either the old file or the whole new one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mmrgbtdog.errors import DISK_FULL, InputError


def protect_result(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another `out`, or add `overwrite=True`.")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden name to write to, with the same suffix; it becomes `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield partial
        if not partial.is_symlink():
            _check_room_is_left(partial)
        partial.replace(path)
    except OSError as error:
        if str(error.filename) == str(partial) or (error.errno in DISK_FULL and not error.filename):
            error.filename = str(path)
        raise
    finally:
        # On a read-only disk even removing what is not there fails.
        if os.path.lexists(partial):
            partial.unlink()


def _check_room_is_left(path: Path) -> None:
    """Pillow and Open3D report success when a full disk cuts a file short. One more byte would not fit."""
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.write(b"\0")
        file.truncate(size)
