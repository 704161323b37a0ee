"""`mmrgbtdog predict` for photos: annotations, part maps and overlays for a folder."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import dog_annotation
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.labels.dog import corner_and_size
from mmrgbtdog.io.masks import write_part_map
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.photo_job import (
    OVERLAYS,
    PART_MAPS,
    PhotoSteps,
    annotations_job,
    overlay_name,
    part_map_name,
    photo_entry,
    protect_labels,
)
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.inputs import match_boxes, name_files, video_refusals
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.shard import Shard

PREDICTED_FOLDERS = (OVERLAYS, PART_MAPS)
_BOX_INDEX = "box_index"


def predict_photos(
    inputs: Paths,
    out: str | Path,
    model: str | Path | Predictor = "fast",
    keypoints: str | None = None,
    boxes: str | Path | None = None,
    device: str | None = None,
    overlays: bool = True,
    overwrite: bool = False,
    shard: Shard | None = None,
) -> list[str]:
    """`predict_files` for photos alone: videos are named as skipped.

    With `boxes`, dogs come in that file's order, and each one's `box_index` is its box's place there, from 0.
    """
    paths, out = as_paths(inputs), Path(out)
    photos, videos = name_files(paths, out)
    prediction = PhotoPrediction(paths, photos, out, model, keypoints, boxes, device, overlays)
    with annotations_job(
        out, PREDICTED_FOLDERS, settings=prediction.settings, inputs=paths, overwrite=overwrite, shard=shard
    ) as job:
        skipped = video_refusals(videos.values()) + prediction.run(job)
        job.finish()
    return skipped


class PhotoPrediction:
    """The photos' part of a job. `photos` are paths by their names under the folder that holds `inputs`."""

    def __init__(
        self,
        inputs: Sequence[Path],
        photos: dict[str, Path],
        out: Path,
        model: str | Path | Predictor,
        keypoints: str | None,
        boxes: str | Path | None,
        device: str | None,
        overlays: bool,
    ) -> None:
        protect_labels(boxes, out)
        self._given, unmatched = match_boxes(Path(boxes), photos) if boxes else ({}, [])
        # Someone who names single photos has chosen them; a folder should hold all that the boxes list.
        missing = unmatched if all(path.is_dir() for path in inputs) else []
        self._missing = [f"{name}: listed in {boxes}, but there is no such image." for name in missing]
        self.predictor = model if isinstance(model, Predictor) else Predictor(model, device)
        network = self.predictor.network
        self._photos, self._overlays, self._keypoint_set = photos, overlays, network.output_set(keypoints)
        self._info = {
            "description": "model-labelled by mmrgbtdog predict",
            "model": network.fingerprint[:8] if isinstance(model, Predictor) else Path(model).name,
            "keypoints": self._keypoint_set.title,
        }
        self.settings = {
            "weights": self.predictor.fingerprint,
            "keypoints": self._keypoint_set.title,
            "overlays": overlays,
            "boxes": bool(boxes) or None,
        }

    def run(self, job: Job) -> list[str]:
        """Do the photos that are still to do, and the annotations. Gives a line for each one skipped."""
        steps = PhotoSteps(job, self._photos, self._given.get)
        for step, rgb in steps.read():
            name = step.name
            boxes = list(self._given[name].values()) if self._given else None
            try:
                _check_boxes(boxes or [], rgb, self._photos[name])
            except InputError as error:
                steps.skipped.append(str(error))
                continue
            dogs = self.predictor.dogs(rgb, boxes)
            entry = _write_photo_results(name, rgb, dogs, self._keypoint_set, step.folder, self._overlays)
            for dog, index in zip(entry["dogs"], self._given.get(name, ()), strict=bool(self._given)):
                dog[_BOX_INDEX] = index
            step.finish(entry)
        steps.write_annotations(self._keypoint_set, self._info, _BOX_INDEX if self._given else None)
        return self._missing + steps.skipped


def _check_boxes(boxes_xyxy: Iterable[np.ndarray], rgb: np.ndarray, path: Path) -> None:
    """The network would draw a dog even in the blank crop of a box that misses the photo."""
    height, width = rgb.shape[:2]
    for box in boxes_xyxy:
        if (box[:2] >= (width, height)).any() or (box[2:] <= 0).any():
            raise InputError(
                f"{path}: the box {corner_and_size(box).tolist()} lies outside it ({width} x {height}). "
                "Give boxes in the pixels of the upright photo."
            )


def _write_photo_results(
    name: str,
    rgb: np.ndarray,
    dogs: Iterable[Dog],
    keypoint_set: schema.KeypointSet,
    out: Path,
    overlays: bool,
) -> dict[str, Any]:
    """Write one photo's pictures and return its entry."""
    entry = photo_entry(name, rgb)
    overlay, part_map = rgb, None
    for dog in dogs:
        points, scores = dog.keypoints[keypoint_set.indices], dog.keypoint_scores[keypoint_set.indices]
        flags = np.isfinite(points[:, 0]).astype(int) + dog.confident[keypoint_set.indices]
        annotation = dog_annotation(corner_and_size(dog.box_xyxy), points, flags, dog.silhouette)
        annotation |= {
            "score": round(dog.score, 4),
            "keypoint_scores": scores.round(4).tolist(),
            "posture": dog.posture,
        }
        if dog.in_view is not None:
            annotation["keypoints_in_view"] = dog.in_view[keypoint_set.indices].round(3).tolist()
        entry["dogs"].append(annotation)
        if dog.part_map is not None:
            part_map = dog.part_map if part_map is None else np.where(part_map > 0, part_map, dog.part_map)
        if overlays:
            overlay = dog.drawn_on(overlay, keypoint_set)
    if part_map is not None:
        entry["part_map"] = part_map_name(name)
        write_part_map(out / entry["part_map"], part_map)
    if overlays:
        write_photo(out / overlay_name(name), overlay)
    return entry
