"""Searching folders for files."""

import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from mmrgbtdog.errors import InputError

MAX_FOLDER_DEPTH = 100
# Where file servers and operating systems keep previews, snapshots and deleted files.
_SYSTEM_FOLDERS = {
    *("@eadir", "@ssrecmeta", "@tmp", "#recycle", "#snapshot"),  # Synology
    *("@recycle", "@recently-snapshot", "@transcode", "@__thumb"),  # QNAP
    *("$recycle.bin", "recycler", "system volume information", "__macosx", "lost+found", "lost.dir"),
}
Paths = Iterable[str | Path] | str | Path  # one or several


def as_paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | Path) else [Path(path) for path in given]


def find_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Every file under `folder` with one of the lower-case `suffixes`, in any case, sorted.

    Links to folders are followed. Hidden files and folders (such as macOS's `._*`) are left out, and so
    are a system's own (such as Synology's `@eaDir`).
    """
    files = _walk(folder, ()) if folder.is_dir() else ()
    return sorted((path for path in files if path.suffix.lower() in suffixes), key=_path_order)


def natural_order(name: str) -> list[str | int]:
    """A key for sorting, which puts 9 before 10."""
    return [
        int(piece) if index % 2 else piece.lower() for index, piece in enumerate(re.split(r"(\d+)", name))
    ]


def _path_order(path: Path) -> list[str]:
    """The order of paths themselves, which are slow to compare."""
    return os.path.normcase(path).split(os.sep)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if len(above) > MAX_FOLDER_DEPTH:
        raise InputError(f"{above[0]}: folders nest over {MAX_FOLDER_DEPTH} deep. Name one further down.")
    real = folder.resolve()
    if any(ancestor.is_relative_to(real) for ancestor in above):
        return  # A link back up would never end.
    try:
        with os.scandir(folder) as entries:
            shown = [entry for entry in entries if not entry.name.startswith(".")]
    except PermissionError:
        warnings.warn(f"{folder}: not searched, for lack of permission.", stacklevel=1)
        return
    for entry in shown:
        path = folder / entry.name
        if not (path.is_dir() if entry.is_symlink() else entry.is_dir()):
            yield path
        elif entry.name.lower() not in _SYSTEM_FOLDERS:
            yield from _walk(path, (*above, real))
