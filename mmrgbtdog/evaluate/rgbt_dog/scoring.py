"""One model's raw scores on one set of dogs, a row a dog, so that they can be bootstrapped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.evaluate.rgbt_dog.pascal_part import read_pascal_part
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.dog import LabelledDog, corners
from mmrgbtdog.io.masks import fold_eyes
from mmrgbtdog.metrics.masks import iou_of_areas, mask_iou, on_dog
from mmrgbtdog.metrics.pck import dog_area, keypoint_hits, legs_exchanged
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.synth.photos.source import SynthPhotos

# Training draws its seeds at random from 2**63, so it never meets this series.
_HELD_OUT_SEED = 1
_PAPER_CROP = (256, 256)


@dataclass(frozen=True)
class Case:
    rgb: np.ndarray
    box_xyxy: np.ndarray
    keypoints: np.ndarray  # (48, 2), NaN where unlabelled
    part_map: np.ndarray | None


@dataclass(frozen=True)
class DogScores:
    """NaN stands for what is not labelled."""

    hits: np.ndarray  # (dogs, 48)
    errors_px: np.ndarray  # (dogs, 48), in a 256-pixel crop
    legs_exchanged: np.ndarray  # (dogs, 2): the fore pair and the hind pair
    silhouette_iou: np.ndarray  # (dogs,)
    overlaps: np.ndarray  # (dogs, 2, 24): each part's intersection and union, in pixels
    unknown_share: np.ndarray  # (dogs,): of the true silhouette


def photo_cases(dogs: Iterable[LabelledDog]) -> Iterator[Case]:
    for dog in dogs:
        rgb = read_photo(dog.photo)
        yield Case(rgb, dog.box_xyxy, dog.keypoints, dog.pixel_labels(*rgb.shape[:2]))


def render_cases(count: int, backgrounds: Path | None) -> Iterator[Case]:
    """Every keypoint in the frame counts, hidden or not."""
    source = SynthPhotos(backgrounds)
    for index in range(count):
        photo = source.photo(_HELD_OUT_SEED, index)
        dog = photo.dogs[0]
        keypoints = np.where(dog.in_frame[:, None], dog.keypoints, np.nan)
        part_map = fold_eyes(photo.part_map * dog.silhouette)
        yield Case(photo.rgb, corners(dog.box_xywh.tolist()), keypoints, part_map)


def pascal_part_cases(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.mat")):
        rgb = read_photo(path.with_suffix(".jpg"))
        for box, labels in read_pascal_part(path):
            yield Case(rgb, box, np.full((len(schema.KEYPOINTS), 2), np.nan), labels)


def score(network: DogNetwork, cases: Iterable[Case], relabel: np.ndarray | None = None) -> DogScores:
    """Run on the true boxes. `relabel` maps our parts to those of the cases."""
    rows = []
    for case in cases:
        dog = network(case.rgb, case.box_xyxy).without_own()
        blank = np.zeros(case.rgb.shape[:2], np.uint8)
        true = blank + schema.UNLABELLED if case.part_map is None else case.part_map
        parts = blank if dog.part_map is None else dog.part_map
        on_true = on_dog(true)
        silhouette = (blank > 0 if dog.silhouette is None else dog.silhouette) & (true != schema.UNLABELLED)
        rows.append(
            (
                keypoint_hits(dog.keypoints, case.keypoints, dog_area(true, case.box_xyxy)),
                np.linalg.norm(dog.keypoints - case.keypoints, axis=1)
                * Crop.of_box(case.box_xyxy, _PAPER_CROP).zoom,
                legs_exchanged(dog.keypoints, case.keypoints),
                mask_iou(silhouette, on_true) if on_true.any() else np.nan,
                part_overlaps(parts if relabel is None else relabel[parts], true),
                (true == schema.UNKNOWN_PART).sum() / max(on_true.sum(), 1),
            )
        )
    return DogScores(*map(np.array, zip(*rows, strict=True)))


def part_overlaps(predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """(2, 24) intersections and unions, over the pixels whose true part is known."""
    known = true < schema.UNKNOWN_PART
    both, ours, theirs = (
        np.bincount(labels, minlength=len(schema.PARTS))
        for labels in (true[known & (predicted == true)], predicted[known], true[known])
    )
    return np.array([both, ours + theirs - both])


def part_ious(overlaps: np.ndarray) -> np.ndarray:
    """Each part's IoU in percent, pooled over dogs; NaN for a part that nobody sees."""
    return 100 * iou_of_areas(*overlaps.sum(0))
