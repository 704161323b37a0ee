"""Opening an SQLite file for reading, wherever it lies."""

import sqlite3
from pathlib import Path, PurePath
from urllib.parse import quote


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses the host that `Path.as_uri` makes of a Windows share, so the host goes in the path."""
    slashed = path.as_posix()
    rooted = slashed if slashed.startswith("/") else f"/{slashed}"
    return "file://" + quote(rooted, safe="/:", errors="surrogateescape")


def open_read_only(path: Path) -> sqlite3.Connection:
    """A connection that takes no lock and writes nothing beside the file. Threads may use it in turn."""
    return sqlite3.connect(f"{sqlite_uri(path.absolute())}?immutable=1", uri=True, check_same_thread=False)
