"""COCO boxes of dogs, people and other animals, for the detector."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.io.labels.coco import listed_images
from mmrgbtdog.io.labels.dog import corners
from mmrgbtdog.io.labels.files import read_json, reading, relative_path
from mmrgbtdog.schema import SPECIES

DOUBTFUL = -1  # in place of a species: a crowd, or something that may or may not be one of them
OTHER_ANIMALS = ("animal", "bird", "cat", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe")


@dataclass(frozen=True)
class BoxedPhoto:
    photo: Path
    boxes_xyxy: np.ndarray  # (N, 4)
    species: np.ndarray  # (N,) indices of `SPECIES`, or `DOUBTFUL`
    segmentations: list[Any]  # in any of COCO's forms, or None


def species_of(category: str) -> int | None:
    """The index in `SPECIES` for a COCO category's name, or None for a thing."""
    name = category.strip().lower()
    name = "animal" if name in OTHER_ANIMALS else name
    return SPECIES.index(name) if name in SPECIES else None


def read_boxed_photos(path: Path, photos: Path) -> list[BoxedPhoto]:
    """Every photo that the file lists, with or without boxes."""
    with reading(path, "a COCO file of boxes"):
        content = read_json(path)
        images = listed_images(content, path)
        species = {category["id"]: species_of(category["name"]) for category in content["categories"]}
        entries: dict[Any, list[dict]] = {number: [] for number in images}
        for entry in content["annotations"]:
            if species[entry["category_id"]] is not None:
                entries[entry["image_id"]].append(entry)
        return [
            BoxedPhoto(
                photos / relative_path(images[number]["file_name"]),
                np.array([corners(entry["bbox"]) for entry in own]).reshape(-1, 4),
                np.array([DOUBTFUL if e.get("iscrowd") else species[e["category_id"]] for e in own], int),
                [entry.get("segmentation") for entry in own],
            )
            for number, own in entries.items()
        ]
