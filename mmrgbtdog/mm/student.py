"""Data sets and transforms that train the shipped photo models on fits and on a teacher's labels."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmpose.registry import DATASETS, TRANSFORMS

from mmrgbtdog import schema
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.io.masks import read_part_map
from mmrgbtdog.mm.datasets import CocoDogDataset
from mmrgbtdog.render.visibility import keypoints_seen

_ASKED = np.isin(schema.KEYPOINTS, schema.KEYPOINT_SETS["stanfordextra"].ours[:20])
_SKIPPED_IN_VIEW = 0.15  # of the points that StanfordExtra's labellers left out


@DATASETS.register_module()
class FittedDogDataset(CocoDogDataset):
    """StanfordExtra's keypoints and, for each dog that has a good fit, its parts and other joints.

    Args:
        pgt: The `annotations.json` that `tools/make_pgt.py` made from fits to these labels.
        fitted_weight: Of a fitted joint, where a person's label has 1.
    """

    def __init__(self, pgt: str, fitted_weight: float = 0.3, **options: Any) -> None:
        self._pgt, self._fitted_weight = Path(pgt), fitted_weight
        super().__init__(**options)

    def read(self, labels: Path, photos: Path) -> list[LabelledDog]:
        self._fits = {dog.photo: dog for dog in read_coco(self._pgt, photos)}
        return super().read(labels, photos)

    def _data_info(self, dog: LabelledDog, number: int, photo_id: int) -> dict:
        labelled, fit = np.isfinite(dog.keypoints[:, 0]), self._fits.get(dog.photo)
        in_view = np.where(labelled, 1, np.where(_ASKED, _SKIPPED_IN_VIEW, np.nan))
        if fit and fit.part_map:
            dog = replace(
                dog,
                keypoints=np.where(labelled[:, None], dog.keypoints, fit.keypoints),
                part_map=fit.part_map,
                segmentation=None,
            )
            parts = read_part_map(fit.part_map)
            x, y = (
                np.nan_to_num(dog.keypoints).round().clip(0, np.subtract(parts.shape[::-1], 1)).astype(int).T
            )
            known = np.isnan(in_view) & np.isfinite(dog.keypoints[:, 0]) & (parts[y, x] < schema.UNKNOWN_PART)
            # A fitted joint just off the silhouette is misplaced, not hidden.
            known &= parts[y, x] != schema.BACKGROUND
            in_view[known] = keypoints_seen(parts[y, x] * known, np.zeros(len(x)), np.ones(len(x)))[known]
        info = super()._data_info(dog, number, photo_id)
        info["keypoints_visible"] *= np.where(labelled, 1, self._fitted_weight)
        return info | {"keypoints_in_view": in_view[None]}


@DATASETS.register_module()
class TaughtDogDataset(CocoDogDataset):
    """A model's labels: the dogs whose mean keypoint score is within `mean_score`. Portraits score low."""

    def __init__(self, mean_score: tuple[float, float] = (0, 1), **options: Any) -> None:
        self._lowest, self._highest = mean_score
        super().__init__(**options)

    def _wanted(self, dog: LabelledDog) -> bool:
        scores = dog.keypoint_scores
        return scores is not None and self._lowest < scores.mean() <= self._highest and super()._wanted(dog)

    def _data_info(self, dog: LabelledDog, number: int, photo_id: int) -> dict:
        in_view = (
            {}
            if dog.in_view is None
            else {"keypoints_in_view": dog.in_view[self._keypoint_set.indices][None]}
        )
        return super()._data_info(dog, number, photo_id) | in_view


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
