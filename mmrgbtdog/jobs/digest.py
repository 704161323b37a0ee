"""Hashes that tell whether a file, a step's inputs or the program itself has changed."""

import hashlib
import json
import os
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.io.folders import find_files

_SAMPLE_BYTES = 8192


def digest(path: str | Path) -> str:
    """The SHA-256 of a file's whole content. A folder of labels gives the `fingerprint` of its tables."""
    if os.path.isdir(path):
        return fingerprint(find_files(Path(path), (".txt", ".csv", ".h5", ".yaml")))
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(2**20):
            hashed.update(block)
    return hashed.hexdigest()


def fingerprint(*values: Any) -> str:
    """A short hash of anything that JSON holds, and of arrays and dataclasses.

    A `Path` stands for its file, not its name: the size, the time of change, and the first and last bytes.
    Reading the whole of a week's video would take as long as tracking it.
    """
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=_plain).encode()).hexdigest()[:24]


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return _sample(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if is_dataclass(value):
        return vars(value)
    raise TypeError(f"A {type(value).__name__} has no fingerprint.")


def _sample(path: Path) -> Any:
    if not path.is_file():
        return None
    try:
        with path.open("rb", buffering=0) as file:
            status, head = os.fstat(file.fileno()), file.read(_SAMPLE_BYTES)
            file.seek(max(status.st_size - _SAMPLE_BYTES, 0))
            ends = hashlib.sha256(head + file.read(_SAMPLE_BYTES)).hexdigest()
    except PermissionError:  # Its reader will say so.
        return None
    return status.st_size, status.st_mtime_ns, ends


@cache
def program_digest() -> str:
    """Of our source and the names of the shipped weights: installs from git share one version number."""
    package = Path(__file__).parents[1]
    sources = [digest(path) for path in sorted(package.rglob("*.py"))]
    return fingerprint(sources, sorted(path.name for path in package.glob("zoo/*-*")))
