"""StanfordExtra: a JSON list of dogs, and `.npy` files of indices into it for the splits."""

from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.labels.dog import LabelledDog, corners, in_schema_order
from mmrgbtdog.io.labels.files import read_json, reading, relative_path


def read_stanford_extra(path: Path, photos: Path, split_file: Path | None = None) -> list[LabelledDog]:
    """Photos of several dogs are left out, as its makers do: their labels mix the dogs."""
    with reading(path, "a StanfordExtra file"):
        entries = read_json(path)
        if not isinstance(entries, list):
            raise ValueError("it is not a list of dogs")
        if split_file is not None:
            with reading(split_file, f"a StanfordExtra split of {path.name}"):
                entries = [entries[index] for index in np.load(split_file)]
        return [_dog(entry, photos) for entry in entries if not entry["is_multiple_dogs"]]


def _dog(entry: dict, photos: Path) -> LabelledDog:
    # The first release has only the 20 slots that are ever labelled.
    ours = schema.KEYPOINT_SETS["stanfordextra"].ours[: 20 if len(entry["joints"]) == 20 else None]
    size = [entry["img_height"], entry["img_width"]]
    return LabelledDog(
        photos / relative_path(entry["img_path"]),
        corners(entry["img_bbox"]),
        in_schema_order(entry["joints"], ours),
        {"size": size, "counts": entry["seg"]} if entry.get("seg") else None,
    )
