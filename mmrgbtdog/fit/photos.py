"""`mmrgbtdog fit`: parameters, meshes, part maps and overlays for a folder of photos."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.body.export import coloured_mesh
from mmrgbtdog.body.model import SHIPPED_MODEL, BodyModel, load_body_model
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.coat import CoatReader
from mmrgbtdog.fit.evidence import Evidence, UnfittableError
from mmrgbtdog.fit.fitter import Fitter
from mmrgbtdog.fit.overlay import draw_fit, draw_views, side_by_side
from mmrgbtdog.fit.quality import quality_factors
from mmrgbtdog.fit.result import Fit, Projection, box_of, write_fit
from mmrgbtdog.fit.sources import EvidenceSource, labels_by_photo
from mmrgbtdog.io.annotations import FILE_NAME, dog_annotation, write_annotations
from mmrgbtdog.io.images import read_photo, write_photo
from mmrgbtdog.io.journal import Journal
from mmrgbtdog.io.masks import write_part_map
from mmrgbtdog.io.meshes import write_obj
from mmrgbtdog.predict.inputs import OVERLAYS, PART_MAPS, name_photos
from mmrgbtdog.predict.network import SHIPPED
from mmrgbtdog.render.visibility import keypoint_reach_m, keypoints_seen

FITS, MESHES = "fits", "meshes"
BATCH_DOGS = 8
_BATCH_PIXELS = 50_000_000
_DOGS_IN_VIEWS = 4


@dataclass
class Outcome:
    """One line for each photo or dog that has no fit, with the reason."""

    unfittable: list[str] = field(default_factory=list)  # sound, but with no dog or too little of one
    skipped: list[str] = field(default_factory=list)  # a file that is missing or cannot be read


@dataclass
class _Photo:
    name: str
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
) -> Outcome:
    """Fit every dog in a photo or a folder and write the results into `out`, continuing an interrupted run."""
    images, out, keypoint_set = Path(images), Path(out), schema.keypoint_set(keypoints)
    if batch < 1:
        raise InputError(f"A batch of {batch} dogs cannot be fitted. Give 1 or more.")
    photos, outcome, labelled = name_photos([images], out), Outcome(), None
    if labels is not None:
        labelled, missing = labels_by_photo(
            Path(labels), images if images.is_dir() else images.parent, photos
        )
        outcome.skipped += [
            f"{path}: labelled in {labels}, but there is no such photo."
            for path in missing
            if images.is_dir()
        ]
    fitter = Fitter(load_body_model(Path(body_model)), device)
    info = {
        "description": "model-labelled by mmrgbtdog fit",
        "keypoints": keypoints,
        "labels": labels and Path(labels).name,
    }
    sources = [body_model, SHIPPED.get(str(model), model), labels]
    settings = {
        "images": images.resolve(),
        "sources": _digest(sources),
        "meshes": meshes,
        "overlays": overlays,
    }
    journal = Journal(out, info | settings, [FILE_NAME, FITS, MESHES, OVERLAYS, PART_MAPS], overwrite)
    done = {photo["file_name"] for photo in journal}
    source, writer = EvidenceSource(model, device), _Writer(fitter.model, keypoint_set, out, meshes, overlays)

    def unfinished() -> Iterator[_Photo]:
        for name, path in tqdm(photos.items(), unit="photo", disable=None):
            if name in done:
                continue
            try:
                photo = _Photo(name, read_photo(path), [], [])
            except InputError as error:
                outcome.skipped.append(str(error))
                continue
            found = list(source(photo.rgb, None if labelled is None else labelled.get(name, [])))
            damaged = [dog for dog in found if not isinstance(dog, Evidence | UnfittableError)]
            if damaged:
                outcome.skipped.append(str(damaged[0]))
                continue
            photo.dogs = [dog for dog in found if isinstance(dog, Evidence)]
            photo.reasons = [
                f"dog {n}: {dog}" for n, dog in enumerate(found, 1) if not isinstance(dog, Evidence)
            ]
            if not found:
                photo.reasons = ["no dog was found" if labelled is None else "it has no labelled dog"]
            yield photo

    for group in _batches(unfinished(), batch):
        dogs = [dog for photo in group for dog in photo.dogs]
        fits = iter(
            [fit for start in range(0, len(dogs), batch) for fit in fitter(dogs[start : start + batch])]
        )
        for photo in group:
            journal.append(writer(photo, [next(fits) for _ in photo.dogs]))
    outcome.unfittable = [
        f"{photo['file_name']}: {why}" for photo in journal for why in photo.get("not_fitted", [])
    ]
    write_annotations(out / FILE_NAME, journal, keypoint_set, info)
    journal.finish()
    return outcome


def _digest(paths: Iterable[str | Path | None]) -> list[str]:
    """Of each file's content, so that a job does not go on with other labels or weights."""
    return [
        hashlib.sha256(Path(p).read_bytes()).hexdigest() if p and Path(p).is_file() else str(p) for p in paths
    ]


