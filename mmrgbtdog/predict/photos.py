"""`mmrgbtdog predict` for photos: annotations, part maps and overlays for a folder."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.drawing import draw_dog
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FILE_NAME, dog_annotation, write_annotations
from mmrgbtdog.io.images import read_photo, write_photo
from mmrgbtdog.io.journal import Journal
from mmrgbtdog.io.labels.dog import corner_and_size
from mmrgbtdog.io.masks import write_part_map
from mmrgbtdog.predict.inputs import OVERLAYS, PART_MAPS, match_boxes, name_photos
from mmrgbtdog.predict.network import Dog
from mmrgbtdog.predict.predictor import Predictor

SURE_KEYPOINT = 0.3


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

    Returns a line for each photo that was skipped, with the reason.
    """
    out = Path(out)
    paths = [Path(inputs)] if isinstance(inputs, str | Path) else [Path(path) for path in inputs]
    photos = name_photos(paths, out)
    given, unmatched = match_boxes(Path(boxes), photos) if boxes else ({}, [])
    # Someone who names single photos has chosen them; a folder should hold all that the boxes list.
    missing = unmatched if all(path.is_dir() for path in paths) else []
    skipped = [f"{name}: listed in {boxes}, but there is no such image." for name in missing]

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
        "boxes": boxes and hashlib.sha256(Path(boxes).read_bytes()).hexdigest(),
        "overlays": overlays,
    }
    journal = Journal(out, info | settings, [FILE_NAME, OVERLAYS, PART_MAPS], overwrite)
    done = {photo["file_name"] for photo in journal}
    for name, path in tqdm(photos.items(), unit="photo", disable=None):
        if name in done:
            continue
        try:
            rgb = read_photo(path)
        except InputError as error:
            skipped.append(str(error))
            continue
        journal.append(
            _write_photo_results(name, rgb, predictor.dogs(rgb, given.get(name)), keypoint_set, out, overlays)
        )
    write_annotations(out / FILE_NAME, journal, keypoint_set, info)
    journal.finish()
    return skipped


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
    # The photo's own suffix stays in the name, so that a.jpg and a.png cannot collide.
    if part_map is not None:
        entry["part_map"] = f"{PART_MAPS}/{name}.png"
        write_part_map(out / entry["part_map"], part_map)
    if overlays:
        write_photo(out / OVERLAYS / f"{name}.jpg", overlay)
    return entry
