"""`mmrgbtdog fit`: parameters, meshes, part maps and overlays for a folder of photos."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.body.model import SHIPPED_MODEL, load_body_model
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.evidence import Evidence
from mmrgbtdog.fit.fitter import BATCH_DOGS, Fitter
from mmrgbtdog.fit.measurements import KnownLength
from mmrgbtdog.fit.sources import EvidenceSource, labels_by_photo, needs_network
from mmrgbtdog.fit.writer import ResultWriter
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.jobs.photo_job import (
    FITS,
    MESHES,
    OVERLAYS,
    PART_MAPS,
    PhotoSteps,
    annotations_job,
    protect_labels,
)
from mmrgbtdog.jobs.step import Step
from mmrgbtdog.predict.inputs import find_videos, name_photos, video_refusals
from mmrgbtdog.shard import Shard

_FOLDERS = (FITS, MESHES, OVERLAYS, PART_MAPS)
_BATCH_PIXELS = 50_000_000


@dataclass
class Outcome:
    """One line for each photo or dog that has no fit, with the reason."""

    unfittable: list[str] = field(default_factory=list)  # sound, but with no dog or too little of one
    skipped: list[str] = field(default_factory=list)  # a video, or a file that is missing or cannot be read


@dataclass
class _Photo:
    step: Step
    rgb: np.ndarray
    dogs: list[Evidence]
    reasons: list[str]


def fit_photos(
    images: str | Path,
    out: str | Path,
    labels: str | Path | None = None,
    keypoints: str = "rgbt",
    model: str | Path = "accurate",
    body_model: str | Path = SHIPPED_MODEL,
    device: str | None = None,
    batch: int = BATCH_DOGS,
    meshes: bool = True,
    overlays: bool = True,
    overwrite: bool = False,
    shard: Shard | None = None,
    known_length: str | None = None,
) -> Outcome:
    """`mmrgbtdog fit`: fit the 3D dog to every dog in some photos.

    Args:
        images: A photo or a folder.
        out: The folder for `annotations.json`, the fits, meshes, part maps and overlays.
        labels: Keypoints and silhouettes to fit to, in place of predicted ones.
        keypoints: The set to write: "rgbt", "stanfordextra", "animalpose" or "ap10k".
        model: It predicts what the labels lack.
        body_model: The model to fit. By default, the shipped one.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA when it is there.
        batch: How many photos are fitted at once.
        meshes: Write OBJ and GLB files.
        overlays: Draw pictures.
        overwrite: Replace earlier results, once the new ones are complete.
        shard: Do only this share. A last call with none merges the shares.
        known_length: As for `fit_videos`. It applies to every photo that shows one dog.

    Returns:
        A line for each photo or dog that is `unfittable`, and for each file that was `skipped`.

    Example:
        `mmrgbtdog.fit_photos("photos", "fits")`
    """
    images, out, keypoint_set = Path(images), Path(out), schema.keypoint_set(keypoints)
    if batch < 1:
        raise InputError(f"A batch of {batch} photos cannot be fitted. Give 1 or more.")
    body = load_body_model(Path(body_model))
    known = None if known_length is None else KnownLength.parse(known_length, body)
    protect_labels(labels, out)
    photos, videos = name_photos([images], out), find_videos([images])
    outcome = Outcome(skipped=video_refusals(videos))
    if images in videos:
        return outcome
    source = EvidenceSource(model, device)
    labelled = None
    if labels is not None:
        labelled, missing = labels_by_photo(Path(labels), images, photos)
        outcome.skipped += missing
    predicts = labelled is None or any(needs_network(dog) for dogs in labelled.values() for dog in dogs)
    info = {
        "description": "model-labelled by mmrgbtdog fit",
        "keypoints": keypoints,
        "labels": labels and Path(labels).name,
    }
    fitter = Fitter(body, device)
    settings = {
        "command": "fit",
        "keypoints": keypoints,
        "labels": bool(labels),
        "body model": digest(body_model),
        "weights": predicts and source.predictor.fingerprint,
        "meshes": meshes,
        "overlays": overlays,
        "known length": known,
    }
    write = ResultWriter(fitter.model, keypoint_set, meshes, overlays, known)

    def waiting(steps: PhotoSteps) -> Iterator[_Photo]:
        for step, rgb in steps.read():
            dogs = None if labelled is None else labelled.get(step.name, [])
            try:
                masks = [dog.pixel_labels(*rgb.shape[:2]) for dog in dogs or []]
            except InputError as error:
                steps.skipped.append(str(error))
                continue
            yield _Photo(step, rgb, *source(rgb, dogs, masks))

    with annotations_job(
        out, _FOLDERS, settings=settings, inputs=[images], overwrite=overwrite, shard=shard
    ) as job:
        steps = PhotoSteps(job, photos, (labelled or {}).get, together=batch)
        for group in _batches(waiting(steps), list(photos), batch):
            fits = iter(fitter([dog for photo in group for dog in photo.dogs], batch))
            for photo in group:
                entry = write(photo.step.folder, photo.step.name, photo.rgb, [next(fits) for _ in photo.dogs])
                photo.step.finish(entry | ({"not_fitted": photo.reasons} if photo.reasons else {}))
        outcome.skipped += steps.skipped
        outcome.unfittable = [
            f"{photo['file_name']}: {why}" for photo in steps.entries for why in photo.get("not_fitted", [])
        ]
        steps.write_annotations(keypoint_set, info)
        job.finish()
    return outcome


def _batches(photos: Iterable[_Photo], names: Sequence[str], batch: int) -> Iterator[list[_Photo]]:
    """Runs of `batch` of `names`, cut again where they would fill the memory.

    A fit's last digits depend on the size of its batch, so batches end at the places where shards may.
    """
    places, group = {name: divmod(place, batch) for place, name in enumerate(names)}, list[_Photo]()
    for photo in photos:
        run, place_in_run = places[photo.step.name]
        if group and places[group[0].step.name][0] != run:  # The last photo of that run was skipped.
            yield group
            group = []
        group.append(photo)
        if place_in_run == batch - 1 or sum(p.rgb[..., 0].size for p in group) > _BATCH_PIXELS:
            yield group
            group = []
    yield group