def _batches(photos: Iterable[_Photo], dogs: int) -> Iterator[list[_Photo]]:
    group: list[_Photo] = []
    for photo in photos:
        group.append(photo)
        if sum(len(p.dogs) for p in group) >= dogs or sum(p.rgb[..., 0].size for p in group) > _BATCH_PIXELS:
            yield group
            group = []
    yield group


class _Writer:
    def __init__(
        self, model: BodyModel, keypoint_set: schema.KeypointSet, out: Path, meshes: bool, overlays: bool
    ) -> None:
        self._model, self._coats, self._slots = model, CoatReader(model), keypoint_set.indices
        self._out, self._meshes, self._overlays = out, meshes, overlays

    def __call__(self, photo: _Photo, fits: list[Fit]) -> dict[str, Any]:
        """Write one photo's files and return its journal entry."""
        height, width = photo.rgb.shape[:2]
        entry: dict[str, Any] = {"file_name": photo.name, "width": width, "height": height, "dogs": []}
        overlay, views, part_map = photo.rgb, [], np.zeros((height, width), np.uint8)
        for number, fit in enumerate(fits, 1):
            projection = fit.project(self._model)
            coat = self._coats(photo.rgb, fit, projection)
            dog = self._annotation(fit, projection) | {"fit": f"{FITS}/{photo.name}.{number}.npz"}
            texels = np.rint(255 * coat.texels).astype(np.uint8)
            write_fit(
                self._out / dog["fit"],
                fit,
                texels=texels,
                texels_seen=coat.seen,
                texture=coat.texture,
                quality=dog["score"],
            )
            if self._meshes:
                dog["mesh"] = f"{MESHES}/{photo.name}.{number}.obj"
                write_obj(
                    self._out / dog["mesh"], coloured_mesh(self._model, projection.dog.vertices, coat.texels)
                )
            if self._overlays:
                overlay = draw_fit(overlay, fit, projection)
                if number <= _DOGS_IN_VIEWS:
                    views.append(draw_views(self._model, fit, projection, coat.texels))
            part_map = np.where(part_map > 0, part_map, projection.part_map)
            entry["dogs"].append(dog)
        if fits:
            entry["part_map"] = f"{PART_MAPS}/{photo.name}.png"
            write_part_map(self._out / entry["part_map"], part_map)
        if views:
            write_photo(self._out / OVERLAYS / f"{photo.name}.jpg", side_by_side(overlay, views))
        return entry | ({"not_fitted": photo.reasons} if photo.reasons else {})

    def _annotation(self, fit: Fit, projection: Projection) -> dict[str, Any]:
        factors, silhouette = quality_factors(fit, projection), projection.part_map > 0
        quality = math.prod(factors.values())
        points, visible = projection.keypoints[self._slots], _visible(fit, projection)[self._slots]
        # A point that no evidence held in place is the prior's guess.
        scores = quality * (1 + fit.evidence.weights[self._slots]) / 2
        return dog_annotation(
            box_of(silhouette), points, np.isfinite(points[:, 0]) * (1 + visible), silhouette
        ) | {
            "score": round(quality, 4),
            "keypoint_scores": scores.round(4).tolist(),
            "quality_factors": {name: round(value, 4) for name, value in factors.items()},
        }


def _visible(fit: Fit, projection: Projection) -> np.ndarray:
    """(48,) in the photo, and not behind another part of the fitted dog."""
    dog, in_photo = projection.dog, fit.camera.contains(projection.keypoints)
    x, y = np.where(in_photo[:, None], projection.keypoints, 0).round().astype(int).T
    behind_m = fit.camera.to_camera(dog.keypoints)[:, 2] - projection.fragments.depth_m[y, x]
    return in_photo & keypoints_seen(
        projection.part_map[y, x], behind_m, keypoint_reach_m(dog.keypoints, dog.vertices)
    )
