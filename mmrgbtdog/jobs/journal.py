"""A file of JSON lines that only grows, and that a kill or a power cut leaves readable."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any


class Journal:
    """Opening it drops a broken line and all after it, so the work from there on is done again."""

    def __init__(self, path: Path) -> None:
        self._path, self._size = path, 0
        with path.open("a+b") as lines:
            lines.seek(0)
            for line in lines:
                if not _is_whole(line):
                    lines.truncate(self._size)
                    break
                self._size += len(line)

    def append(self, entry: Any) -> int:
        """Add an entry, and give its place."""
        place, line = self._size, json.dumps(entry).encode() + b"\n"
        with self._path.open("ab") as lines:
            lines.write(line)
        self._size += len(line)
        return place

    def read(self, place: int) -> Any:
        with self._path.open("rb") as lines:
            lines.seek(place)
            return json.loads(lines.readline())

    def items(self) -> Iterator[tuple[int, Any]]:
        """Each entry's place and the entry, oldest first."""
        place = 0
        with self._path.open("rb") as lines:
            for line in lines:
                yield place, json.loads(line)
                place += len(line)

    def __iter__(self) -> Iterator[Any]:
        return (entry for _, entry in self.items())


def _is_whole(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return line.endswith(b"\n")
