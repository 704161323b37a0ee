"""Searching folders for files."""

import warnings
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from mmrgbtdog.errors import InputError

MAX_FOLDER_DEPTH = 100
Paths = Iterable[str | Path] | str | Path  # one or several


def as_paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | Path) else [Path(path) for path in given]


def find_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Every file under `folder` with one of the lower-case `suffixes`, in any case, sorted.

    Links to folders are followed. Hidden files and folders (such as macOS's `._*`) are left out.
    """
    files = _walk(folder, ()) if folder.is_dir() else ()
    return sorted(path for path in files if path.suffix.lower() in suffixes)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if len(above) > MAX_FOLDER_DEPTH:
        raise InputError(f"{above[0]}: folders nest over {MAX_FOLDER_DEPTH} deep. Name one further down.")
    real = folder.resolve()
    if any(ancestor.is_relative_to(real) for ancestor in above):
        return  # A link back up would never end.
    try:
        shown = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except PermissionError:
        warnings.warn(f"{folder}: not searched, for lack of permission.", stacklevel=1)
        return
    for path in shown:
        yield from _walk(path, (*above, real)) if path.is_dir() else [path]
