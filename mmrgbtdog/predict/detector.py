"""Finding the dogs, people and other animals in a photo."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.resizing import shrink
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.nets.recipe import is_detector
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.schema import SPECIES
from mmrgbtdog.zoo import model_file

SEARCH_PIXELS, _CLOSER_PIXELS = 288 * 288, 512 * 512
_LEAST_SCORE, _PERSON_SCORE = 0.1, 0.3
_SMALL_SHARE, _SMALL_SCORE = 0.04, 0.6  # of the picture's area; clutter holds many such things
_MAX_SIDE_PX = 1024
_MAX_DETECTIONS = 30
_FUSED_IOU, _SUPPRESSED_IOU = 0.6, 0.5


class Detections(NamedTuple):
    """Most confident first."""

    boxes_xyxy: np.ndarray  # (N, 4)
    scores: np.ndarray  # (N, 3) for each of `schema.SPECIES`; their sum is the score of the box

    @property
    def people_xyxy(self) -> np.ndarray:
        """The boxes that are taken for people."""
        return self.boxes_xyxy[self.scores[:, SPECIES.index("person")] >= _PERSON_SCORE]


class Detector:
    """`model` is the shipped one, or the ONNX file that `tools/publish.py` makes of one that you trained."""

    def __init__(self, model: str | Path = "finder", threads: int | None = None) -> None:
        path = model_file(model, ".onnx")
        self._network, self.fingerprint = OnnxNetwork(path, threads), digest(path)
        if not is_detector(self._network.metadata, path):
            raise InputError(f"{path}: not a detector. Use one trained from configs/detector.")

    def __call__(self, rgb: np.ndarray, pixels: int = SEARCH_PIXELS) -> Detections:
        """What a copy of so many pixels shows, down to scores that are more likely wrong than right."""
        small, zoom = scaled_for_detector(rgb, pixels)
        boxes, scores = self._network(small[None])
        boxes, scores = detections_in(
            boxes[0].clip(0, np.tile(small.shape[1::-1], 2)), scores[0], _LEAST_SCORE
        )
        sound = (boxes[:, 2:] > boxes[:, :2] + 1).all(1)
        return Detections(boxes[sound] / zoom, scores[sound])

    def search_closer(self, rgb: np.ndarray) -> Detections:
        """The things that are too small for a plain call to find."""
        boxes, scores = self(rgb, _CLOSER_PIXELS)
        small = (boxes[:, 2:] - boxes[:, :2]).prod(1) < _SMALL_SHARE * rgb.shape[0] * rgb.shape[1]
        kept = small & (scores.sum(1) >= _SMALL_SCORE)
        return Detections(boxes[kept], scores[kept])


def scaled_for_detector(rgb: np.ndarray, pixels: int = SEARCH_PIXELS) -> tuple[np.ndarray, np.ndarray]:
    """The picture with about so many pixels, and the (4,) factors that take a box to it."""
    size = np.array(rgb.shape[1::-1])
    small = np.clip((size * np.sqrt(pixels / size.prod()) / 32).round().astype(int) * 32, 32, _MAX_SIDE_PX)
    return shrink(rgb, small), np.tile(small / size, 2)


def detections_in(boxes_xyxy: np.ndarray, scores: np.ndarray, least: float) -> Detections:
    """Non-maximum suppression (NMS). Each box that stays is the mean of those that agree with it."""
    likely = scores.sum(1) >= least / 2
    boxes_xyxy, scores, rows = boxes_xyxy[likely], scores[likely], list[list[float]]()
    totals = scores.sum(1)
    left = totals.copy()
    while len(rows) < _MAX_DETECTIONS and left.max(initial=0) >= least:
        best = left.argmax()
        overlaps = box_iou(boxes_xyxy[best], boxes_xyxy)
        overlaps[best] = 1
        weights = (overlaps > _FUSED_IOU) * left**2
        weights /= weights.sum()
        rows.append([*weights @ boxes_xyxy, *(weights / totals) @ scores * left[best]])
        left *= overlaps <= _SUPPRESSED_IOU
    return Detections(*np.split(np.reshape(rows, (-1, 4 + scores.shape[1])), [4], axis=1))
