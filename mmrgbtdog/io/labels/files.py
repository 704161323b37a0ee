"""Opening label files, and turning whatever is wrong inside them into one clear error."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.json_object import strict_json

MAX_BYTES = 2**31
_WRONG_CONTENT = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    OverflowError,
    RecursionError,
    EOFError,
    csv.Error,
)


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Within the block, a missing key or a value of the wrong shape means that `path` is not `kind`."""
    if not path.exists():
        raise InputError(f"{path}: no such label file or folder. Check its name.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: label files over {MAX_BYTES >> 30} GiB are not read. Split it.")
    try:
        yield
    except InputError:
        raise
    except (*_WRONG_CONTENT, IsADirectoryError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: not {kind} ({cause}). Check the file and the format chosen.") from error


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:  # Tidying is slow, and only a file that was edited needs it.
        return json.loads(strict_json(path))


def relative_path(name: str) -> Path:
    """A path from a label file, which may have been written on Windows."""
    if "\0" in name or "\n" in name:
        raise ValueError(f"{name[:80]!r} is no file's name")
    return Path(name.replace("\\", "/"))
