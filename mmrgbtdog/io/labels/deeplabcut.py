"""DeepLabCut's `labeled-data/<video>/CollectedData_<scorer>.csv`, for one animal or several."""

import csv
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.io.labels.dog import LabelledDog, in_schema_order
from mmrgbtdog.io.labels.files import reading, relative_path
from mmrgbtdog.io.labels.names import match_names, match_own

_KIND = "DeepLabCut labels"
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none")
# The format has no boxes, and a dog reaches this far past its keypoints.
_BOX_MARGIN = 0.08


def read_deeplabcut(
    path: Path, rename: Mapping[str, str | None] | None = None, own: Sequence[str] = ()
) -> list[LabelledDog]:
    """Read one CSV, or all those under a project's or a video's folder. Frames lie beside their CSV.

    Body parts are matched to `own`, or else as `match_names` says.
    """
    with reading(path, _KIND):
        files = collected_data(path, [".csv"]) if path.is_dir() else [path]
        if not files:
            raise ValueError("it holds no CollectedData CSV file")
    dogs = []
    for file in files:
        with reading(file, _KIND):
            dogs += _read_table(file, rename, own)
    return dogs


def collected_data(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """The files under `folder` that are named as DeepLabCut names its labels."""
    return [path for path in find_files(folder, suffixes) if path.name.startswith("CollectedData")]


def _read_table(path: Path, rename: Mapping[str, str | None] | None, own: Sequence[str]) -> list[LabelledDog]:
    text = path.read_text("utf-8-sig")
    header = re.search(r'^[\s",;]*coords[" ]*([,;\t])', text, re.MULTILINE | re.IGNORECASE)
    if header is None:
        raise ValueError("it has no 'coords' row")
    rows = [[cell.strip() for cell in row] for row in csv.reader(text.splitlines(), delimiter=header[1])]
    titles = [next((cell.lower() for cell in row if cell), "") for row in rows]
    by_title = dict(zip(titles, rows, strict=True))
    axes, names = [cell.lower() for cell in by_title["coords"]], by_title["bodyparts"]

    # For each animal, the x and y columns of each of its body parts.
    columns: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for column, axis in enumerate(axes):
        if axis in ("x", "y"):
            animal = by_title["individuals"][column] if "individuals" in by_title else ""
            if columns[animal][names[column]].setdefault(axis, column) != column:
                raise ValueError(f"{names[column]} has two {axis} columns")
    columns.pop("single", None)  # DeepLabCut's name for points that belong to no animal.
    all_names = list(dict.fromkeys(name for parts in columns.values() for name in parts))
    matched = match_own(all_names, path, own) if own else match_names(all_names, path, rename)
    ours = dict(zip(all_names, matched, strict=True))
    first_number = min(axes.index("x"), axes.index("y"))

    dogs = []
    start = titles.index("coords") + 1
    for line, row in enumerate(rows[start:], start + 1):
        if not any(row):
            continue
        row += [""] * (len(axes) - len(row))
        frame = next((cell for cell in reversed(row[:first_number]) if cell), None)
        if frame is None or any(row[len(axes) :]):
            raise InputError(f"{path}, line {line}: the row does not match the header. Export it again.")
        for parts in columns.values():
            points = np.array(
                [[_number(row[xy[axis]], path, line) for axis in "xy"] for xy in parts.values()]
            )
            labelled = points[np.isfinite(points).all(1)]
            if len(labelled) < 2:
                continue
            margin = _BOX_MARGIN * np.ptp(labelled, axis=0).max()
            dogs.append(
                LabelledDog(
                    path.parent / relative_path(frame).name,
                    np.concatenate([labelled.min(0) - margin, labelled.max(0) + margin]),
                    in_schema_order(np.c_[points, np.ones(len(points))], [ours[name] for name in parts], own),
                )
            )
    return dogs


def _number(cell: str, path: Path, line: int) -> float:
    try:
        return np.nan if cell.lower() in _MISSING else float(cell.replace(",", "."))
    except ValueError as error:
        raise InputError(f"{path}, line {line}: {cell!r} is not a number. Correct or empty it.") from error
