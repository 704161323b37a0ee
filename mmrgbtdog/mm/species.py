"""Crops that teach a pose model what is no dog, and to attend to the animal in the middle."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmpose.registry import DATASETS, TRANSFORMS

from mmrgbtdog import schema
from mmrgbtdog.io.labels.boxes import DOUBTFUL, read_boxed_photos
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.metrics.masks import on_dog
from mmrgbtdog.mm.codec import NOTHING
from mmrgbtdog.mm.datasets import DogDataset
from mmrgbtdog.mm.detector import boxed_photos, detector_scenes
from mmrgbtdog.mm.synth import without_keypoints
from mmrgbtdog.synth.photos.draws import direction, pick
from mmrgbtdog.train.cut_outs import CutOuts, placed

_MIN_BOX_PX = 32
# By index of `schema.SPECIES`.
_BOXED_SHARES, _NEIGHBOUR_SHARES = {0: 0.4, 1: 0.1, 2: 0.5}, {0: 0.65, 1: 0.15, 2: 0.2}
_DRAWS = 30


@DATASETS.register_module()
class BoxedCropsDataset(DogDataset):
    """The boxes of one of the `species` in a file of `tools/label_boxes.py`, with no keypoints.

    `nothing` gives a box at a random place in each photo that has none.
    """

    def __init__(self, species: str, **options: Any) -> None:
        self._species = species
        super().__init__(**options)

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        unlabelled, boxed = np.full((len(schema.KEYPOINTS), 2), np.nan), read_boxed_photos(labels, photos)
        if self._species == NOTHING:
            return [
                LabelledDog(each.photo, np.r_[0, 0, 1, 1], unlabelled)
                for each in boxed
                if not len(each.species)
            ]
        return [
            LabelledDog(each.photo, box, unlabelled, segmentation if self._species == "dog" else None)
            for each in boxed
            for box, species, segmentation in zip(
                each.boxes_xyxy, each.species, each.segmentations, strict=True
            )
            if species != DOUBTFUL
            and schema.SPECIES[species] == self._species
            and (box[2:] - box[:2]).max() >= _MIN_BOX_PX
        ]

    def _has_labels(self, dog: LabelledDog) -> bool:
        return True

    def _data_info(self, dog: LabelledDog, number: int, photo_id: int) -> dict:
        return super()._data_info(dog, number, photo_id) | {"species": self._species}


@TRANSFORMS.register_module()
class RandomBox(BaseTransform):
    """Needs `img`. Changes `bbox` to a random one, and adds a `part_map` with no dog."""

    def transform(self, results: dict) -> dict:
        size = np.array(results["img"].shape[1::-1])
        extent = size * np.random.uniform(0.2, 0.9) * np.random.uniform(0.6, 1, 2)
        corner = np.random.uniform(0, size - extent)
        box = np.r_[corner, corner + extent][None].astype(np.float32)
        return results | {"bbox": box, "part_map": np.zeros(size[::-1], np.uint8)}


@TRANSFORMS.register_module()
class BoxInDetectorScene(BaseTransform):
    """As `RenderDogScene`, for one box of a scene that the detector learns from, with its `species`.

    The arguments are `detector_scenes`'s.
    """

    def __init__(self, **sources: Any) -> None:
        self._scenes = detector_scenes(**sources)

    def transform(self, results: dict) -> dict:
        rng = np.random.default_rng([results["scene_seed"], results["scene_index"]])
        wanted = pick(rng, _BOXED_SHARES)
        for _ in range(_DRAWS):
            rgb, boxes, species = self._scenes(rng, rough=False)
            boxes = boxes[(species == wanted) & ((boxes[:, 2:] - boxes[:, :2]).min(1) >= _MIN_BOX_PX)]
            if len(boxes):
                return results | without_keypoints(rgb, rng.choice(boxes), schema.SPECIES[wanted])
        return results | without_keypoints(0 * rgb, np.r_[0, 0, rgb.shape[:2]], NOTHING)


@TRANSFORMS.register_module()
class PasteNeighbour(BaseTransform):
    """With probability `prob`, paste a dog, a person or an animal at the crop's edge, behind the subject.

    `cut_outs` are sets of outlined photos, as for `detector_scenes`. Changes `img`. Use it after `CropDog`.
    """

    def __init__(self, cut_outs: Sequence[dict], prob: float = 0.12) -> None:
        self._cut_outs, self._prob = (
            CutOuts(photo for each in cut_outs for photo in boxed_photos(**each)),
            prob,
        )

    def transform(self, results: dict) -> dict:
        rng, size = np.random.default_rng(np.random.randint(2**31)), results["img"].shape[1::-1]
        parts = results.get("transformed_part_map")
        if rng.random() < self._prob * (3 if results.get("species") == "animal" else 1):
            reach = rng.uniform(0.35, 0.6) + 0.15 * (parts is None)
            middle_px = size * (0.5 + reach * direction(rng.uniform(0, 2 * np.pi))[:2])
            cut_out = self._cut_outs.draw(rng, pick(rng, _NEIGHBOUR_SHARES))
            rgb, alpha, _ = placed(
                rng, cut_out, size, middle_px, size[0] * rng.uniform(0.6, 1.1), rng.normal(0, 12)
            )
            alpha = alpha if parts is None else alpha * ~on_dog(parts)
            results["img"] = cv2.blendLinear(
                cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), results["img"], alpha, 1 - alpha
            )
        return results
