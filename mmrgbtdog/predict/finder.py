"""Finding the dogs in a photo with our own small network: it proposes boxes, then judges each from close."""

from pathlib import Path

import numpy as np

from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.predict.boxes import close_up, distinct_dogs, fuse_boxes, shrink
from mmrgbtdog.zoo import model_file

_PIXELS = 288 * 288
_MAX_SIDE_PX = 1024
_MIN_CELL_SCORE = 0.05
_MIN_PROPOSAL, _SURE_PROPOSAL = 0.15, 0.5
_MAX_PROPOSALS = 24


class DogFinder:
    """`model` is the shipped finder or a file from `tools/train_finder.py`."""

    def __init__(
        self, model: str | Path = "finder", threshold: float = 0.4, threads: int | None = None
    ) -> None:
        self._network, self._threshold = OnnxNetwork(model_file(model, ".onnx"), threads), threshold

    def __call__(self, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Boxes (N, 4) as x0, y0, x1, y1 and their scores (N,), surest first."""
        boxes, scores = self.propose(rgb)
        scores = np.minimum(scores / _SURE_PROPOSAL, 1) * [self.judge(rgb, box) for box in boxes]
        kept = distinct_dogs(boxes, scores, self._threshold)
        return boxes[kept], scores[kept]

    def propose(self, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Boxes that may hold a dog, and their scores."""
        size = np.array(rgb.shape[1::-1])
        small = np.clip((size * np.sqrt(_PIXELS / size.prod()) / 32).round() * 32, 32, _MAX_SIDE_PX).astype(
            int
        )
        boxes, scores, _ = self._network(shrink(rgb, small)[None])
        likely = scores[0] > _MIN_CELL_SCORE
        boxes = boxes[0, likely].clip(0, np.tile(small, 2)) * np.tile(size / small, 2)
        return fuse_boxes(boxes, scores[0, likely], _MIN_PROPOSAL, _MAX_PROPOSALS)

    def judge(self, rgb: np.ndarray, box_xyxy: np.ndarray) -> float:
        """The chance that a box holds a dog, and not a cat, a person or a thing."""
        return float(self._network(close_up(rgb, box_xyxy)[None])[2][0])
