"""Ultralytics' pose labels: a text file a photo, with boxes and keypoints as fractions of its size."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.io.images import find_photos, photo_size
from mmrgbtdog.io.labels.dog import LabelledDog, in_schema_order
from mmrgbtdog.io.labels.files import reading

_KIND = "YOLO dog-pose labels"


def read_yolo(folder: Path, photos: Path | None = None, own: Sequence[str] = ()) -> list[LabelledDog]:
    """Read a folder such as `labels/train`. By default the photos are in its twin, `images/train`.

    The files name no keypoints: they are `own` or else StanfordExtra's, as in Ultralytics' Dog-Pose.
    """
    with reading(folder, _KIND):
        files = [path for path in find_files(folder, [".txt"]) if path.name != "classes.txt"]
        if not files:
            raise ValueError("it is not a folder of .txt files")
    if photos is None:
        before, found, after = f"{folder.absolute().as_posix()}/".rpartition("/labels/")
        photos = Path(before + "/images/" + after) if found else folder
    by_stem = {photo.relative_to(photos).with_suffix(""): photo for photo in find_photos(photos)}
    dogs = []
    for path in files:
        photo = by_stem.get(path.relative_to(folder).with_suffix(""))
        if photo is None:
            raise InputError(f"{path}: no image of this name in {photos}. Add it, or remove the label file.")
        with reading(path, _KIND):
            lines = path.read_text("utf-8-sig").splitlines()
            dogs += [_dog(np.array(line.split(), float), photo, own) for line in lines if line.strip()]
    return dogs


def _dog(numbers: np.ndarray, photo: Path, own: Sequence[str]) -> LabelledDog:
    ours = own or schema.KEYPOINT_SETS["stanfordextra"].ours
    if len(numbers) - 5 not in (2 * len(ours), 3 * len(ours)):
        raise ValueError(
            f"a line has {len(numbers)} numbers, where {len(ours)} keypoints make {5 + 3 * len(ours)}"
        )
    rows = numbers[5:].reshape(len(ours), -1)
    if rows.shape[1] == 2:
        if rows.max() > 1.5:
            raise ValueError(f"a line has {len(rows) * 2 // 3} keypoints, where {len(ours)} are expected")
        # With no flags, a point that is not labelled lies at the origin or before it.
        rows = np.c_[rows, (rows > 0).any(1)]
    if numbers[1:5].max() > 1.5:
        raise ValueError("a box is in pixels, not in fractions of the photo")
    size = photo_size(photo)
    centre, extent = numbers[1:3] * size, numbers[3:5] * size
    box = np.concatenate([centre - extent / 2, centre + extent / 2])
    return LabelledDog(photo, box, in_schema_order(rows * (*size, 1), ours, own))
