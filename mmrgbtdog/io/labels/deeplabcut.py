"""DeepLabCut's `labeled-data/<video>/CollectedData_<scorer>.csv` or `.h5`, for one animal or several."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.io.labels.dog import LabelledDog, box_around
from mmrgbtdog.io.labels.files import reading, relative_path
from mmrgbtdog.io.labels.names import FileLabels
from mmrgbtdog.io.labels.pandas_h5 import NumberTable, read_h5_table
from mmrgbtdog.io.labels.photo_search import locate_photos
from mmrgbtdog.io.tables import coords_layout, split_lines, tidy_rows
from mmrgbtdog.io.text_files import read_text
from mmrgbtdog.io.written_numbers import plain_text, written_number

_KIND = "DeepLabCut labels"
_PREFIX = "collecteddata"


def read_deeplabcut(
    path: Path, rename: Mapping[str, str | None] | None = None, own: Sequence[str] = ()
) -> list[LabelledDog]:
    """Read one table, or all those under a project's or a video's folder. Frames lie beside their table.

    Body parts are matched to `own`, or else as `match_names` says.
    """
    return deeplabcut_labels(path).matched(path, rename, own)


def deeplabcut_labels(path: Path, photos: Path | None = None) -> FileLabels:
    """Each frame counts once. Frames that are not beside their table are looked for in `photos`."""
    with reading(path, _KIND):
        files = collected_data(path) if path.is_dir() else [path]
        if not files:
            raise ValueError("it holds no CollectedData file")
    parts, seen, scorers = [], set[Path](), set[tuple[Path, str]]()
    for file in files:
        with reading(file, _KIND):
            table = read_h5_table(file) if file.suffix.lower() == ".h5" else _read_csv(file)
            scorer = file.parent, table.columns[0][0].casefold() if table.columns else ""
            # DeepLabCut's conversions leave backups such as CollectedData_<scorer>windows.csv.
            if scorer[1] and scorer in scorers:
                continue
            scorers.add(scorer)
            labels = _labels(table, _frames(table, file, photos))
        parts.append(labels._replace(dogs=[dog for dog in labels.dogs if dog.photo not in seen]))
        seen.update(dog.photo for dog in labels.dogs)
    return FileLabels.joined(parts)


def collected_data(folder: Path) -> list[Path]:
    """The tables under `folder`. In each folder, the project's scorer comes first and backups last."""
    files = [path for path in find_files(folder, [".csv", ".h5"]) if path.name.lower().startswith(_PREFIX)]
    # Training merges all the videos' tables into one more.
    files = [path for path in files if "training-datasets" not in path.relative_to(folder).parts] or files
    chosen = []
    for parent, found in groupby(sorted(files, key=lambda path: path.parent), lambda path: path.parent):
        own_stem = f"{_PREFIX}_{_project_scorer(parent)}".lower()
        ordered = sorted(
            found, key=lambda p: (p.stem.lower() != own_stem, len(p.stem), p.stem, p.suffix.lower())
        )
        chosen += [next(same) for _, same in groupby(ordered, lambda path: path.stem)]
    return chosen


def _project_scorer(video_folder: Path) -> str:
    config = video_folder.absolute().parent.parent / "config.yaml"
    found = config.is_file() and re.search(r"^scorer: *['\"]?([^'\"#\r\n]*)", read_text(config), re.MULTILINE)
    return found[1].strip() if found else ""


def _frames(table: NumberTable, file: Path, photos: Path | None) -> list[Path]:
    listed = [relative_path("/".join(row)) for row in table.rows]
    beside = [file.parent / path.name for path in listed]
    # A merged table's paths start at the project's root.
    roots = [root for root in file.absolute().parents[:4] if (root / "labeled-data").is_dir()]
    folders = [*roots[:1], *([photos] if photos else [])]
    if not folders or any(map(os.path.isfile, beside)):
        return beside
    found = locate_photos(listed, folders)
    return [
        found[name] if os.path.isfile(found[name]) else near
        for name, near in zip(listed, beside, strict=True)
    ]


def _read_csv(path: Path) -> NumberTable:
    text = read_text(path)
    if not (layout := coords_layout(text)):
        raise ValueError("it has no 'coords' row")
    separator, step = layout
    split = split_lines(path, text.splitlines(keepends=True), separator)
    lines, header = ((place, cells[::step]) for place, cells in split), dict[str, list[str]]()
    while "coords" not in header:
        _, cells = next(lines, ("", ["coords"]))
        cells = [plain_text(cell) for cell in cells]
        header[next(filter(None, cells), "").lower()] = cells
    axes = [cell.lower() for cell in header["coords"]]
    places = [column for column, axis in enumerate(axes) if axis in ("x", "y")]
    scorer = next(filter(None, header.get("scorer", [])[places[0] :]), "")
    levels = [
        header[title] for title in ("individuals", "bodyparts") if title in header or title == "bodyparts"
    ]
    columns = [(scorer, *(level[column] for level in levels), axes[column]) for column in places]

    rows, values = [], []
    for place, cells in tidy_rows(lines, separator):
        cells += [""] * (len(axes) - len(cells))
        if not any(cells[: places[0]]) or any(cells[len(axes) :]):
            raise InputError(f"{place}: the row does not match the header. Export it again.")
        rows.append(tuple(filter(None, cells[: places[0]])))
        values.append([_number(cells[column], place) for column in places])
    return NumberTable(rows, columns, np.reshape(values, (len(rows), len(places))))


def _number(cell: str, place: str) -> float:
    try:
        return written_number(cell)
    except ValueError as error:
        raise InputError(f"{place}: {cell!r} is not a number. Correct or empty it.") from error


def _labels(table: NumberTable, frames: Sequence[Path]) -> FileLabels:
    """A column is named by scorer, animal if there are several, body part and axis."""
    animals: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for column, (_, *animal, part, axis) in enumerate(table.columns):
        if axis in ("x", "y") and animals["".join(animal)].setdefault((part, axis), column) != column:
            raise ValueError(f"{part} has two {axis} columns")
    animals.pop("single", None)  # DeepLabCut's name for points that belong to no animal.
    names = list(dict.fromkeys(part for columns in animals.values() for part, _ in columns))
    for columns in animals.values():
        for part, axis in columns:
            if (part, "xy".replace(axis, "")) not in columns:
                raise ValueError(f"{part} has only its {axis} column")
    places = [
        [[columns.get((name, axis), -1) for axis in "xy"] for name in names] for columns in animals.values()
    ]
    dogs, done = [], set()
    for frame, row in zip(frames, table.values, strict=True):
        if frame in done or not places:
            continue
        for points in np.append(row, np.nan)[np.array(places)]:
            points[~np.isfinite(points).all(1)] = np.nan
            if len(labelled := points[np.isfinite(points[:, 0])]) >= 2:
                dogs.append(LabelledDog(frame, box_around(labelled), points))
                done.add(frame)
    return FileLabels(names, dogs)
