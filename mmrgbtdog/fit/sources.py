"""Where a photo's evidence comes from: labels, with the photo network for whatever they lack."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.evidence import Evidence, UnfittableError
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.scores import on_dog


def labels_by_photo(
    labels: Path, folder: Path, photos: dict[str, Path]
) -> tuple[dict[str, list[LabelledDog]], list[Path]]:
    """The labelled dogs by their photo's name in `photos`, and the labelled photos that do not exist."""
    names = {path.resolve(): name for name, path in photos.items()}
    found, elsewhere = defaultdict(list), {}
    for dog in read_labels(labels, folder):
        if dog.photo.resolve() in names:
            found[names[dog.photo.resolve()]].append(dog)
        else:
            elsewhere[dog.photo] = None
    if not found:
        example = f" It names {next(iter(elsewhere))}." if elsewhere else ""
        raise InputError(
            f"{labels}: it labels none of the photos.{example} Give the folder that its names start from."
        )
    return dict(found), [path for path in elsewhere if not path.exists()]


class EvidenceSource:
    """The network is loaded only when a dog needs it."""

    def __init__(self, model: str | Path, device: str | None) -> None:
        self._model, self._device = model, device

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self._model, self._device)

    def __call__(
        self, rgb: np.ndarray, labelled: list[LabelledDog] | None
    ) -> Iterator[Evidence | InputError]:
        """For each dog, its evidence or the reason that it has none. With no labels, dogs are looked for."""
        if labelled is None:
            for dog in self._predictor.dogs(rgb):
                yield _evidence(dog.keypoints, dog.keypoint_scores, dog.silhouette)
            return
        for labels in labelled:
            yield self._from_labels(rgb, labels)

    def _from_labels(self, rgb: np.ndarray, dog: LabelledDog) -> Evidence | InputError:
        try:
            pixel_labels = dog.pixel_labels(*rgb.shape[:2])
        except InputError as error:
            return error
        keypoints = dog.keypoints
        scores = np.ones(len(keypoints)) if dog.keypoint_scores is None else dog.keypoint_scores
        silhouette = None if pixel_labels is None else on_dog(pixel_labels)
        if silhouette is None or np.isnan(keypoints).all():
            if not (dog.box_xyxy[2:] > dog.box_xyxy[:2]).all():
                return UnfittableError("its box is empty")
            predicted = self._predictor(rgb, dog.box_xyxy)[0]
            silhouette = predicted.silhouette if silhouette is None else silhouette
            if np.isnan(keypoints).all():
                keypoints, scores = predicted.keypoints, predicted.keypoint_scores
        return _evidence(keypoints, scores, silhouette)


def _evidence(
    keypoints: np.ndarray, scores: np.ndarray, silhouette: np.ndarray | None
) -> Evidence | InputError:
    if silhouette is None:
        raise InputError("The model gives no silhouettes. Choose another --model, or label the silhouettes.")
    try:
        return Evidence(keypoints, scores, silhouette)
    except UnfittableError as error:
        return error
