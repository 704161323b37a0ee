"""Telling whether a job's input has changed since it was interrupted."""

import hashlib
from pathlib import Path


def digest(path: str | Path) -> str:
    """The hash of a file's content, or a folder's whole path."""
    path = Path(path)
    if not path.is_file():
        return str(path.resolve())
    hashed = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            hashed.update(block)
    return hashed.hexdigest()
