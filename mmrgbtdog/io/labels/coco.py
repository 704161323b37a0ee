"""COCO keypoint files: AP-10K, this project's own `annotations.json`, and users' exports."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FORMAT_VERSION
from mmrgbtdog.io.labels.dog import LabelledDog, corners, in_schema_order
from mmrgbtdog.io.labels.files import read_json, reading, relative_path
from mmrgbtdog.io.labels.names import match_names, match_own


def read_coco(
    path: Path,
    photos: Path,
    categories: Sequence[str] | None = None,
    rename: Mapping[str, str | None] | None = None,
    own: Sequence[str] = (),
) -> list[LabelledDog]:
    """Keypoints are matched by their names in the file: to `own`, or else as `match_names` says."""
    with reading(path, "a COCO keypoints file"):
        content, images = _open(path)
        names = {}
        for number, category in chosen_categories(content, path, categories).items():
            theirs = category.get("keypoints") or []
            names[number] = match_own(theirs, path, own) if own else match_names(theirs, path, rename)
        dogs = []
        for entry in content["annotations"]:
            if entry["category_id"] not in names or int(entry.get("iscrowd") or 0):
                continue
            image, rows = images[entry["image_id"]], entry.get("keypoints", [])
            if rows and not names[entry["category_id"]]:
                raise InputError(
                    f"{path}: its category does not name the keypoints, so their order is unknown. "
                    'List their names under "keypoints" in "categories".'
                )
            dogs.append(
                LabelledDog(
                    photos / relative_path(image["file_name"]),
                    corners(entry["bbox"]),
                    in_schema_order(rows, names[entry["category_id"]] if rows else [], own),
                    entry.get("segmentation"),
                    path.parent / relative_path(image["part_map"]) if image.get("part_map") else None,
                    keypoint_scores=_scores(entry.get("keypoint_scores"), names[entry["category_id"]], own),
                    posture=entry.get("posture"),
                )
            )
        return dogs


def read_boxes(path: Path) -> dict[str, dict[int, np.ndarray]]:
    """Every listed photo's boxes, whatever their category: x0, y0, x1, y1 by place in the file."""
    with reading(path, "a COCO file of boxes"):
        content, images = _open(path)
        names = {number: relative_path(image["file_name"]).as_posix() for number, image in images.items()}
        boxes: dict[str, dict[int, np.ndarray]] = {name: {} for name in names.values()}
        for index, entry in enumerate(content["annotations"]):
            box, name = corners(entry["bbox"]), names[entry["image_id"]]
            size = box[2:] - box[:2]
            # No side over 1 means fractions of the photo.
            if not (np.isfinite(box).all() and size.min() > 0 and size.max() > 1):
                raise InputError(
                    f"{path}: {name} has the box {entry['bbox']}. Give x, y, width and height in pixels."
                )
            boxes[name][index] = box
        return boxes


def chosen_categories(content: dict, path: Path, wanted: Sequence[str] | None) -> dict[Any, dict]:
    """By id: the categories named in `wanted`, or `all`; by default the dog, or else the only one in use."""
    categories = {category["id"]: category for category in content["categories"]}
    if wanted == "all":
        return categories
    # Exporters repeat a name under several ids, and add a parent category that nothing uses.
    names = {number: category.get("name", "").strip().lower() for number, category in categories.items()}
    if wanted is None and "dog" not in names.values():
        used = {entry["category_id"] for entry in content["annotations"]}
        if len(used) <= 1 or len(categories) == 1:
            return {number: category for number, category in categories.items() if number in used}
    asked = [name.lower() for name in ([wanted] if isinstance(wanted, str) else wanted or ["dog"])]
    missing = [name for name in asked if name not in names.values()]
    if missing:
        raise InputError(
            f"{path}: no category {missing[0]!r} among {', '.join(list(names.values())[:20])}. "
            "Give the dogs' categories that name, or set the dataset's `categories`."
        )
    return {number: category for number, category in categories.items() if names[number] in asked}


def _open(path: Path) -> tuple[dict, dict[Any, dict]]:
    content = read_json(path)
    if not isinstance(content, dict) or not isinstance(content["images"], list):
        raise ValueError("it has no list of images")
    info = content.get("info")
    if isinstance(info, dict) and info.get("mmrgbtdog_format", 0) > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer mmrgbtdog. Upgrade to read it.")
    images = {image["id"]: image for image in content["images"]}
    if len(images) < len(content["images"]):
        raise ValueError("two images have the same id")
    for entry in content["annotations"]:
        if entry["image_id"] not in images:
            raise ValueError(f"an annotation has the image_id {entry['image_id']!r}, which no image has")
    return content, images


def _scores(scores: list[float] | None, ours: Sequence[str | None], own: Sequence[str]) -> np.ndarray | None:
    return np.nan_to_num(in_schema_order([(s, 0, 1) for s in scores], ours, own)[:, 0]) if scores else None
