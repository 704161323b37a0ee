"""`mmrgbtdog predict` for photos: annotations, part maps and overlays for a folder."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.drawing import draw_dog
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FILE_NAME, dog_annotation, write_annotations
from mmrgbtdog.io.digest import digest
from mmrgbtdog.io.images import read_photo, write_photo
from mmrgbtdog.io.journal import Journal
from mmrgbtdog.io.labels.dog import corner_and_size
from mmrgbtdog.io.masks import write_part_map
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.inputs import (
    OVERLAYS,
    PART_MAPS,
    find_videos,
    match_boxes,
    name_photos,
    video_refusals,
)
from mmrgbtdog.predict.pictures import (
    overlay_name,
    part_map_name,
    picture_folder,
    protect_labels,
    settle_pictures,
)
from mmrgbtdog.predict.predictor import Predictor

SURE_KEYPOINT = 0.3
_BOX_INDEX = "box_index"


def predict_photos(
    inputs: Sequence[str | Path] | str | Path,
    out: str | Path,
    model: str | Path = "accurate",
    keypoints: str | None = None,
    boxes: str | Path | None = None,
    device: str | None = None,
    overlays: bool = True,
    overwrite: bool = False,
) -> list[str]:
    """Write the results for photos and folders into `out`, continuing an interrupted run.

    `overwrite` starts again, and replaces earlier results once the new ones are complete. With `boxes`,
    dogs come in that file's order, and each one's `box_index` is its box's place there, from 0.

    Returns a line for each file that was skipped, with the reason.
    """
    out = Path(out)
    paths = [Path(inputs)] if isinstance(inputs, str | Path) else [Path(path) for path in inputs]
    videos = dict.fromkeys(Path(os.path.abspath(video)) for video in find_videos(paths))
    photos = {name: path for name, path in name_photos(paths, out).items() if path not in videos}
    protect_labels(boxes, out)
    given, unmatched = match_boxes(Path(boxes), photos) if boxes else ({}, [])
    # Someone who names single photos has chosen them; a folder should hold all that the boxes list.
    missing = unmatched if all(path.is_dir() for path in paths) else []
    skipped = [f"{name}: listed in {boxes}, but there is no such image." for name in missing]
    skipped += video_refusals(videos)

    predictor = Predictor(model, device)
    keypoints = keypoints or _fullest_set(predictor.network.trained_keypoints)
    keypoint_set = schema.keypoint_set(keypoints)
    info = {
        "description": "model-labelled by mmrgbtdog predict",
        "model": Path(model).name,
        "keypoints": keypoints,
    }
    settings = {
        "inputs": [path.resolve() for path in paths],
        "weights": predictor.network.fingerprint,
        "boxes": boxes and digest(boxes),
        "overlays": overlays,
    }
    journal = Journal(out, info | settings, [FILE_NAME, OVERLAYS, PART_MAPS], overwrite)
    done, pictures = {photo["file_name"] for photo in journal}, picture_folder(out, overwrite)
    for name, path in tqdm(photos.items(), unit="photo", disable=None):
        if name in done:
            continue
        its_boxes = list(given[name].values()) if boxes else None
        try:
            rgb = read_photo(path)
            _check_boxes(its_boxes or [], rgb, path)
        except InputError as error:
            skipped.append(str(error))
            continue
        dogs = predictor.dogs(rgb, its_boxes)
        entry = _write_photo_results(name, rgb, dogs, keypoint_set, pictures, overlays)
        for dog, index in zip(entry["dogs"], given.get(name, ()), strict=bool(boxes)):
            dog[_BOX_INDEX] = index
        journal.append(entry)
        done.add(name)
    # When nothing could be read, an empty result would only replace a good one or block the next try.
    if done:
        settle_pictures(out, journal, overlays, photos.values())
        write_annotations(out / FILE_NAME, journal, keypoint_set, info, _BOX_INDEX if boxes else None)
    journal.finish()
    return skipped


def _check_boxes(boxes_xyxy: Iterable[np.ndarray], rgb: np.ndarray, path: Path) -> None:
    """The network would draw a dog even in the blank crop of a box that misses the photo."""
    height, width = rgb.shape[:2]
    for box in boxes_xyxy:
        if (box[:2] >= (width, height)).any() or (box[2:] <= 0).any():
            raise InputError(
                f"{path}: the box {corner_and_size(box).tolist()} lies outside it ({width} x {height}). "
                "Give boxes in the pixels of the upright photo."
            )


def _fullest_set(trained: set[str]) -> str:
    """The set made of just the trained keypoints, if there is one; else ours, which holds them all."""
    whole = [name for name, chosen in schema.KEYPOINT_SETS.items() if trained == set(chosen.ours)]
    return whole[0] if whole else "rgbt"


def _write_photo_results(
    name: str,
    rgb: np.ndarray,
    dogs: Iterable[Dog],
    keypoint_set: schema.KeypointSet,
    out: Path,
    overlays: bool,
) -> dict[str, Any]:
    """Write one photo's pictures and return its journal entry."""
    height, width = rgb.shape[:2]
    entry: dict[str, Any] = {"file_name": name, "width": width, "height": height, "dogs": []}
    overlay, part_map = rgb, None
    for dog in dogs:
        points, scores = dog.keypoints[keypoint_set.indices], dog.keypoint_scores[keypoint_set.indices]
        in_photo = ((points >= -0.5) & (points <= (width - 0.5, height - 0.5))).all(1)
        sure = in_photo & (scores >= SURE_KEYPOINT)
        flags = np.isfinite(points[:, 0]).astype(int) + sure
        entry["dogs"].append(
            dog_annotation(corner_and_size(dog.box_xyxy), points, flags, dog.silhouette)
            | {"score": round(dog.score, 4), "keypoint_scores": scores.round(4).tolist()}
        )
        if dog.part_map is not None:
            part_map = dog.part_map if part_map is None else np.where(part_map > 0, part_map, dog.part_map)
        if overlays:
            labels = dog.silhouette if dog.part_map is None else dog.part_map
            overlay = draw_dog(overlay, points, sure, keypoint_set.ours, labels)
    if part_map is not None:
        entry["part_map"] = part_map_name(name)
        write_part_map(out / entry["part_map"], part_map)
    if overlays:
        write_photo(out / overlay_name(name), overlay)
    return entry
