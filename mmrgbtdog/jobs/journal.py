"""The record of finished work that lets a long job resume, run in shards, and keep off earlier results."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.jobs.shard_folders import FINISHED, finished_shards, shard_folder
from mmrgbtdog.shard import Shard

JOURNAL_NAME = ".journal.jsonl"


def protect_result(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another --out, or add --overwrite.")


class Journal:
    """One JSON line for the job's settings, then one for each finished item, in `out_dir`.

    Opening it continues an interrupted job that had the same `settings`. Unless `overwrite` is set,
    it refuses a folder that holds any of `results` or another job's unfinished work.

    The job writes its files in `folder`. While earlier results are in `out_dir`, that is a hidden
    folder, which `finish` empties over them.

    A `shard` has a hidden folder and a journal to itself, so shards share no file. Opened with no shard,
    the journal takes over their items and files, in order, as if it had been interrupted after the last.
    `inputs` is whatever decides each shard's share, beyond `settings`.

    Two jobs in one `out_dir` need a `prefix` for their hidden names, such as ".videos".
    """

    def __init__(
        self,
        out_dir: Path,
        settings: dict[str, Any],
        results: Sequence[str],
        overwrite: bool = False,
        shard: Shard | None = None,
        inputs: Any = None,
        prefix: str = "",
    ) -> None:
        if out_dir.is_file():
            raise InputError(f"{out_dir} is a file. Give a folder as --out.")
        self.shard, self._out_dir, self._overwrite = shard, out_dir, overwrite
        self._path, self._waiting, self._shards, self._merging = (
            out_dir / (prefix + name) for name in (JOURNAL_NAME, ".unfinished", ".shards", ".merging")
        )
        self._earlier = [out_dir / name for name in results if _holds_something(out_dir / name)]
        shard_header = _line(settings | {"list of inputs": hashlib.sha256(_line(inputs)).hexdigest()})
        if shard:
            self.folder = self._open_shard(shard, shard_header)
        else:
            self.folder = self._open_whole(_line(settings), shard_header)

    def _open_shard(self, shard: Shard, header: bytes) -> Path:
        if not self._overwrite and self._path.exists() and any(True for _ in self):
            raise InputError(
                f"{self._out_dir} holds an unfinished job that is not in shards. "
                "Finish it without --shard, choose another --out, or add --overwrite."
            )
        folder = shard_folder(self._shards, shard)
        self._path = folder / JOURNAL_NAME
        if not self._resume(header):
            self._refuse_earlier_results()
            _remove(folder)
            self._begin(header)
        return folder

    def _open_whole(self, header: bytes, shard_header: bytes) -> Path:
        # Shards may still be running, so not even `overwrite` discards them.
        shards = finished_shards(self._shards, JOURNAL_NAME, shard_header) if self._shards.exists() else []
        if shards or not self._resume(header):
            if not shards:
                self._refuse_earlier_results()
            _remove(self._waiting, self._merging)
            if self._earlier:
                self._waiting.mkdir()
            self._begin(header, [shard / JOURNAL_NAME for shard in shards])
        if shards:
            self._shards.rename(self._merging)
        folder = self._waiting if self._waiting.exists() else self._out_dir
        for shard in self._merging.glob("*-of-*"):
            _move_files(shard, folder)
        return folder

    def _refuse_earlier_results(self) -> None:
        for result in self._earlier:
            protect_result(result, self._overwrite)

    def _begin(self, header: bytes, journals: Sequence[Path] = ()) -> None:
        with atomic_path(self._path) as partial, partial.open("wb") as file:
            file.write(header)
            for journal in journals:
                file.writelines(_item_lines(journal))

    def _resume(self, header: bytes) -> bool:
        # `overwrite` starts again, but never in the middle of a merge: that would discard every shard.
        merging = not self.shard and self._merging.exists()
        if not self._path.exists() or (self._overwrite and not merging):
            return False
        with self._path.open("r+b") as lines:
            if lines.readline() != header:
                # A job that failed before its first item has nothing to lose.
                if self._overwrite or not lines.readline():
                    return False
                raise InputError(
                    f"{self._out_dir} holds an unfinished job with other inputs or settings. "
                    "Repeat that command to finish it, choose another --out, or add --overwrite."
                )
            # A power cut can leave zeros among the last lines. The work from there on is done again.
            lines.truncate(len(header) + sum(map(len, takewhile(_is_json, _item_lines(self._path)))))
        return True

    def __iter__(self) -> Iterator[Any]:
        """The finished items, oldest first."""
        try:
            yield from map(json.loads, _item_lines(self._path))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self._path} is damaged. Repeat the command to redo what was lost.") from error

    def append(self, item: Any) -> None:
        """Record an item, once the files that belong to it are written."""
        with self._path.open("a", encoding="utf-8") as lines:
            lines.write(json.dumps(item) + "\n")

    def finish(self) -> None:
        """Call once the final results are written. A shard writes none, and calls this at its end."""
        if self.shard:
            (self.folder / FINISHED).touch()
        else:
            _move_files(self._waiting, self._out_dir)
            _remove(self._waiting, self._merging)
            self._path.unlink()


def _holds_something(result: Path) -> bool:
    """A job that read nothing can leave an empty folder, which must not block the corrected command."""
    return any(result.iterdir()) if result.is_dir() else result.exists()


def _line(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, default=str).encode() + b"\n"


def _item_lines(journal: Path) -> Iterator[bytes]:
    with journal.open("rb") as lines:
        lines.readline()
        # A kill can leave half a line.
        yield from (line for line in lines if line.endswith(b"\n"))


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _move_files(source: Path, target: Path) -> None:
    """The deepest go first, so that an index at the top arrives after the files that it lists."""
    for folder, _, names in os.walk(source, topdown=False):
        destination = target / Path(folder).relative_to(source)
        for name in sorted(set(names) - {JOURNAL_NAME, FINISHED}):
            destination.mkdir(parents=True, exist_ok=True)
            shutil.move(Path(folder, name), destination / name)


def _remove(*folders: Path) -> None:
    for folder in filter(Path.exists, folders):
        shutil.rmtree(folder)
