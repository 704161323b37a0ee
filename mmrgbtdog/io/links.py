"""Symbolic links as Git leaves them on Windows: files that hold the target's name."""

import os
from pathlib import Path

_LONGEST_NAME_BYTES = 255


def link_target(path: Path) -> Path:
    """The file beside `path` that it names, if that name is all it holds; otherwise `path`."""
    if not (os.path.isfile(path) and path.stat().st_size <= _LONGEST_NAME_BYTES):
        return path
    name = path.read_text("utf-8", "replace")
    beside = Path(name).name == name and name.endswith(path.suffix) and os.path.isfile(path.parent / name)
    return path.parent / name if beside else path
