"""A job that turns each photo into some files and an entry of `annotations.json`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FILE_NAME, write_annotations
from mmrgbtdog.io.images import PHOTO_SUFFIXES, read_photo
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.shard import Shard, share

OVERLAYS, PART_MAPS, FITS, MESHES = "overlays", "part_maps", "fits", "meshes"
# What follows the photo's name in each folder's files.
_ENDINGS = {OVERLAYS: r"\.jpg", PART_MAPS: r"\.png", FITS: r"\.\d+\.npz", MESHES: r"\.\d+\.obj"}


# The photo's own suffix stays in these names, so that a.jpg and a.png cannot collide.
def overlay_name(photo: str) -> str:
    return f"{OVERLAYS}/{photo}.jpg"


def part_map_name(photo: str) -> str:
    return f"{PART_MAPS}/{photo}.png"


def photo_entry(name: str, picture: np.ndarray, dogs: Iterable[dict[str, Any]] = ()) -> dict[str, Any]:
    """A COCO image entry that holds its dogs' annotations."""
    return {"file_name": name, "width": picture.shape[1], "height": picture.shape[0], "dogs": list(dogs)}


def protect_labels(labels: str | Path | None, out: Path) -> None:
    """Refuse a job that would write over the labels that it reads, even with --overwrite."""
    if labels and Path(labels).resolve() == (out / FILE_NAME).resolve():
        raise InputError(f"{labels}: the results would replace these labels. Choose another --out.")


class PhotoJob:
    """For each photo of `read()`, write its files in `folder` and `add` its entry. Then `finish`.

    `photos` are paths by their names in the results. `info` heads the annotations; with `settings`, it
    tells this job from another. `folders` are those of the results. A `shard` never parts a run of
    `together` photos.
    """

    def __init__(
        self,
        out: Path,
        photos: Mapping[str, Path],
        info: dict[str, Any],
        settings: dict[str, Any],
        folders: Sequence[str] = (),
        overwrite: bool = False,
        shard: Shard | None = None,
        together: int = 1,
    ) -> None:
        self._out, self._photos, self._info, self._folders = out, photos, info, folders
        names = list(photos)
        self.journal = Journal(
            out, info | settings, [FILE_NAME, *folders], overwrite, shard, [names, together]
        )
        self.folder = self.journal.folder
        self.skipped: list[str] = []  # why each photo that is left out could not be used
        mine, done = share(names, shard, together), {entry["file_name"] for entry in self.journal}
        self._count, self.waiting = len(mine), [name for name in mine if name not in done]

    def names(self) -> Iterable[str]:
        """`waiting`, the photos that are still to do, with a progress bar."""
        done = self._count - len(self.waiting)
        return tqdm(self.waiting, total=self._count, initial=done, unit="photo", disable=None)

    def read(self) -> Iterator[tuple[str, np.ndarray]]:
        """Their names and pixels. One that cannot be read goes to `skipped`."""
        for name in self.names():
            try:
                rgb = read_photo(self._photos[name])
            except InputError as error:
                self.skipped.append(str(error))
            else:
                yield name, rgb

    def add(self, entry: dict[str, Any]) -> None:
        """Record a `photo_entry`, once its files are written."""
        self.journal.append(entry)

    def finish(
        self,
        keypoint_set: schema.KeypointSet,
        overlays: bool = False,
        sort_by: str | None = None,
        even_empty: bool = False,
    ) -> None:
        """Write the annotations, and let the job's files replace an earlier job's.

        `overlays` says whether each photo has one. `sort_by` is `write_annotations`'s.
        """
        # When nothing could be read, an empty result would only replace a good one or block the next try.
        if not self.journal.shard and (even_empty or any(self.journal)):
            write_annotations(self.folder / FILE_NAME, self.journal, keypoint_set, self._info, sort_by)
            if self.folder != self._out:
                self._remove_earlier_files(overlays)
        self.journal.finish()

    def _remove_earlier_files(self, overlays: bool) -> None:
        kept = {photo.resolve() for photo in self._photos.values()}
        for entry in self.journal:
            names = [entry.get("part_map"), overlays and overlay_name(entry["file_name"])]
            names += [dog.get(key) for dog in entry["dogs"] for key in ("fit", "mesh")]
            kept |= {(self._out / name).resolve() for name in names if name}
        for folder in self._folders:
            # Only files that are named as ours are, and none behind a link: the rest may be the user's own.
            for file in (self._out / folder).rglob("*"):
                ours = re.fullmatch(f"(.+){_ENDINGS[folder]}", file.name)
                if ours and Path(ours[1]).suffix.lower() in PHOTO_SUFFIXES and file.resolve() not in kept:
                    file.unlink()
