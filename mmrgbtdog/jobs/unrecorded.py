"""Telling our files from the user's where no record lists them: in 0.2.0's results, or in a copy.

Each kind of result has an index that bears our mark and names the rest. The names here are those that
releases have used, and never change.
"""

import csv
import json
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

_TABLES = (
    *("time_budget", "hours", "timeline", "longest_unscored", "bouts", "bout_totals", "occupancy", "path"),
    *("speed", "agreement", "agreement_by_behaviour", "confusions", "scoring_names"),
)
_TRUTH = ("labels.csv", "truth.csv", "timestamps.csv", "camera.json")
# How a file starts, by the end of its name, where users might well give one of theirs that name.
_STARTS = {
    ".times.csv": b"frame,time_s",
    "segments.csv": b"frame,time_s,part,",
    "settings.csv": b"setting,value,default,meaning\n",
    "layout.json": b'{\n "format": "mmrgbtdog.pens"',
    "report.html": b"<!doctype html>",
}


def listed_by(out: Path, name: str) -> list[str]:
    """If the file `name` under `out` is an index of ours, it and the files that it lists; else nothing."""
    index, folder = out / name, posixpath.dirname(name)
    read = _tracks if name.endswith(".info.json") else _INDEXES.get(name)
    if read is None:
        return []
    try:
        listed = [posixpath.normpath(posixpath.join(folder, file)) for file in read(index)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError, csv.Error):
        return []
    present = [file for file in listed if (out / file).is_file() and _starts_as_ours(out / file)]
    return [name, *present] if listed else []


def _starts_as_ours(path: Path) -> bool:
    return all(_starts(path, start) for ending, start in _STARTS.items() if path.name.endswith(ending))


def _starts(path: Path, start: bytes) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(start)).lower() == start
    return False


def _annotations(index: Path) -> Iterator[str]:
    if not _starts(index, b'{"info": {"mmrgbtdog_format"'):
        return
    stored = json.loads(index.read_bytes())
    yield index.name
    for image in stored["images"]:
        name = image["file_name"]
        yield name if stored["info"].get("synthetic") and "depth_map" in image else f"overlays/{name}.jpg"
    for entry in (*stored["images"], *stored["annotations"]):
        yield from (entry[key] for key in ("part_map", "depth_map", "fit", "mesh") if key in entry)


def _tracks(index: Path) -> Iterator[str]:
    if (stored := json.loads(index.read_bytes()))["mmrgbtdog_format"]:
        stem = index.name.removesuffix(".info.json")
        yield from (stem + ending for ending in (".npz", ".undrawn.mp4") if "outline" in stored)
        yield from (stem + ending for ending in (".times.csv", ".parts.sqlite", ".overlay.mp4"))
        yield f"{stem}.skeleton.overlay.mp4"
        if _starts(index.with_name(f"{stem}.csv"), b"scorer,mmrgbtdog,"):
            yield f"{stem}.csv"


def _report(index: Path) -> Iterator[str]:
    stored, folder = json.loads(index.read_bytes()), index.parent
    if not {"format_version", "postures_s", "footage"} <= stored.keys():
        return
    yield from ("report.html", "track.npz", *(f"tables/{table}.csv" for table in _TABLES))
    yield from (f"tables/{table}.csv" for table in ("days", "rests", "zones") if "days" in stored)
    if any(reel["tracks"] for reel in stored["footage"]):
        yield from ("frame.png", "layout.json")
    else:
        yield from ("segments.csv", *(path.name for path in folder.glob("frame_[0-9]*.ply")))
        yield from {reel["path"] for reel in stored["footage"]} & {"overlay.mp4"}
    # Thresholds that are not the defaults are the user's choice.
    if _starts_as_ours(settings := folder / "settings.csv"):
        rows = csv.DictReader(settings.read_text("utf-8", "replace").splitlines())
        if all(row["value"] == row["default"] for row in rows):
            yield settings.name


def _page(index: Path) -> Iterator[str]:
    if b"<footer>Made by mmrgbtdog " in index.read_bytes():
        yield index.name


def _recording(index: Path) -> Iterator[str]:
    stored = json.loads(index.read_bytes())
    if stored["version"] and "seed" in stored["settings"]:
        yield from _TRUTH
        yield from ("events.csv", "behaviours.csv") * ("night" in stored["settings"])
        rows = csv.DictReader(index.with_name("timestamps.csv").read_text("utf-8").splitlines())
        yield from (row["file"] for row in rows)


def _demo(index: Path) -> Iterator[str]:
    pictures = [f"{folder}/{number:02}.jpg" for folder in ("renders", "overlays") for number in range(20)]
    files = ["labels.jpg", "dog.obj", "dog.gltf", *pictures]
    if all((index.parent / file).is_file() for file in files):
        yield from files


def _real_dogs(index: Path) -> Iterator[str]:
    def is_ours(number: int) -> bool:
        shape = index.with_stem(f"{number:05}")
        return shape.is_file() and bool(re.match(rb"v( -?\d\.\d{8}){6}\n", shape.read_bytes()))

    for number in takewhile(is_ours, count()):
        yield from (f"{number:05}.obj", f"../coats/{number:05}.npy")


_INDEXES: dict[str, Callable[[Path], Iterator[str]]] = {
    "annotations.json": _annotations,
    "summary.json": _report,
    "index.html": _page,
    "pens.html": _page,
    "draw-pens.html": _page,
    "scene.json": _recording,
    "gallery.jpg": _demo,
    "shapes/00000.obj": _real_dogs,
}
