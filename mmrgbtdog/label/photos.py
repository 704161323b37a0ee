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
from mmrgbtdog.io.labels.boxes import DOUBTFUL, read_boxed_photos
from mmrgbtdog.io.labels.dog import LabelledDog, corner_and_size, in_schema_order
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.jobs.photo_job import PhotoSteps, annotations_job, photo_entry, protect_labels
from mmrgbtdog.label.boxes import BoxLabeller
from mmrgbtdog.label.silhouettes import Segmenter
from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.metrics.masks import on_dog
from mmrgbtdog.nets.device import choose_device
from mmrgbtdog.predict.inputs import name_photos
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.predict.predictor import Predictor

_MIN_SILHOUETTE_QUALITY = 0.85
_MIN_OUTLINED_PX, _SAME_IOU = 40, 0.45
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
        predictor = Predictor()
        paths = _photos_in(photos, out)

        def label(path: Path, rgb: np.ndarray) -> list[dict[str, Any]]:
            for box in (dog.box_xyxy for dog in predictor(rgb)[:1]):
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


def label_boxes(photos: Path, out: Path, labels: Path | None = None, overwrite: bool = False) -> list[str]:
    """Write `out/annotations.json`; see `tools/label_boxes.py`. Returns a line a skipped photo."""
    protect_labels(labels, out)
    given = {each.photo: each for each in read_boxed_photos(labels, photos)} if labels else {}
    paths = list(given) or _photos_in(photos, out)
    labeller, segmenter = BoxLabeller(choose_device()), Segmenter(choose_device())

    def label(path: Path, rgb: np.ndarray) -> list[dict[str, Any]]:
        found = list(zip(given[path].boxes_xyxy, given[path].species, strict=True)) if given else []
        for box, species in zip(*labeller(rgb), strict=True):
            if box_iou(box, np.reshape([other for other, _ in found], (-1, 4))).max(initial=0) < _SAME_IOU:
                # People boxed what the photo was chosen for, so a further animal is more likely a mistake.
                found.append(
                    (box, DOUBTFUL if given and species != schema.SPECIES.index("person") else species)
                )
        return [entry(rgb, *pair) for pair in found]

    def entry(rgb: np.ndarray, box: np.ndarray, species: int) -> dict[str, Any]:
        outlined = species != DOUBTFUL and (box[2:] - box[:2]).min() >= _MIN_OUTLINED_PX
        silhouette, quality = segmenter(rgb, box, np.zeros((0, 2))) if outlined else (None, 0)
        silhouette = silhouette if quality >= _MIN_SILHOUETTE_QUALITY else None
        return dog_annotation(corner_and_size(box), np.zeros((0, 2)), np.zeros(0), silhouette) | {
            "category_id": int(max(species, 0)) + 1,
            "iscrowd": int(species == DOUBTFUL),
        }

    settings = {"made_by": "model-labelled boxes and silhouettes", "labels": labels and digest(labels)}
    return _label_each(photos, paths, label, out, settings, overwrite, keypoint_set=None)


def _photos_in(folder: Path, out: Path) -> list[Path]:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the folder of photos.")
    return [folder / name for name in name_photos([folder], out)]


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
    keypoint_set: schema.KeypointSet | None = schema.KEYPOINT_SETS["rgbt"],
) -> list[str]:
    photos = {path.relative_to(folder).as_posix(): path for path in paths}
    with annotations_job(
        out, settings=settings | {"labels": None}, inputs=[folder], overwrite=overwrite
    ) as job:
        steps = PhotoSteps(job, photos, lambda _: settings["labels"])
        for step, rgb in steps.read():
            step.finish(photo_entry(step.name, rgb, label(photos[step.name], rgb)))
        steps.write_annotations(keypoint_set, settings)
        job.finish()
    return steps.skipped
