"""Files that may be gzipped, whose size on disk says nothing of their content's."""

import gzip
import zlib
from pathlib import Path

from mmrgbtdog.errors import InputError


def read_unzipped(path: Path, max_bytes: int, remedy: str) -> bytes:
    """The content, unzipped if the name ends in `.gz`. `remedy` is for a file of over `max_bytes`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            file.seek(max_bytes)  # takes no memory, unlike reading up to there
            if file.read(1):
                raise InputError(f"{path} holds over {max_bytes // 10**6} MB. {remedy}")
            file.seek(0)
            return file.read()
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file. Check its name and folder.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: not a whole gzip file ({error}). Copy it again.") from error
