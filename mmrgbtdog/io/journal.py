"""The record of finished work that lets a long job resume and keeps it off earlier results."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path

JOURNAL_NAME = ".journal.jsonl"


class Journal:
    """One JSON line for the job's settings, then one for each finished item, in `out_dir`.

    Opening it continues an interrupted job that had the same `settings`. Unless `overwrite` is set,
    it refuses a folder that holds any of `results` or another job's unfinished work.
    """

    def __init__(
        self, out_dir: Path, settings: dict[str, Any], results: Sequence[str], overwrite: bool = False
    ) -> None:
        if out_dir.is_file():
            raise InputError(f"{out_dir} is a file. Give a folder as --out.")
        self._path = out_dir / JOURNAL_NAME
        header = json.dumps(settings, sort_keys=True, default=str).encode() + b"\n"
        if self._path.exists() and not overwrite and self._resume(header):
            return
        earlier = [name for name in results if (out_dir / name).exists()]
        if earlier and not overwrite:
            raise InputError(f"{out_dir / earlier[0]} exists. Choose another --out, or add --overwrite.")
        with atomic_path(self._path) as partial:
            partial.write_bytes(header)

    def _resume(self, header: bytes) -> bool:
        with self._path.open("r+b") as lines:
            if lines.readline() != header:
                if not lines.readline():
                    return False  # A job that failed before its first item has nothing to lose.
                raise InputError(
                    f"{self._path.parent} holds an unfinished job with other inputs or settings. "
                    "Repeat that command to finish it, choose another --out, or add --overwrite."
                )
            # A kill can leave half a line.
            lines.truncate(len(header) + sum(len(line) for line in lines if line.endswith(b"\n")))
        return True

    def __iter__(self) -> Iterator[Any]:
        """The finished items, oldest first."""
        with self._path.open("rb") as lines:
            next(lines)
            yield from map(json.loads, lines)

    def append(self, item: Any) -> None:
        """Record an item, once the files that belong to it are written."""
        with self._path.open("a", encoding="utf-8") as lines:
            lines.write(json.dumps(item) + "\n")

    def finish(self) -> None:
        """Call once the final results are written."""
        self._path.unlink()
