"""From one photo in memory to its dogs."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from mmrgbtdog.errors import InputError
from mmrgbtdog.nets.device import choose_device
from mmrgbtdog.predict.finder import DogFinder
from mmrgbtdog.predict.network import Dog, DogNetwork


class Predictor:
    """`Predictor()(rgb)` lists the dogs in an (H, W, 3) uint8 RGB photo, surest first."""

    def __init__(self, model: str | Path = "accurate", device: str | None = None) -> None:
        self._device = choose_device(device)
        self.network = DogNetwork(model, self._device)

    @cached_property
    def finder(self) -> DogFinder:
        return DogFinder(self._device)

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
            boxes, scores = self.finder(rgb)
        else:
            boxes = np.array(boxes_xyxy, float).reshape(-1, 4)
            scores = np.ones(len(boxes))
            if not (np.isfinite(boxes).all() and (boxes[:, 2:] > boxes[:, :2]).all()):
                raise InputError("A box is empty or inside out. Give x0, y0, x1, y1.")
        for box, score in zip(boxes, scores, strict=True):
            yield self.network(rgb, box, float(score))
