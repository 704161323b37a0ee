"""Pseudo ground truth: a fit's part map and keypoints, refined by its labels as the paper does."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import distance_transform_edt

from mmrgbtdog import schema
from mmrgbtdog.body.model import BodyModel, load_body_model
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.evidence import Evidence
from mmrgbtdog.fit.folder import ListedFit, list_fits
from mmrgbtdog.fit.quality import GOOD_QUALITY
from mmrgbtdog.fit.result import Fit, Projection, read_fit
from mmrgbtdog.io.annotations import dog_annotation
from mmrgbtdog.io.masks import box_of, write_part_map
from mmrgbtdog.jobs.photo_job import PART_MAPS, PhotoSteps, annotations_job, part_map_name, photo_entry
from mmrgbtdog.metrics.pck import keypoint_hits

_LIMB_JOINTS = ("arm", "forearm", "wrist", "hand", "leg", "lower_leg", "ankle", "foot")
# The keypoints that vouch for each part. The torso, neck and head have none: the silhouette places them.
PART_KEYPOINTS = {
    **{f"{side}_{joint}": (f"{side}_{joint}",) for side in ("left", "right") for joint in _LIMB_JOINTS},
    **{ear: (ear, f"{ear}_end") for ear in ("left_ear", "right_ear")},
    "tail": ("tail_base", "tail_end"),
    "nose": ("nose",),
}
# Joints that hang on a part without vouching for it: where the part is unknown, they are guesses.
_CARRIED_JOINTS = {
    **{f"{side}_hand": (f"{side}_finger",) for side in ("left", "right")},
    **{f"{side}_foot": (f"{side}_toe",) for side in ("left", "right")},
    "tail": schema.JOINTS[36:42],
}
# These often lie against the body, where the silhouette says nothing of them: only a label places them.
_TIPS = ("left_ear_end", "right_ear_end", "tail_end")


def labelled_keypoints(given: Evidence, projection: Projection) -> np.ndarray:
    """(48,) every label, and those of a network's confident predictions that the fit bears out."""
    hits = keypoint_hits(projection.keypoints, given.keypoints, np.count_nonzero(given.silhouette))
    return given.confident & ((given.weights == 1) | (hits == 1))


def unknown_parts(labelled: np.ndarray, defined: Collection[str]) -> list[str]:
    """The parts with a keypoint that the label set defines and that is not among the (48,) `labelled`."""
    absent = {name for name in defined if not labelled[schema.KEYPOINT_INDEX[name]]}
    return [part for part, names in PART_KEYPOINTS.items() if absent.intersection(names)]


def refine_part_map(rendered: np.ndarray, silhouette: np.ndarray, unknown: Collection[str]) -> np.ndarray:
    """Mark `unknown` parts, cut to the true silhouette, and fill the rest of it from the nearest pixel."""
    table = np.arange(256, dtype=np.uint8)
    table[[schema.PART_INDEX[part] for part in unknown]] = schema.UNKNOWN_PART
    parts = table[rendered] * silhouette
    if not parts.any():
        return silhouette * np.uint8(schema.UNKNOWN_PART)
    nearest = distance_transform_edt(parts == schema.BACKGROUND, return_distances=False, return_indices=True)
    return parts[tuple(nearest)] * silhouette


def refine_keypoints(
    fit: Fit, projection: Projection, unknown: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """(48, 2) keypoints and their COCO flags: 2 as labelled, 1 from the fit, 0 outside or a guess."""
    guessed = [name for part in unknown for name in PART_KEYPOINTS[part] + _CARRIED_JOINTS.get(part, ())]
    fitted = fit.camera.contains(projection.keypoints) & ~np.isin(schema.KEYPOINTS, [*guessed, *_TIPS])
    labelled = labelled_keypoints(fit.evidence, projection)
    return np.where(labelled[:, None], fit.evidence.keypoints, projection.keypoints), np.where(
        labelled, 2, fitted
    )


def make_pgt(
    fits: str | Path,
    out: str | Path,
    min_quality: float = GOOD_QUALITY,
    label_set: str | None = None,
    overwrite: bool = False,
) -> tuple[int, int]:
    """Write COCO labels and part maps of the good fits in a folder. Returns the dogs kept, and all dogs.

    `label_set` names the keypoints that the labellers were asked for; by default, those that any dog has.
    """
    fits, out = Path(fits), Path(out)
    if not 0 <= min_quality <= 1:
        raise InputError(f"The least quality is {min_quality}. Give one from 0 to 1.")
    if out.resolve() == fits.resolve():
        raise InputError(f"{out} holds the fits themselves. Choose another `out`.")
    listed, model = list_fits(fits), load_body_model()
    defined = schema.keypoint_set(label_set).ours if label_set else _labelled_anywhere(listed)
    info = {
        "description": "model-labelled pseudo ground truth",
        "min_quality": min_quality,
        "label_set": defined,
    }
    good = {name: [dog for dog in dogs if dog.quality >= min_quality] for name, dogs in listed.items()}
    photos = {name: dogs[0].path for name, dogs in good.items() if dogs}
    with annotations_job(out, [PART_MAPS], settings=info, inputs=[fits], overwrite=overwrite) as job:
        steps = PhotoSteps(job, photos, good.get)
        for step in steps.progress():
            step.finish(_write_photo(step.name, good[step.name], model, defined, step.folder))
        steps.write_annotations(schema.KEYPOINT_SETS["rgbt"], info)
        job.finish()
    return sum(map(len, good.values())), sum(map(len, listed.values()))


def _labelled_anywhere(listed: dict[str, list[ListedFit]]) -> tuple[str, ...]:
    used = np.zeros(len(schema.KEYPOINTS), bool)
    for dogs in listed.values():
        for dog in dogs:
            used |= read_fit(dog.path)[0].evidence.confident
    return tuple(name for name, is_used in zip(schema.KEYPOINTS, used, strict=True) if is_used)


def _write_photo(
    name: str, dogs: list[ListedFit], model: BodyModel, defined: Collection[str], out: Path
) -> dict[str, Any]:
    entries, maps = [], []
    for dog in dogs:
        fit = read_fit(dog.path)[0]
        projection, silhouette = fit.project(model), fit.evidence.silhouette
        unknown = unknown_parts(labelled_keypoints(fit.evidence, projection), defined)
        maps.append(refine_part_map(projection.part_map, silhouette, unknown))
        entry = dog_annotation(box_of(silhouette), *refine_keypoints(fit, projection, unknown), silhouette)
        entries.append(entry | {"score": dog.quality})
    # One map serves all the photo's dogs, so a pixel that two of them claim has no part.
    part_map = np.where(np.count_nonzero(maps, axis=0) > 1, schema.UNKNOWN_PART, np.max(maps, axis=0))
    path = part_map_name(name)
    write_part_map(out / path, part_map.astype(np.uint8))
    return photo_entry(name, part_map, entries) | {"part_map": path}
