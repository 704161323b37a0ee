"""Whether scores and flags mean what they say: on labelled dogs, on covered ones, and where there is none."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.metrics.bootstrap import pooled_percent, with_interval
from mmrgbtdog.metrics.pck import PCK_KEYPOINTS, box_hits
from mmrgbtdog.predict.predictor import Predictor

_COUNTED = np.isin(schema.KEYPOINTS, PCK_KEYPOINTS)
_BINS = 10


def reliability(dogs: Sequence[LabelledDog], predictor: Predictor) -> np.ndarray:
    """(bins, 3): keypoints in each tenth of the scores, their mean score, and the share that is right.

    Right is labelled and within PCK@0.05. An unlabelled point counts as hidden, though people skipped a few.
    """
    scores, right = [], []
    for true in tqdm(dogs, disable=None):
        dog = predictor(true.photo, true.box_xyxy)[0]
        scores.append(dog.keypoint_scores[_COUNTED])
        right.append(box_hits(dog.keypoints, true.keypoints, true.box_xyxy, 0.05)[_COUNTED] == 1)
    bins = np.minimum(np.ravel(scores) * _BINS, _BINS - 1).astype(int)
    counts, *sums = (np.bincount(bins, each, _BINS) for each in (None, np.ravel(scores), np.ravel(right)))
    return np.column_stack([counts, *(sums / np.maximum(counts, 1))])


def covered_flags(dogs: Sequence[LabelledDog], covers: Sequence[Path], predictor: Predictor) -> np.ndarray:
    """(standing dogs, 2, 2): of labelled joints under and above a cover, those flagged 2, and all of them.

    Another photo covers the picture from two thirds of the way down the dog's box.
    """
    rows = []
    for index, true in enumerate(tqdm([dog for dog in dogs if dog.posture == "standing"], disable=None)):
        rgb, top = read_photo(true.photo), round(true.box_xyxy[1] / 3 + true.box_xyxy[3] * 2 / 3)
        rgb[top:] = cv2.resize(read_photo(covers[index % len(covers)]), rgb.shape[1::-1])[top:]
        confident, y = predictor(rgb, true.box_xyxy)[0].confident, true.keypoints[:, 1]
        rows.append([(confident[where].sum(), where.sum()) for where in (y >= top, y < top)])
    return np.array(rows)


def confident_without_dog(photos: Sequence[Path], predictor: Predictor) -> np.ndarray:
    """For each photo, whether a box round its middle gives any confident point."""
    pictures = map(read_photo, photos)
    dogs = (predictor(rgb, np.tile(rgb.shape[1::-1], 2) * (0.1, 0.1, 0.9, 0.9))[0] for rgb in pictures)
    return np.array([dog.confident.any() for dog in dogs])


def score_calibration(
    models: Sequence[str],
    dogs: Sequence[LabelledDog],
    no_dog: Mapping[str, Sequence[Path]],
    plot: Path | None,
) -> None:
    """Print each model's figures. The first group of `no_dog` photos also serves as the covers."""
    if empty := [name for name, photos in no_dog.items() if not photos]:
        raise InputError(f"{empty[0]}: it has no held-out photos. Give `no_dog` a larger folder.")
    if not any(dog.posture == "standing" for dog in dogs):
        raise InputError("No labelled dog is standing, so none can be covered. Give labels with postures.")
    curves: dict[str, np.ndarray] = {}
    for model in models:
        predictor = Predictor(model)
        counts, scores, right = (curves.setdefault(model, reliability(dogs, predictor))).T
        error = np.average(abs(scores - right), weights=counts)
        print(f"{model}\nexpected calibration error: {100 * error:.1f}")
        flags = covered_flags(dogs, next(iter(no_dog.values())), predictor)
        for name, each in zip(("covered", "in view"), flags.swapaxes(0, 1), strict=True):
            print(f"joints {name} that are flagged 2: {with_interval(each, pooled_percent)}")
        for name, photos in no_dog.items():
            wrong = confident_without_dog(photos, predictor)
            print(f"boxes in {name} with a confident point: {wrong.sum()} of {len(wrong)}")
    if plot:
        _plot(curves, plot)


def _plot(curves: Mapping[str, np.ndarray], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.2, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), ":", color="grey")
    for name, curve in curves.items():
        axes.plot(*curve[curve[:, 0] > 0, 1:].T, "o-", label=name)
    axes.set(xlabel="keypoint score", ylabel="share that is labelled and within PCK@0.05")
    axes.legend()
    figure.savefig(path, dpi=100)
