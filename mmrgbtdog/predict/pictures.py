"""A job's overlays and part maps, which replace an earlier job's only once it is complete."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mmrgbtdog.io.annotations import FILE_NAME
from mmrgbtdog.io.images import PHOTO_SUFFIXES, find_photos
from mmrgbtdog.predict.inputs import OVERLAYS, PART_MAPS

_WAITING = ".unfinished"


# The photo's own suffix stays in these names, so that a.jpg and a.png cannot collide.
def overlay_name(photo: str) -> str:
    return f"{OVERLAYS}/{photo}.jpg"


def part_map_name(photo: str) -> str:
    return f"{PART_MAPS}/{photo}.png"


def picture_folder(out: Path, afresh: bool) -> Path:
    """Where to draw: in `out` or, while an earlier job's annotations are there, in a hidden folder."""
    if afresh and (out / _WAITING).exists():
        shutil.rmtree(out / _WAITING)
    return out / _WAITING if (out / FILE_NAME).exists() else out


def settle_pictures(
    out: Path, entries: Iterable[dict[str, Any]], overlays: bool, inputs: Iterable[Path]
) -> None:
    """Put the pictures of the journal's `entries` in place, and remove those left by earlier jobs."""
    for waiting in find_photos(out / _WAITING):
        target = out / waiting.relative_to(out / _WAITING)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(waiting, target)
    shutil.rmtree(out / _WAITING, ignore_errors=True)

    kept = {photo.resolve() for photo in inputs}
    for entry in entries:
        names = [entry.get("part_map"), overlays and overlay_name(entry["file_name"])]
        kept |= {(out / name).resolve() for name in names if name}
    for folder, suffix in ((OVERLAYS, ".jpg"), (PART_MAPS, ".png")):
        # Only files that are named as ours are, and none behind a link: the rest may be the user's own.
        for picture in (out / folder).rglob(f"*{suffix}"):
            if Path(picture.stem).suffix.lower() in PHOTO_SUFFIXES and picture.resolve() not in kept:
                picture.unlink()
