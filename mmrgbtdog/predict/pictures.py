"""A job's pictures and other files of each photo, which replace an earlier job's only once it is complete."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FILE_NAME
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.io.images import PHOTO_SUFFIXES
from mmrgbtdog.predict.inputs import OVERLAYS, PART_MAPS

FITS, MESHES = "fits", "meshes"
_WAITING = ".unfinished"
# What follows the photo's name in each folder's files.
_ENDINGS = {OVERLAYS: r"\.jpg", PART_MAPS: r"\.png", FITS: r"\.\d+\.npz", MESHES: r"\.\d+\.obj"}


# The photo's own suffix stays in these names, so that a.jpg and a.png cannot collide.
def overlay_name(photo: str) -> str:
    return f"{OVERLAYS}/{photo}.jpg"


def part_map_name(photo: str) -> str:
    return f"{PART_MAPS}/{photo}.png"


def protect_labels(labels: str | Path | None, out: Path) -> None:
    """Refuse a job that would write over the labels that it reads, even with --overwrite."""
    if labels and Path(labels).resolve() == (out / FILE_NAME).resolve():
        raise InputError(f"{labels}: the results would replace these labels. Choose another --out.")


def picture_folder(out: Path, afresh: bool) -> Path:
    """Where to draw: in `out` or, while an earlier job's annotations are there, in a hidden folder."""
    if afresh and (out / _WAITING).exists():
        shutil.rmtree(out / _WAITING)
    return out / _WAITING if (out / FILE_NAME).exists() else out


def settle_pictures(
    out: Path,
    entries: Iterable[dict[str, Any]],
    overlays: bool,
    inputs: Iterable[Path],
    folders: Sequence[str] = (OVERLAYS, PART_MAPS),
) -> None:
    """Put the files of the journal's `entries` in place, and remove earlier jobs' from `folders`."""
    for waiting in find_files(out / _WAITING, (".jpg", ".png", ".npz", ".obj")):
        target = out / waiting.relative_to(out / _WAITING)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(waiting, target)
    shutil.rmtree(out / _WAITING, ignore_errors=True)

    kept = {photo.resolve() for photo in inputs}
    for entry in entries:
        names = [entry.get("part_map"), overlays and overlay_name(entry["file_name"])]
        names += [dog.get(key) for dog in entry["dogs"] for key in ("fit", "mesh")]
        kept |= {(out / name).resolve() for name in names if name}
    for folder in folders:
        # Only files that are named as ours are, and none behind a link: the rest may be the user's own.
        for file in (out / folder).rglob("*"):
            ours = re.fullmatch(f"(.+){_ENDINGS[folder]}", file.name)
            if ours and Path(ours[1]).suffix.lower() in PHOTO_SUFFIXES and file.resolve() not in kept:
                file.unlink()
