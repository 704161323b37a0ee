"""What training the `fast` student adds: a teacher's doubts, the faults of real footage, and Muon."""

from pathlib import Path
from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmpose.registry import DATASETS, OPTIMIZERS, TRANSFORMS

from mmrgbtdog.io.images import find_photos, read_photo
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.mm.datasets import CocoDogDataset
from mmrgbtdog.train.augmentation import degrade, occlude
from mmrgbtdog.train.muon import Muon

OPTIMIZERS.register_module("ConvMuon", module=Muon)


@DATASETS.register_module()
class TaughtDogDataset(CocoDogDataset):
    """A model's labels: the dogs whose mean keypoint score is within `mean_score`. Portraits score low."""

    def __init__(self, mean_score: tuple[float, float] = (0, 1), **options: Any) -> None:
        self._lowest, self._highest = mean_score
        super().__init__(**options)

    def _wanted(self, dog: LabelledDog) -> bool:
        scores = dog.keypoint_scores
        return scores is not None and self._lowest < scores.mean() <= self._highest and super()._wanted(dog)


@TRANSFORMS.register_module()
class WeighByScore(BaseTransform):
    """Weigh model-labelled keypoints from 0 at a score of `doubtful` to 1 at `sure`. Use it before flips.

    Needs `labelled_dog`. Changes `keypoints_visible`.
    """

    def __init__(self, doubtful: float = 0.3, sure: float = 0.85) -> None:
        self._scores = (doubtful, sure)

    def transform(self, results: dict) -> dict:
        weights = np.interp(results["labelled_dog"].keypoint_scores, self._scores, (0, 1))
        results["keypoints_visible"] = results["keypoints_visible"] * weights.astype(np.float32)
        return results


@TRANSFORMS.register_module()
class RoughFootage(BaseTransform):
    """Give the crop the faults of a phone or pen camera, and with probability `occlusion` hide some of it.

    `scenery` is a folder of photos to cut the occluders from.

    Changes `img` and `transformed_part_map`. Use it after `CropDog`.
    """

    def __init__(self, occlusion: float = 0.3, scenery: str | None = None) -> None:
        self._occlusion, self._scenery = occlusion, list(find_photos(Path(scenery))) if scenery else []

    def transform(self, results: dict) -> dict:
        rng = np.random.default_rng(np.random.randint(2**31))
        if rng.random() < self._occlusion:
            scenery = read_photo(self._scenery[rng.integers(len(self._scenery))]) if self._scenery else None
            results["img"], hidden = occlude(
                rng, results["img"], None if scenery is None else scenery[..., ::-1]
            )
            if "transformed_part_map" in results:
                results["transformed_part_map"] = results["transformed_part_map"] * ~hidden
        results["img"] = degrade(rng, results["img"])
        return results
