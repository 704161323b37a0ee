"""Finding the dogs in a photo with our own small network: it proposes boxes, then judges each from close."""

from pathlib import Path

import numpy as np

from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.predict.boxes import close_up, fuse_boxes, non_max_suppression, shrink
from mmrgbtdog.zoo import model_file

# It learnt from pictures of 256 pixels, and takes a dog that is much larger than that for two.
_GLANCE_PIXELS, _SEARCH_PIXELS = 240 * 240, 416 * 416
_LARGE_SHARE = 0.1
_MAX_SIDE_PX = 1024
_MIN_CELL_SCORE = 0.05
_MIN_PROPOSAL, _SURE_PROPOSAL = 0.2, 0.5
_APART_SCORE = 0.5
_MAX_PROPOSALS = 24


class DogFinder:
    """`model` is the shipped finder or a file from `tools/train_finder.py`."""

    def __init__(
        self, model: str | Path = "finder", threshold: float = 0.4, threads: int | None = None
    ) -> None:
        self._network, self._threshold = OnnxNetwork(model_file(model, ".onnx"), threads), threshold

    def __call__(self, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Boxes (N, 4) as x0, y0, x1, y1 and their scores (N,), surest first."""
        return self.confirm(rgb, *self.propose(rgb))

    def confirm(
        self, rgb: np.ndarray, boxes: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Those of `propose`'s boxes that hold a dog each, and their scores."""
        scores = np.minimum(scores / _SURE_PROPOSAL, 1)
        for count in range(1, len(boxes) + 1):
            # Judging only lowers a score, so a box that would go anyway is spared the work.
            if count - 1 in non_max_suppression(boxes[:count], scores[:count], self._threshold, _APART_SCORE):
                # A weak proposal needs a firm verdict: things that are no dog get middling ones.
                firmness = 1 if scores[count - 1] == 1 else 3
                scores[count - 1] *= self.judge(rgb, boxes[count - 1]) ** firmness
            else:
                scores[count - 1] = 0
        kept = non_max_suppression(boxes, scores, self._threshold, _APART_SCORE)
        return boxes[kept], scores[kept]

    def propose(self, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Boxes that may hold a dog, and their scores. It looks closer unless a dog is plainly near."""
        boxes, scores = self._cells(rgb, _GLANCE_PIXELS)
        if not (_is_large(rgb, boxes) & (scores > _SURE_PROPOSAL)).any():
            fine_boxes, fine_scores = self._cells(rgb, _SEARCH_PIXELS)
            small = ~_is_large(rgb, fine_boxes)
            boxes, scores = np.r_[boxes, fine_boxes[small]], np.r_[scores, fine_scores[small]]
        return fuse_boxes(boxes, scores, _MIN_PROPOSAL, _MAX_PROPOSALS)

    def _cells(self, rgb: np.ndarray, pixels: int) -> tuple[np.ndarray, np.ndarray]:
        size = np.array(rgb.shape[1::-1])
        scaled = size * np.sqrt(pixels / size.prod())
        small = np.clip((scaled / 32).round().astype(int) * 32, 32, _MAX_SIDE_PX)
        boxes, scores, _ = self._network(shrink(rgb, small)[None])
        likely = scores[0] > _MIN_CELL_SCORE
        return boxes[0, likely].clip(0, np.tile(small, 2)) * np.tile(size / small, 2), scores[0, likely]

    def judge(self, rgb: np.ndarray, box_xyxy: np.ndarray) -> float:
        """The chance that a box holds a dog, and not a cat, a person or a thing."""
        return float(self._network(close_up(rgb, box_xyxy)[None])[2][0])


def _is_large(rgb: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
    return (boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]).prod(1) > _LARGE_SHARE * rgb.shape[0] * rgb.shape[1]
