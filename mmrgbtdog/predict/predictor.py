"""From one photo in memory to its dogs."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.nets.device import choose_device
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.network import DogNetwork

Finder = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
_NOSE = schema.KEYPOINT_INDEX["nose"]
# Two predictions are of one dog when their noses are this close, as a share of the box's side.
_SAME_NOSE = 0.04


class Predictor:
    """`Predictor()(rgb)` lists the dogs in an (H, W, 3) uint8 RGB photo, most confident first.

    `threads` is the most that one call of an ONNX network may use.
    """

    def __init__(
        self, model: str | Path = "fast", device: str | None = None, threads: int | None = None
    ) -> None:
        self._device, self._threads = device, threads
        self.network = DogNetwork(model, device, threads)

    @cached_property
    def finder(self) -> Finder:
        """DETR for a model that downloads its encoder anyway; else our own small one."""
        if self.network.recipe.hub_encoder:
            from mmrgbtdog.predict.hub_finder import HubFinder

            return HubFinder(choose_device(self._device))
        from mmrgbtdog.predict.finder import DogFinder

        return DogFinder(threads=self._threads)

    def __call__(self, rgb: np.ndarray, boxes_xyxy: ArrayLike | None = None) -> list[Dog]:
        """With boxes, there is one dog a box, in order; an empty list gives no dog."""
        return list(self.dogs(rgb, boxes_xyxy))

    def dogs(self, rgb: np.ndarray, boxes_xyxy: ArrayLike | None = None) -> Iterator[Dog]:
        """The same, one at a time, so that only one dog's masks are in memory."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
            raise InputError(
                f"The photo is {rgb.dtype} {rgb.shape}. Give (H, W, 3) uint8, as read_photo does."
            )
        if boxes_xyxy is None:
            boxes, scores = self.find(rgb)
        else:
            boxes = np.array(boxes_xyxy, float).reshape(-1, 4)
            scores = np.ones(len(boxes))
            if not (np.isfinite(boxes).all() and (boxes[:, 2:] > boxes[:, :2]).all()):
                raise InputError("A box is empty or inside out. Give x0, y0, x1, y1.")
        for box, score in zip(boxes, scores, strict=True):
            yield self.network(rgb, box, float(score))

    def find(self, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (N, 4) boxes that are used when none are given, and their scores."""
        found = self.finder(rgb)
        return found if self.network.recipe.hub_encoder else self._tightened(rgb, *found)

    def _tightened(
        self, rgb: np.ndarray, boxes: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The small finder's boxes are rough. A first pass gives each dog's outline, and shows repeats."""
        tight, noses = np.array(boxes), np.zeros((len(boxes), 2))
        kept: list[int] = []
        for index, box in enumerate(boxes):
            dog = self.network(rgb, box, mirror=False)
            tight[index] = box if dog.outline_xyxy is None else dog.outline_xyxy
            noses[index] = dog.keypoints[_NOSE]
            reach = _SAME_NOSE * np.sqrt(np.prod(tight[index, 2:] - tight[index, :2]))
            same = [other for other in kept if np.linalg.norm(noses[other] - noses[index]) < reach]
            if same:
                both = tight[[same[0], index]]
                tight[same[0]] = np.r_[both[:, :2].min(0), both[:, 2:].max(0)]
            else:
                kept.append(index)
        return tight[kept], scores[kept]
