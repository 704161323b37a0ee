"""Finding the dog that lives in a pen, under a fixed camera.

The finder must tell dogs from cats and toys, and so turns down many that it sees from above, curled up or
in infrared. In a pen the only question is which thing is the dog and which the bed, and there are more clues.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mmrgbtdog.predict.boxes import box_iou
from mmrgbtdog.predict.finder import DogFinder
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking import change_detection

_CANDIDATES = 3
# Sums of logarithms. Chosen on filmed validation nights, where a bed reaches -3.1 and most dogs -2.
_LEAST_EVIDENCE, _NEW, _IN_PLACE = -2.7, 1.2, 1.2
_IN_PLACE_IOU = 0.3
_NEW_SHARE = 0.12  # of a box's cells
_RELIT_SHARE = 0.25  # of all cells


class Resident:
    """`empty` is a thumbnail of the pen without its dog, NaN where that has not been seen."""

    def __init__(self, predictor: Predictor, empty: ArrayLike | None = None) -> None:
        self._predictor = predictor
        self.empty = (
            np.full((change_detection.SIDE, change_detection.SIDE), np.nan)
            if empty is None
            else np.array(empty)
        )

    def find(
        self, rgb: np.ndarray, small: np.ndarray, earlier: np.ndarray, followed: Sequence[np.ndarray]
    ) -> np.ndarray:
        """(N, 4) boxes: the confident dogs, or else the one thing that is likeliest to be the dog.

        `earlier` is the thumbnail at the last search, and `followed` the boxes of the dogs found then.
        """
        finder = self._predictor.finder
        if not isinstance(finder, DogFinder):
            return finder(rgb)[0]
        moved = change_detection.moved(small, earlier)
        if change_detection.moved(small, self.empty).mean() > _RELIT_SHARE:
            self.empty[:] = np.nan
        boxes, scores = finder.propose(rgb)
        if not len(found := finder.confirm(rgb, boxes, scores)[0]):
            looks = [
                self._looks(finder, rgb, *pair) for pair in zip(boxes[:_CANDIDATES], scores, strict=False)
            ]
            found = self._likeliest(
                rgb, boxes, looks, followed, moved, change_detection.moved(small, self.empty)
            )
        # While no dog is followed, it may be anywhere.
        if len(found) and followed:
            bare = ~moved
            for box in (*found, *followed):
                bare[change_detection.cells(box, rgb.shape, margin=2)] = False
            self.empty[bare] = small[bare]
        return found

    def _looks(self, finder: DogFinder, rgb: np.ndarray, box: np.ndarray, score: float) -> float:
        pose_score = self._predictor.network(rgb, box, mirror=False).score
        return float(np.log(score * pose_score**2 * finder.judge(rgb, box) ** 0.5 + 1e-9))

    def _likeliest(
        self,
        rgb: np.ndarray,
        boxes: np.ndarray,
        looks: Sequence[float],
        followed: Sequence[np.ndarray],
        moved: np.ndarray,
        added: np.ndarray,
    ) -> np.ndarray:
        def filled(box: np.ndarray) -> bool:
            """Never for a place that was not seen empty, or its bed would pass for the dog that left it."""
            return bool(added[change_detection.cells(box, rgb.shape)].mean() > _NEW_SHARE)

        def clues(box: np.ndarray) -> float:
            new = (moved | added)[change_detection.cells(box, rgb.shape)].mean() > _NEW_SHARE
            in_place = any(box_iou(box, other[None])[0] > _IN_PLACE_IOU for other in followed)
            return _NEW * new + _IN_PLACE * (in_place and filled(box))

        evidence = [own + clues(box) for own, box in zip(looks, boxes, strict=False)]
        if max(evidence, default=-np.inf) > _LEAST_EVIDENCE:
            return boxes[[np.argmax(evidence)]]
        # A dog that curls up may look like nothing at all, but its place is still filled.
        held = [
            box
            for box in followed
            if filled(box) and moved[change_detection.cells(box, rgb.shape)].mean() < _NEW_SHARE
        ]
        return np.array(held).reshape(-1, 4)
