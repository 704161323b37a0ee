"""Labelling a folder of photos with models, a photo at a time."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import dog_annotation
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.dog import LabelledDog, corner_and_size, in_schema_order
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.jobs.photo_job import PhotoSteps, annotations_job, photo_entry, protect_labels
from mmrgbtdog.label.silhouettes import Segmenter
from mmrgbtdog.metrics.masks import on_dog
from mmrgbtdog.nets.device import choose_device
from mmrgbtdog.predict.hub_finder import QUICK_PIXELS, HubFinder
from mmrgbtdog.predict.inputs import name_photos
from mmrgbtdog.predict.network import DogNetwork

_MIN_SILHOUETTE_QUALITY = 0.85
# Points inside the trunk and head: the others lie on the outline, where they would mislead SAM.
_PROMPTS = [
    schema.KEYPOINT_INDEX[f"{side}_{name}"]
    for side in ("left", "right")
    for name in ("eye", "forearm", "wrist", "lower_leg", "ankle")
]


def label_silhouettes(
    photos: Path, out: Path, labels: Path | None = None, limit: int | None = None, overwrite: bool = False
) -> list[str]:
    """Write `out/annotations.json`; see `tools/label_silhouettes.py`. Returns a line a skipped photo."""
    protect_labels(labels, out)
    device = choose_device()
    segmenter = Segmenter(device)
    if labels is None:
        finder = HubFinder(device, threshold=0.9, pixels=QUICK_PIXELS)
        paths = [photos / name for name in name_photos([photos], out)]
        if photos.is_file():
            raise InputError(f"{photos} is a file. Give the folder of photos.")

        def label(path: Path, rgb: np.ndarray) -> list[dict[str, Any]]:
            for box in finder(rgb)[0][:1]:
                sides_cut = np.abs(box / (rgb.shape[1::-1] * 2) - (0, 0, 1, 1)) < 0.015
                if sides_cut.sum() < 2:
                    silhouette, quality = segmenter(rgb, box, np.zeros((0, 2)))
                    if quality >= _MIN_SILHOUETTE_QUALITY:
                        return [_entry(box, in_schema_order([], []), silhouette)]
            return []

    else:
        dogs = _by_photo(read_labels(labels, photos))
        paths = list(dogs)

        def label(path: Path, rgb: np.ndarray) -> list[dict[str, Any]]:
            return [
                _entry(dog.box_xyxy, dog.keypoints, silhouette_of(dog, rgb), dog.keypoint_scores)
                | ({"posture": dog.posture} if dog.posture else {})
                for dog in dogs[path]
            ]

        def silhouette_of(dog: LabelledDog, rgb: np.ndarray) -> np.ndarray:
            own, points = dog.pixel_labels(*rgb.shape[:2]), dog.keypoints[_PROMPTS]
            return (
                segmenter(rgb, dog.box_xyxy, points[np.isfinite(points[:, 0])])[0]
                if own is None
                else on_dog(own)
            )

    settings = {"made_by": "model-labelled silhouettes", "labels": labels and digest(labels)}
    return _label_each(photos, paths[:limit], label, out, settings, overwrite)


def label_keypoints(
    photos: Path, out: Path, labels: Path, model: str | Path = "accurate", overwrite: bool = False
) -> list[str]:
    """Write `out/annotations.json`; see `tools/label_keypoints.py`. Returns a line a skipped photo."""
    protect_labels(labels, out)
    dogs, network = _by_photo(read_labels(labels, photos)), DogNetwork(model)

    def entry(dog: LabelledDog, rgb: np.ndarray) -> dict[str, Any]:
        predicted, own = network(rgb, dog.box_xyxy).without_own(), dog.pixel_labels(*rgb.shape[:2])
        silhouette = predicted.silhouette if own is None else on_dog(own)
        return _entry(dog.box_xyxy, predicted.keypoints, silhouette, predicted.keypoint_scores)

    settings = {
        "made_by": "model-labelled keypoints",
        "labels": digest(labels),
        "weights": network.fingerprint,
    }
    return _label_each(
        photos,
        list(dogs),
        lambda path, rgb: [entry(dog, rgb) for dog in dogs[path]],
        out,
        settings,
        overwrite,
    )


def _by_photo(dogs: Sequence[LabelledDog]) -> dict[Path, list[LabelledDog]]:
    grouped = defaultdict(list)
    for dog in dogs:
        grouped[dog.photo].append(dog)
    return grouped


def _entry(
    box_xyxy: np.ndarray,
    keypoints: np.ndarray,
    silhouette: np.ndarray | None,
    scores: np.ndarray | None = None,
) -> dict[str, Any]:
    entry = dog_annotation(corner_and_size(box_xyxy), keypoints, 2 * np.isfinite(keypoints[:, 0]), silhouette)
    return entry if scores is None else entry | {"keypoint_scores": scores.round(4).tolist()}


def _label_each(
    folder: Path,
    paths: Sequence[Path],
    label: Callable[[Path, np.ndarray], list[dict[str, Any]]],
    out: Path,
    settings: dict[str, Any],
    overwrite: bool,
) -> list[str]:
    photos = {path.relative_to(folder).as_posix(): path for path in paths}
    with annotations_job(
        out, settings=settings | {"labels": None}, inputs=[folder], overwrite=overwrite
    ) as job:
        steps = PhotoSteps(job, photos, lambda _: settings["labels"])
        for step, rgb in steps.read():
            step.finish(photo_entry(step.name, rgb, label(photos[step.name], rgb)))
        steps.write_annotations(schema.KEYPOINT_SETS["rgbt"], settings)
        job.finish()
    return steps.skipped
