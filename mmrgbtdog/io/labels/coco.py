"""COCO keypoint files: AP-10K, this project's own `annotations.json`, and users' exports."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FORMAT_VERSION
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.labels.categories import chosen_categories
from mmrgbtdog.io.labels.dog import LabelledDog, box_around, corners, flagged_points
from mmrgbtdog.io.labels.files import read_json, reading, relative_path
from mmrgbtdog.io.labels.names import FileLabels
from mmrgbtdog.io.labels.photo_search import locate_photos
from mmrgbtdog.io.labels.shapes import join_shapes, labelled_points


def read_coco(
    path: Path,
    photos: Path,
    categories: Sequence[str] | None = None,
    rename: Mapping[str, str | None] | None = None,
    own: Sequence[str] = (),
) -> list[LabelledDog]:
    """Keypoints are matched by their names in the file: to `own`, or else as `match_names` says."""
    with reading(path, "a COCO keypoints file"):
        return coco_labels(read_json(path), path, photos, categories).matched(path, rename, own)


def coco_labels(
    content: Any, path: Path, photos: Path | None, categories: Sequence[str] | None = None
) -> FileLabels:
    """The dogs in the `content` of the file at `path`, in the file's order."""
    images = listed_images(content, path)
    join_shapes(content, path)
    chosen = chosen_categories(content, path, categories)
    entries = [
        entry for entry in content["annotations"] if entry["category_id"] in chosen and not _is_crowd(entry)
    ]
    skeletons = {category["id"]: category.get("keypoints") or [] for category in content["categories"]}
    used = dict.fromkeys([*chosen, *(entry["skeleton_id"] for entry in entries if "skeleton_id" in entry)])
    names = FileLabels.joined([FileLabels(list(skeletons[number]), []) for number in used]).names
    folded = [name.casefold() for name in names]
    slots = {number: [folded.index(name.casefold()) for name in skeletons[number]] for number in used}
    listed = {number: relative_path(image["file_name"]) for number, image in images.items()}
    found = locate_photos(list(dict.fromkeys(listed.values())), _photo_folders(path, photos))
    dogs = []
    for entry in entries:
        image, rows = images[entry["image_id"]], entry.get("keypoints")
        keypoints = np.full((len(names), 2), np.nan)
        own = slots[entry.get("skeleton_id", entry["category_id"])]
        if rows and not own:
            raise InputError(
                f"{path}: its category does not name the keypoints, so their order is unknown. "
                'List their names under "keypoints" in "categories".'
            )
        if len(set(own)) < len(own):
            raise ValueError("two of its keypoints have the same name")
        if rows:
            keypoints[own] = flagged_points(rows, len(own))
        if rows and not entry.get("bbox") and not len(labelled_points(entry)):
            continue
        dogs.append(
            LabelledDog(
                found[listed[entry["image_id"]]],
                box_around(labelled_points(entry))
                if rows and not entry.get("bbox")
                else corners(entry["bbox"]),
                keypoints,
                entry.get("segmentation"),
                path.parent / relative_path(image["part_map"]) if image.get("part_map") else None,
                keypoint_scores=_chances(entry.get("keypoint_scores"), own, len(names)),
                posture=entry.get("posture"),
                in_view=_chances(entry.get("keypoints_in_view"), own, len(names)),
            )
        )
    return FileLabels(names, dogs)


def _chances(listed: list[float] | None, slots: list[int], count: int) -> np.ndarray | None:
    if not listed:
        return None
    chances = np.zeros(count)
    chances[slots] = np.nan_to_num(np.array(listed, float), posinf=0, neginf=0)
    return chances


def _is_crowd(entry: dict) -> bool:
    """CVAT sets `iscrowd` on every mask. A real crowd has no keypoints, and none of CVAT's `attributes`."""
    masked = isinstance(entry.get("segmentation"), dict)
    flagged = bool(float(entry.get("iscrowd") or 0))
    return flagged and not (masked and ("attributes" in entry or len(labelled_points(entry)) > 0))


def _photo_folders(path: Path, photos: Path | None) -> list[Path]:
    """CVAT keeps the photos of `annotations/person_keypoints_train.json` in `images/train`."""
    folders = [photos or path.parent]
    if photos is None and path.absolute().parent.name == "annotations":
        images = path.absolute().parent.parent / "images"
        folders += [images / path.stem.removeprefix("person_keypoints_"), images]
    return folders


def read_boxes(path: Path) -> dict[str, dict[int, np.ndarray]]:
    """Every listed photo's boxes, whatever their category: x0, y0, x1, y1 by place in the file."""
    with reading(path, "a COCO file of boxes"):
        content = read_json(path)
        images = listed_images(content, path)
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


def listed_images(content: Any, path: Path) -> dict[Any, dict]:
    if not isinstance(content, dict) or not isinstance(content["images"], list):
        raise ValueError("it has no list of images")
    info = content.get("info")
    if isinstance(info, dict) and "mmrgbtdog_format" in info:
        check_format(path, "a file of annotations", info["mmrgbtdog_format"], FORMAT_VERSION)
    images = {image["id"]: image for image in content["images"]}
    if len(images) < len(content["images"]):
        raise ValueError("two images have the same id")
    for entry in content["annotations"]:
        if entry["image_id"] not in images:
            raise ValueError(f"an annotation has the image_id {entry['image_id']!r}, which no image has")
    return images
