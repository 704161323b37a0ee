"""`segments.csv` and `labels.csv`: seven segments a frame, in pixels."""

import csv
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.tables import TableRow, as_text, read_table

SEGMENT_PARTS = ("torso", "head", "tail", "front_left", "front_right", "rear_left", "rear_right")
_COORDINATES = ("x0", "y0", "x1", "y1")
_METRES = ("x0_m", "y0_m", "z0_m", "x1_m", "y1_m", "z1_m")
_COLUMNS = ("frame", "time_s", "part", *_COORDINATES)


@dataclass(frozen=True)
class SegmentRow:
    """One frame. `segments` is (7, 2, 2): part, start or end, x or y; NaN for a part that is not seen.

    `segments_m`, where a table has it, is (7, 2, 3): the same ends in the pen's floor frame.
    """

    frame: int
    time_s: float
    segments: np.ndarray
    tags: Mapping[str, object] = field(default_factory=dict)
    segments_m: np.ndarray | None = None


def write_segments(path: Path, rows: Iterable[SegmentRow]) -> None:
    """Write seven lines a row, as the rows arrive. The first row's tags name the further columns."""
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        tag_names = None
        for row in rows:
            if tag_names is None:
                tag_names = list(row.tags)
                writer.writerow([*_COLUMNS, *tag_names, *(() if row.segments_m is None else _METRES)])
            tags = [_tag_cell(row.tags[name]) for name in tag_names]
            metres = [[]] * len(SEGMENT_PARTS) if row.segments_m is None else _cells(row.segments_m, 3)
            for part, cells, cells_m in zip(SEGMENT_PARTS, _cells(row.segments, 2), metres, strict=True):
                writer.writerow([row.frame, f"{row.time_s:.6f}", part, *cells, *tags, *cells_m])
        if tag_names is None:
            writer.writerow(_COLUMNS)


def _tag_cell(tag: object) -> object:
    return as_text(str(tag)) if isinstance(tag, str | Path) else tag


def _cells(segments: np.ndarray, decimals: int) -> list[list[str]]:
    return [
        [""] * len(ends) if math.isnan(sum(ends)) else [f"{value:.{decimals}f}" for value in ends]
        for ends in segments.reshape(len(segments), -1).tolist()
    ]


def read_segments(path: str | Path) -> list[SegmentRow]:
    """Read a dog's seven body segments in each frame of a depth recording.

    Args:
        path: A `segments.csv` or `labels.csv`. A part with no line counts as not seen.

    Returns:
        A `SegmentRow` for each frame, in rising order.

    Example:
        `mmrgbtdog.read_segments("night/segments.csv")[0].segments` is (7, 2, 2), in pixels.
    """
    rows: dict[int, SegmentRow] = {}
    given = set()
    for line in read_table(Path(path), _COLUMNS):
        frame, part = _frame_and_part(line)
        if (frame, part) in given:
            raise InputError(f"{line.place}: frame {frame} has a second {part}. Keep one.")
        given.add((frame, part))
        ends = np.array([line.number(name) for name in _COORDINATES])
        if 0 < np.isnan(ends).sum() < 4:
            raise InputError(f"{line.place}: some coordinates are empty. Give all four, or none.")
        if frame not in rows:
            tags = {name: cell for name, cell in line.cells.items() if name not in ("", *_COLUMNS, *_METRES)}
            unseen = np.full((len(SEGMENT_PARTS), 2, 2), np.nan)
            unseen_m = (
                np.full((len(SEGMENT_PARTS), 2, 3), np.nan) if line.cells.keys() >= {*_METRES} else None
            )
            rows[frame] = SegmentRow(frame, line.number("time_s"), unseen, tags, unseen_m)
        if line.cells.get("split", "").lower() not in ("", str(rows[frame].tags.get("split")).lower()):
            raise InputError(f"{line.place}: frame {frame} has another split on its first row. Give it one.")
        rows[frame].segments[SEGMENT_PARTS.index(part)] = ends.reshape(2, 2)
        if (segments_m := rows[frame].segments_m) is not None:
            segments_m[SEGMENT_PARTS.index(part)].flat = [line.number(name) for name in _METRES]
    return [rows[frame] for frame in sorted(rows)]


def _frame_and_part(line: TableRow) -> tuple[int, str]:
    frame = line.number("frame")
    if not (0 <= frame < 2**53 and frame.is_integer()):
        raise InputError(f"{line.place}: frame is {line.cells['frame']!r}. Count frames from 0.")
    part = line.cells["part"].lower().replace(" ", "_")
    if part not in SEGMENT_PARTS:
        raise InputError(f"{line.place}: no part is called {part!r}. Use {', '.join(SEGMENT_PARTS)}.")
    return int(frame), part
