"""A video's part masks: one SQLite table of small PNGs, each with its place in its frame."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.sqlite_files import open_read_only
from mmrgbtdog.io.video import MAX_FRAME_PIXELS

FORMAT_VERSION = 1
_TABLES = f"""
PRAGMA journal_mode = OFF;
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE video (frames INTEGER, width INTEGER, height INTEGER);
CREATE TABLE masks (frame INTEGER, dog INTEGER, x INTEGER, y INTEGER, png BLOB, PRIMARY KEY (frame, dog));
"""


@dataclass(frozen=True)
class Patch:
    """One dog's part labels as a grey PNG whose top left pixel is (x, y) of the frame."""

    x: int
    y: int
    png: bytes

    @classmethod
    def of(cls, labels: np.ndarray, x: int = 0, y: int = 0) -> "Patch":
        return cls(x, y, cv2.imencode(".png", labels)[1].tobytes())

    @property
    def labels(self) -> np.ndarray:
        return cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_GRAYSCALE)

    def relabelled(self, table: np.ndarray) -> "Patch":
        """With each label replaced through a (256,) uint8 table."""
        return replace(self.of(cv2.LUT(self.labels, table)), x=self.x, y=self.y)

    def paste(self, part_map: np.ndarray) -> None:
        """Draw into a frame's part map, behind what is there."""
        labels = self.labels
        window = part_map[self.y : self.y + labels.shape[0], self.x : self.x + labels.shape[1]]
        np.copyto(window, labels, where=window == 0)


def write_part_masks(
    path: Path, frames: int, width: int, height: int, masks: Iterable[tuple[int, int, Patch]]
) -> None:
    """Write (frame, dog, patch) triples, in flat memory."""
    with atomic_path(path) as partial, closing(sqlite3.connect(partial)) as database:
        try:
            database.executescript(_TABLES)
            database.execute("INSERT INTO video VALUES (?, ?, ?)", (frames, width, height))
            rows = ((frame, dog, patch.x, patch.y, patch.png) for frame, dog, patch in masks)
            database.executemany("INSERT INTO masks VALUES (?, ?, ?, ?, ?)", rows)
            database.commit()
        except sqlite3.OperationalError as error:  # SQLite hides the system's own error.
            raise InputError(f"{path}: {error}. Free some space, or choose another `out`.") from error


class PartMasks:
    """A video's part masks. Frames may be read in any order.

    Args:
        path: A `.parts.sqlite` that `predict_files` or `track_video` wrote.

    Example:
        `with mmrgbtdog.PartMasks("results/walk.parts.sqlite") as masks: labels = masks.frame(0)`
    """

    def __init__(self, path: Path | str) -> None:
        self._path = Path(path)
        if not self._path.is_file():
            raise InputError(f"{path}: no such file. Give a .parts.sqlite that `mmrgbtdog predict` wrote.")
        self._database = open_read_only(self._path)
        check_format(path, "part masks", self._query("PRAGMA user_version")[0][0], FORMAT_VERSION)
        sizes = self._query("SELECT frames, width, height FROM video")
        counts = len(sizes) == 1 and all(isinstance(count, int) and count > 0 for count in sizes[0])
        if not counts or sizes[0][1] * sizes[0][2] > MAX_FRAME_PIXELS:
            raise self._damaged()
        self.frames, self.width, self.height = sizes[0]

    def frame(self, index: int, dog: int | None = None) -> np.ndarray:
        """(H, W) uint8 part labels of all dogs, or of the one at place `dog` in the CSV, from 0."""
        if not 0 <= index < self.frames:
            raise IndexError(f"{self._path} has frames 0 to {self.frames - 1}, not {index}.")
        part_map = np.zeros((self.height, self.width), np.uint8)
        rows = self._query("SELECT dog, x, y, png FROM masks WHERE frame = ? ORDER BY dog", int(index))
        try:
            for its_dog, *patch in rows:
                if dog in (None, its_dog):
                    Patch(*patch).paste(part_map)
        except (AttributeError, TypeError, ValueError, cv2.error) as error:
            raise self._damaged() from error
        return part_map

    def _query(self, statement: str, *values: int) -> list[tuple]:
        try:
            return self._database.execute(statement, values).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._damaged() from error

    def _damaged(self) -> InputError:
        return InputError(f"{self._path}: damaged, or not part masks. Run `mmrgbtdog predict` again.")

    def __enter__(self) -> "PartMasks":
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()
