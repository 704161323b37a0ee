"""Telling whether a job's input has changed since it was interrupted."""

import hashlib
from pathlib import Path


def digest(path: str | Path) -> str:
    """The hash of a file's content, or a folder's whole path."""
    path = Path(path)
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else str(path.resolve())
