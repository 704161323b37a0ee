"""COCO keypoint files: AP-10K, this project's own `annotations.json`, and users' exports."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FORMAT_VERSION
from mmrgbtdog.io.labels.dog import LabelledDog, corners, in_schema_order
from mmrgbtdog.io.labels.files import read_json, reading, relative_path
from mmrgbtdog.io.labels.names import match_names


def read_coco(
    path: Path,
    photos: Path,
    categories: Sequence[str] | None = None,
    rename: Mapping[str, str | None] | None = None,
) -> list[LabelledDog]:
    """Keypoints are matched by their names in the file; see `match_names` for `rename`."""
    with reading(path, "a COCO keypoints file"):
        content, images = _open(path)
        names = {
            number: match_names(category.get("keypoints", []), path, rename)
            for number, category in chosen_categories(content, path, categories).items()
        }
        dogs = []
        for entry in content["annotations"]:
            if entry["category_id"] not in names or entry.get("iscrowd"):
                continue
            image, rows = images[entry["image_id"]], entry.get("keypoints", [])
            dogs.append(
                LabelledDog(
                    photos / relative_path(image["file_name"]),
                    corners(entry["bbox"]),
                    in_schema_order(rows, names[entry["category_id"]] if rows else []),
                    entry.get("segmentation"),
                    path.parent / relative_path(image["part_map"]) if image.get("part_map") else None,
                    keypoint_scores=_scores(entry.get("keypoint_scores"), names[entry["category_id"]]),
                )
            )
        return dogs


def read_boxes(path: Path) -> dict[str, list[np.ndarray]]:
    """Every listed photo's boxes as x0, y0, x1, y1, in the file's order, whatever their category."""
    with reading(path, "a COCO file of boxes"):
        content, images = _open(path)
        names = {number: relative_path(image["file_name"]).as_posix() for number, image in images.items()}
        boxes: dict[str, list[np.ndarray]] = {name: [] for name in names.values()}
        for entry in content["annotations"]:
            box, name = corners(entry["bbox"]), names[entry["image_id"]]
            if not (np.isfinite(box).all() and (box[2:] > box[:2]).all()):
                raise InputError(f"{path}: {name} has the box {entry['bbox']}. Give x, y, width, height.")
            boxes[name].append(box)
        return boxes


def chosen_categories(content: dict, path: Path, wanted: Sequence[str] | None) -> dict[Any, dict]:
    """By id: the categories named in `wanted` (`all` for every one); by default the dog, or the only one."""
    categories = content["categories"]
    by_name = {category["name"].lower(): category for category in categories}
    if wanted == "all" or (wanted is None and len(categories) == 1):
        return {category["id"]: category for category in categories}
    names = [name.lower() for name in ([wanted] if isinstance(wanted, str) else wanted or ["dog"])]
    missing = [name for name in names if name not in by_name]
    if missing:
        raise InputError(f"{path}: no category {missing[0]!r}. Choose categories among {', '.join(by_name)}.")
    return {by_name[name]["id"]: by_name[name] for name in names}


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
    return content, images


def _scores(scores: list[float] | None, ours: Sequence[str | None]) -> np.ndarray | None:
    return np.nan_to_num(in_schema_order([(s, 0, 1) for s in scores], ours)[:, 0]) if scores else None
