"""Jobs that turn each photo into some files and an entry of `annotations.json`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FILE_NAME, write_annotations
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.step import Step, Values
from mmrgbtdog.shard import share

OVERLAYS = "overlays"
PART_MAPS = "part_maps"
FITS = "fits"
MESHES = "meshes"
ANNOTATIONS_JOB = "annotations"


# The photo's own suffix stays in these names, so that a.jpg and a.png cannot collide.
def overlay_name(photo: str) -> str:
    return f"{OVERLAYS}/{photo}.jpg"


def part_map_name(photo: str) -> str:
    return f"{PART_MAPS}/{photo}.png"


def photo_entry(name: str, picture: np.ndarray, dogs: Iterable[dict[str, Any]] = ()) -> dict[str, Any]:
    """A COCO image entry that holds its dogs' annotations."""
    return {"file_name": name, "width": picture.shape[1], "height": picture.shape[0], "dogs": list(dogs)}


def protect_labels(labels: str | Path | None, out: Path) -> None:
    """Refuse a job that would write over the labels that it reads, even if it may overwrite."""
    if labels and Path(labels).resolve() == (out / FILE_NAME).resolve():
        raise InputError(f"{labels}: the results would replace these labels. Choose another `out`.")


def annotations_job(
    out: Path, folders: Sequence[str] = (), results: Sequence[str] = (), **options: Any
) -> Job:
    """A `Job` that writes `annotations.json`, files in `folders`, and any other `results`."""
    patterns = [f"{folder}/**/*" for folder in folders]
    return Job(out, ANNOTATIONS_JOB, results=[FILE_NAME, *results], patterns=patterns, **options)


class PhotoSteps:
    """A step of `job` for each photo of its share. Finish each of `read()` with its `photo_entry`.

    `photos` are paths by their names in the results. `labels` gives, for a name, what else its result depends
    on. Photos go in runs of `together`, which are never parted: not by a shard, nor by an interruption.
    """

    def __init__(
        self,
        job: Job,
        photos: Mapping[str, Path],
        labels: Callable[[str], Any] = lambda name: None,
        together: int = 1,
    ) -> None:
        self._job, self._photos = job, photos
        self.skipped: list[str] = []  # why each photo that is left out could not be used
        names = share(list(photos), job.shard, together)
        self._steps = [job.step(name, photos[name], labels(name)) for name in names]
        for start in range(0, len(names), together):
            if not all(step.done for step in self._steps[start : start + together]):
                for step in self._steps[start : start + together]:
                    step.redo()
        self.waiting = [step for step in self._steps if not step.done]
        self.entries = Values(self._steps)
        out = job.out.resolve()
        for photo in photos.values():  # They may be an earlier job's overlays.
            with suppress(ValueError):
                job.keep([Path(os.path.realpath(photo)).relative_to(out).as_posix()])

    def progress(self) -> Iterable[Step]:
        """`waiting`, the steps that are still to do, with a progress bar."""
        total = len(self._steps)
        return tqdm(self.waiting, total=total, initial=total - len(self.waiting), unit="photo", disable=None)

    def read(self) -> Iterator[tuple[Step, np.ndarray]]:
        """Those steps, with their photos' pixels. A photo that cannot be read goes to `skipped`."""
        for step in self.progress():
            try:
                rgb = read_photo(self._photos[step.name])
            except InputError as error:
                self.skipped.append(str(error))
            else:
                yield step, rgb

    def write_annotations(
        self, keypoint_set: schema.KeypointSet | None, info: dict[str, Any], sort_by: str | None = None
    ) -> None:
        """None if no photo could be read: they would only replace good ones, or block the next try."""
        if self._steps and not any(step.done for step in self._steps):
            ours = (FILE_NAME, OVERLAYS, PART_MAPS, FITS, MESHES)
            self._job.keep(name for name in self._job.earlier_files() if name.partition("/")[0] in ours)
        elif not self._job.shard:
            write_annotations(self._job.folder / FILE_NAME, self.entries, keypoint_set, info, sort_by)
