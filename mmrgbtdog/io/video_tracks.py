"""A video's tracks: keypoints in DeepLabCut's CSV layout, the frames' times, and a record of both."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.json_object import read_json_object
from mmrgbtdog.io.tables import TableRow, as_text, bounded_lines, coords_layout, read_table
from mmrgbtdog.io.text_files import open_text

FORMAT_VERSION = 1
SCORER = "mmrgbtdog"
_COORDS = ("x", "y", "likelihood")
_REMEDY = "Give a CSV that `mmrgbtdog predict` wrote for a video, with its other files beside it."
_LINES_ABOVE_ROWS = 20
_FARTHEST_PX = 1_000_000
_TIMES, _OVERLAY = ".times.csv", ".overlay.mp4"
_DRAWN = re.compile(r"(?:(?:^|\.)(?:overlay|undrawn)(?: \(\d+\)| - \w+)?|DLC_.*_labeled)\.mp4$")


class TrackFiles(NamedTuple):
    """All that one video gives. `info` is written last, so it marks the others as whole."""

    keypoints: Path
    times: Path
    parts: Path
    overlay: Path
    skeleton: Path
    info: Path


def tracks_files(csv_path: Path) -> TrackFiles:
    endings = (_TIMES, ".parts.sqlite", _OVERLAY, f".skeleton{_OVERLAY}", ".info.json")
    return TrackFiles(csv_path, *(csv_path.with_name(csv_path.stem + ending) for ending in endings))


def is_times(path: Path) -> bool:
    """Whether a CSV holds the times of another's frames."""
    return path.name.endswith(_TIMES) and not tracks_files(path).info.exists()


def is_overlay(path: Path) -> bool:
    """Whether a video is one that we drew, or that DeepLabCut did, on another."""
    return bool(_DRAWN.search(path.name))


@dataclass(frozen=True)
class Tracks:
    """T frames from `first_frame` on, in pixels of the upright picture. NaN means no dog."""

    times_s: np.ndarray  # (T,)
    keypoints: np.ndarray  # (T, dogs, K, 2) float32
    scores: np.ndarray  # (T, dogs, K) float32
    names: tuple[str, ...]  # K keypoints
    individuals: tuple[str, ...]
    video: Path
    width: int
    height: int
    created: str | None  # the video's creation tag
    first_frame: int = 0
    unclear_sides: tuple[str, ...] = ()  # the individuals whose left and right legs may be exchanged


def individual_name(dog: int) -> str:
    return f"dog{dog + 1}"


def write_keypoints(path: Path, names: Sequence[str], dogs: int, blocks: Iterable[np.ndarray]) -> None:
    """Write consecutive (frames, dogs, K, 3) blocks of x, y and score. Several dogs add a header row."""
    columns = [
        (SCORER, individual_name(dog), as_text(name), coord)
        for dog in range(dogs)
        for name in names
        for coord in _COORDS
    ]
    header = zip(("scorer", "individuals", "bodyparts", "coords"), *columns, strict=True)
    template = "%d" + ",%.2f,%.2f,%.3f" * (dogs * len(names)) + "\n"
    rows = (row for block in blocks for row in block.reshape(len(block), -1).tolist())
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            row for row in header if dogs > 1 or row[0] != "individuals"
        )
        file.writelines((template % (frame, *row)).replace("nan", "") for frame, row in enumerate(rows))


def write_times(path: Path, times_s: Iterable[float]) -> None:
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write("frame,time_s\n")
        file.writelines(f"{frame},{time_s:.6f}\n" for frame, time_s in enumerate(times_s))


def write_info(path: Path, info: dict[str, Any]) -> None:
    with atomic_path(path) as partial:
        partial.write_text(json.dumps({"mmrgbtdog_format": FORMAT_VERSION} | info, indent=1) + "\n")


def read_info(path: Path) -> dict[str, Any]:
    info = read_json_object(path, _REMEDY)
    counts = ("mmrgbtdog_format", "width", "height", "frames")
    sound = {key: isinstance(info.get(key), int) and 0 < info[key] < 2**31 for key in counts}
    sound["video"] = isinstance(info.get("video"), str) and "\0" not in info["video"]
    sound["created"] = isinstance(info.get("created"), str | None)
    sound["unclear_sides"] = isinstance(info.get("unclear_sides", []), list)
    if "outline" in info:  # The pen tracker's, which has no table of times.
        sound |= {key: isinstance(info.get(key), int | float) for key in ("last_s", "duration_s")}
    if sound["mmrgbtdog_format"]:
        check_format(path, "a record of tracks", info["mmrgbtdog_format"], FORMAT_VERSION)
    if wrong := [key for key, good in sound.items() if not good]:
        raise InputError(f"{path}: {wrong[0]} is missing or wrong. {_REMEDY}")
    return info


