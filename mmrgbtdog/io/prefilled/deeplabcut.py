"""A DeepLabCut project: `config.yaml`, and a `CollectedData` table beside each video's frames."""

import csv
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import numpy as np
import yaml

from mmrgbtdog import schema
from mmrgbtdog.io.prefilled.frame import DESCRIPTION, PrefilledFrame
from mmrgbtdog.io.tables import as_text
from mmrgbtdog.io.video_tracks import SCORER, individual_name

FRAMES_FOLDER, CONFIG_NAME = "labeled-data", "config.yaml"


def write_tables(project: Path, frames: Sequence[PrefilledFrame], dogs: int) -> None:
    """The labelling window opens the `.h5`, and saves both. Several `dogs` add a level to the header."""
    names = frames[0].names
    levels = ["scorer", "individuals", "bodyparts", "coords"]
    columns = [
        (SCORER, individual_name(d), name, axis) for d in range(dogs) for name in names for axis in "xy"
    ]
    header: dict[str, Sequence[str]] = dict(zip(levels, zip(*columns, strict=True), strict=True))
    if dogs == 1:
        del header["individuals"]
    for folder, grouped in groupby(frames, lambda frame: PurePosixPath(frame.name).parent):
        rows = {PurePosixPath(frame.name).parts: frame.labels.ravel() for frame in grouped}
        values = np.array([np.r_[row, np.full(len(columns) - len(row), np.nan)] for row in rows.values()])
        table = project / folder / f"CollectedData_{SCORER}.csv"
        with table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerows([level, "", "", *map(as_text, cells)] for level, cells in header.items())
            for parts, row in zip(rows, values.tolist(), strict=True):
                writer.writerow([*parts, *("" if np.isnan(value) else value for value in row)])
        _write_h5(table.with_suffix(".h5"), list(rows), header, values)


def _write_h5(
    path: Path, rows: Sequence[Sequence[str]], header: dict[str, Sequence[str]], values: np.ndarray
) -> None:
    """In pandas' `fixed` format, which spares installing pandas and PyTables."""
    with h5py.File(path, "w") as file:
        group = file.create_group("df_with_missing")
        _set(group, pandas_type="frame", pandas_version="0.15.2", encoding="UTF-8", ndim=2, nblocks=1)
        for key in ("axis0", "block0_items"):
            _write_index(group, key, list(header.values()), list(header))
        _write_index(group, "axis1", list(zip(*rows, strict=True)), [])
        _set(group.create_dataset("block0_values", data=values), transposed=1)


def _write_index(group: h5py.Group, key: str, levels: Sequence[Sequence[str]], titles: Sequence[str]) -> None:
    _set(group, **{f"{key}_variety": "multi"})
    _set(group, **{f"{key}_nlevels": len(levels)})
    for number, cells in enumerate(levels):
        texts, codes = np.unique([cell.encode() for cell in cells], return_inverse=True)
        level = group.create_dataset(f"{key}_level{number}", data=texts)
        _set(level, kind="string", **({"name": titles[number]} if titles else {}))
        group.create_dataset(f"{key}_label{number}", data=codes)


def _set(node: h5py.HLObject, **attributes: str | int) -> None:
    for name, value in attributes.items():
        # PyTables gives back text only from UTF-8 of a fixed length.
        text = h5py.string_dtype("utf-8", len(value)) if isinstance(value, str) else None
        node.attrs.create(name, value, dtype=text)


def write_config(
    path: Path, project: Path, frames: Sequence[PrefilledFrame], keypoint_set: schema.KeypointSet, dogs: int
) -> None:
    """`frames` are all the project's. DeepLabCut finds each folder of them by the stem of a listed video."""
    names = list(keypoint_set.names)
    videos = {
        f"videos/{PurePosixPath(frame.name).parent.name}.mp4": {"crop": "0, {}, 0, {}".format(*frame.size)}
        for frame in frames
    }
    config: dict[str, Any] = {"Task": "dogs", "scorer": SCORER, "date": f"{date.today():%b%d}"}
    config |= {"multianimalproject": dogs > 1, "identity": False, "project_path": str(project.resolve())}
    config |= {"engine": "pytorch", "video_sets": videos, "bodyparts": "MULTI!" if dogs > 1 else names}
    if dogs > 1:
        config |= {"individuals": [individual_name(dog) for dog in range(dogs)], "uniquebodyparts": []}
        config |= {"multianimalbodyparts": names, "default_track_method": "ellipse"}
    config |= {
        "skeleton": [[names[start], names[end]] for start, end in schema.bones(keypoint_set.ours)],
        **{"start": 0, "stop": 1, "numframes2pick": 20, "skeleton_color": "black", "pcutoff": 0.6},
        **{"dotsize": 8, "alphavalue": 0.7, "colormap": "rainbow", "TrainingFraction": [0.95]},
        **{"iteration": 0, "default_net_type": "resnet_50", "default_augmenter": "default"},
        **{"snapshotindex": -1, "detector_snapshotindex": -1, "batch_size": 8, "cropping": False},
        **{"x1": 0, "x2": 640, "y1": 0, "y2": 480, "corner2move2": [50, 50], "move2corner": True},
    }
    path.write_text(
        f"# Its points began as {DESCRIPTION}.\n{yaml.safe_dump(config, sort_keys=False)}", "utf-8"
    )
