"""Where a photo's evidence comes from: labels, with the photo network for whatever they lack."""

from collections import defaultdict
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.evidence import Evidence, UnfittableError
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.metrics.masks import on_dog
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.predictor import Predictor


def labels_by_photo(
    labels: Path, images: Path, photos: dict[str, Path]
) -> tuple[dict[str, list[LabelledDog]], list[str]]:
    """The labelled dogs by their photo's name in `photos`, and a line for each photo that a folder lacks."""
    names = {path.resolve(): name for name, path in photos.items()}
    found, elsewhere = defaultdict(list), {}
    dogs = read_labels(labels, images if images.is_dir() else images.parent)
    if not all(dog.photo.exists() for dog in dogs):
        beside = read_labels(labels)  # as when names start with the folder `images`
        dogs = beside if any(dog.photo.resolve() in names for dog in beside) else dogs
    for dog in dogs:
        if dog.photo.resolve() in names:
            found[names[dog.photo.resolve()]].append(dog)
        else:
            elsewhere[dog.photo] = f"{dog.photo}: labelled in {labels}, but there is no such photo."
    if not found:
        example = f" It names {next(iter(elsewhere))}." if elsewhere else ""
        raise InputError(
            f"{labels}: it labels none of the photos.{example} Give the folder that its names start from."
        )
    return dict(found), [line for path, line in elsewhere.items() if images.is_dir() and not path.exists()]


def needs_network(dog: LabelledDog) -> bool:
    return bool(np.isnan(dog.keypoints).all()) or not (dog.segmentation or dog.part_map or dog.trimap)


class EvidenceSource:
    """The network is loaded only when it is asked for."""

    def __init__(self, model: str | Path, device: str | None) -> None:
        self._model, self._device = model, device

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self._model, self._device)

    def __call__(
        self, rgb: np.ndarray, labelled: list[LabelledDog] | None, masks: list[np.ndarray | None]
    ) -> tuple[list[Evidence], list[str]]:
        """The photo's evidence, and why any dog has none. With no labels, dogs are looked for.

        `masks` are the labelled dogs' `pixel_labels`.
        """
        if labelled is None:
            makers = [partial(self.predicted, dog) for dog in self.predictor.dogs(rgb)]
        else:
            makers = [partial(self.labelled, rgb, *pair) for pair in zip(labelled, masks, strict=True)]
        dogs, reasons = (
            [],
            [] if makers else ["no dog was found" if labelled is None else "it has no labelled dog"],
        )
        for number, make in enumerate(makers, 1):
            try:
                dogs.append(make())
            except UnfittableError as error:
                reasons.append(f"dog {number}: {error}")
        return dogs, reasons

    def predicted(self, dog: Dog) -> Evidence:
        dog = dog.without_own()
        return Evidence(dog.keypoints, dog.keypoint_scores, self._silhouette(dog))

    def labelled(self, rgb: np.ndarray, dog: LabelledDog, mask: np.ndarray | None) -> Evidence:
        scores = np.ones(len(dog.keypoints)) if dog.keypoint_scores is None else dog.keypoint_scores
        if mask is not None and not needs_network(dog):
            return Evidence(dog.keypoints, scores, on_dog(mask))
        if not (dog.box_xyxy[2:] > dog.box_xyxy[:2]).all():
            raise UnfittableError("its box is empty")
        found = self.predictor(rgb, dog.box_xyxy)[0].without_own()
        silhouette = self._silhouette(found) if mask is None else on_dog(mask)
        if np.isnan(dog.keypoints).all():
            return Evidence(found.keypoints, found.keypoint_scores, silhouette)
        return Evidence(dog.keypoints, scores, silhouette)

    def _silhouette(self, dog: Dog) -> np.ndarray:
        if dog.silhouette is None:
            raise InputError(
                f"{self._model}: it gives no silhouettes. Choose another `model`, or label them."
            )
        return dog.silhouette