def read_tracks(csv_path: Path | str) -> Tracks:
    """Read a whole video's keypoints: 60 MB a dog for an hour at 30 frames a second.

    Args:
        csv_path: A CSV that `predict_files` or `track_video` wrote, with its other files beside it.

    Returns:
        The `Tracks`. `iter_tracks` gives them a block at a time.

    Example:
        `mmrgbtdog.read_tracks("results/walk.csv").keypoints` is (frames, dogs, keypoints, 2).
    """
    blocks = list(iter_tracks(csv_path))
    arrays = ("times_s", "keypoints", "scores")
    return replace(blocks[0], **{key: np.concatenate([getattr(b, key) for b in blocks]) for key in arrays})  # type: ignore[arg-type]


def iter_tracks(csv_path: Path | str, frames: int = 3000) -> Iterator[Tracks]:
    """The same in consecutive blocks of `frames`."""
    files = tracks_files(Path(csv_path))
    if not files.keypoints.is_file():
        raise InputError(f"{csv_path}: no such file. {_REMEDY}")
    info = read_info(files.info)
    source = (Path(info["video"]), info["width"], info["height"], info.get("created"))
    unclear = tuple(info.get("unclear_sides", ()))
    try:
        with open_text(files.keypoints) as file:
            names, individuals, columns, rows = _read_header(
                files.keypoints, bounded_lines(files.keypoints, file)
            )
            timed = _timed_rows(files, rows, columns, info["frames"])
            first = 0
            while block := list(islice(timed, frames)):
                times_s, values = map(np.array, zip(*block, strict=True))
                values = values.reshape(len(block), len(individuals), len(names), 3)
                yield Tracks(
                    times_s, values[..., :2], values[..., 2], names, individuals, *source, first, unclear
                )
                first += len(block)
    except csv.Error as error:
        raise InputError(f"{csv_path}: not a text table. Save it as CSV.") from error


def _read_header(
    path: Path, lines: Iterator[str]
) -> tuple[tuple[str, ...], tuple[str, ...], list[int], Iterator[list[str]]]:
    """The keypoints' and the dogs' names, the columns in (dog, keypoint, coord) order, and the rows."""
    top = list(islice(lines, _LINES_ABOVE_ROWS))
    if not (layout := coords_layout("".join(top))):
        raise InputError(f"{path}: it has no 'coords' row. {_REMEDY}")
    cells = csv.reader(chain(top, lines), delimiter=layout[0], skipinitialspace=True)
    rows = (row[:: layout[1]] for row in cells if "".join(row).strip().strip("`"))
    header: dict[str, list[str]] = {}
    while "coords" not in header:
        title, *row = (cell.strip() for cell in next(rows, ["coords"]))
        header[title.lower()] = row
    dogs = header.get("individuals", [individual_name(0)] * len(header["coords"]))
    keys = zip(dogs, header.get("bodyparts", []), map(str.lower, header["coords"]), strict=False)
    place: dict[tuple[str, str, str], int] = {}
    for column, key in enumerate(keys, 1):
        if key[2] in _COORDS and place.setdefault(key, column) != column:
            raise InputError(
                f"{path}: {key[1]} has two {key[2]} columns. Keep one, or add an 'individuals' row."
            )
    individuals, names = (tuple(dict.fromkeys(key[level] for key in place)) for level in (0, 1))
    wanted = [(dog, name, coord) for dog in individuals for name in names for coord in _COORDS]
    if not place or len(place) != len(wanted):
        raise InputError(f"{path}: each body part needs x, y and likelihood columns. {_REMEDY}")
    return names, individuals, [place[key] for key in wanted], rows


def _timed_rows(
    files: TrackFiles, rows: Iterator[list[str]], columns: list[int], frames: int
) -> Iterator[tuple[float, np.ndarray]]:
    times, last_s, width = read_table(files.times, ("frame", "time_s")), -np.inf, max(columns) + 1
    for frame, row, time in zip_longest(range(frames), rows, times):
        if row is None or time is None or time.number("frame") != frame or row[0].strip() != str(frame):
            raise InputError(
                f"{files.keypoints}: it and {files.times.name} must each hold frames 0 to {frames - 1}, "
                "in order. Empty a row's cells rather than delete it, or run `mmrgbtdog predict` again."
            )
        if not time.number("time_s") > last_s:
            raise InputError(f"{time.place}: time_s must rise from frame to frame. Correct it.")
        last_s = time.number("time_s")
        row += [""] * (width - len(row))
        cells = [row[column] or "nan" for column in columns]
        place = f"{files.keypoints}, frame {frame}"
        try:
            values = np.array(cells, float)
        except ValueError:  # Decimal commas, "NA" and the like.
            values = np.array([TableRow(place, {"a cell": cell.strip()}).number("a cell") for cell in cells])
        if (np.abs(values) > _FARTHEST_PX).any():
            raise InputError(f"{place}: a cell is over {_FARTHEST_PX:,}. Correct or empty it.")
        yield last_s, values.astype(np.float32)
