"""Shapes, coats and poses of real dogs, from good fits, to relearn the body model and the pose prior."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from tqdm import tqdm

from mmrgbtdog.body.export import coloured_mesh
from mmrgbtdog.body.model import BodyModel, load_body_model
from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.fitter import BATCH_DOGS, Fitter
from mmrgbtdog.fit.folder import list_fits
from mmrgbtdog.fit.result import read_fit
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.meshes import write_obj
from mmrgbtdog.jobs.job import Job

SHAPES, COATS = "shapes", "coats"
VERY_GOOD_QUALITY = 0.7
_SWELLING_MODES, _SLIDING_MODES = 24, 8
_SWELLING_M, _SLIDING_M = 0.008, 0.012  # the most that one standard deviation moves a vertex
_LEAST_COAT_SEEN = 0.4
# The least and the most, of shoulders and hips, as shares of their heights at rest.
_GIRDLE_HEIGHTS = {
    "standing": ((0.75, 0.75), (1.3, 1.3)),
    "sitting": ((0.75, 0), (1.3, 0.5)),
    "lying": ((0, 0), (0.62, 0.5)),
}


def widened(model: BodyModel) -> BodyModel:
    """The model with smooth, symmetric deformations added to its shape basis.

    Fits inside a shape space cannot teach it a new direction. These are the mesh's lowest harmonics.
    """
    count = len(model.mean_vertices)
    pairs = np.unique(np.minimum(np.arange(count), model.vertex_mirror), return_inverse=True)[1]
    edges = pairs[model.faces].ravel(), pairs[np.roll(model.faces, 1, axis=1)].ravel()
    laplacian = sparse.csgraph.laplacian(sparse.coo_array((np.ones(model.faces.size), edges)).toarray())
    harmonics = eigh(laplacian, subset_by_index=(0, _SWELLING_MODES - 1))[1].T[:, pairs, None]
    harmonics /= np.abs(harmonics).max(1, keepdims=True)
    swellings = _SWELLING_M * harmonics * vertex_normals(model.mean_vertices, model.faces)
    slides = [_SLIDING_M * harmonics[1 : _SLIDING_MODES + 1] * axis for axis in ((1, 0, 0), (0, 0, 1))]
    basis = np.concatenate([model.shape_basis, swellings, *slides], dtype=np.float32)
    exemplars = np.pad(model.exemplar_shapes, ((0, 0), (0, len(basis) - len(model.shape_basis))))
    return replace(model, shape_basis=basis, exemplar_shapes=exemplars)


def _write_batch(out: Path, fitter: Fitter, paths: list[Path], first: int) -> None:
    stored = [read_fit(path) for path in paths]
    refits = fitter([fit.evidence for fit, _ in stored])
    for number, (fit, (_, coat)) in enumerate(zip(refits, stored, strict=True), first):
        texels = coat["texels"] / np.float32(255)
        write_obj(out / SHAPES / f"{number:05}.obj", coloured_mesh(fitter.model, fit.rest_vertices, texels))
        if coat["texels_seen"].mean() >= _LEAST_COAT_SEEN:
            with atomic_path(out / COATS / f"{number:05}.npy") as partial:
                np.save(partial, texels)


def collect_real_dogs(
    fits: list[Path], out: Path, min_quality: float = VERY_GOOD_QUALITY, overwrite: bool = False
) -> int:
    """Refit the good dogs with the widened model, write their rest meshes and coats, and count them."""
    good = [
        dog.path
        for folder in fits
        for dogs in list_fits(folder).values()
        for dog in dogs
        if dog.quality >= min_quality
    ]
    if not good:
        raise InputError(f"No fit has a quality of {min_quality}. Lower `min_quality`, or fit more photos.")
    patterns = [f"{SHAPES}/*.obj", f"{COATS}/*.npy"]
    with Job(out, "real-dogs", patterns=patterns, inputs=fits, overwrite=overwrite) as job:
        fitter = Fitter(widened(load_body_model()))
        for start in tqdm(range(0, len(good), BATCH_DOGS), unit="batch", disable=None):
            batch = good[start : start + BATCH_DOGS]
            if not (step := job.step(str(start), batch)).done:
                _write_batch(step.folder, fitter, batch, start)
                step.finish()
        job.finish()
    return len(good)


def real_poses(fits: Path, labels: Path, min_quality: float = VERY_GOOD_QUALITY) -> dict[str, np.ndarray]:
    """The (N, 43, 3) poses of the good fits, by the posture in the `labels` that they were fitted to.

    Row 0 is the root's rotation. A fit that contradicts its posture has mistaken the depth, and is left out.
    """
    postures, poses = {dog.photo.name: dog.posture for dog in read_labels(labels, fits)}, defaultdict(list)
    model = load_body_model()
    for name, dogs in list_fits(fits).items():
        posture = postures.get(Path(name).name)
        if posture in _GIRDLE_HEIGHTS and len(dogs) == 1 and dogs[0].quality >= min_quality:
            fit = read_fit(dogs[0].path)[0]
            tops = LEGS[:, 0].reshape(2, 2)
            heights = fit.posed(model).keypoints[tops, 2] / model.rest_joints(fit.rest_vertices)[tops, 2]
            lowest, highest = _GIRDLE_HEIGHTS[posture]
            if ((heights.mean(1) > lowest) & (heights.mean(1) < highest)).all():
                poses[posture].append(np.vstack([fit.root_rotation, fit.pose[1:]]))
    return {posture: np.array(own) for posture, own in poses.items()}
