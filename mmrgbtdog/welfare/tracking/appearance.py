"""What the two networks make of the things in one frame of a pen."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import logit

from mmrgbtdog.io.video import Frame
from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.predict.detector import SEARCH_PIXELS, Detections
from mmrgbtdog.predict.dog import Dog, same_dog
from mmrgbtdog.predict.network import dog_chance
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.schema import SPECIES
from mmrgbtdog.welfare.tracking.change import PenView

UNDETECTED = np.full(len(SPECIES), 0.04)  # the scores of a thing that the detector passes over
_PERSON = SPECIES.index("person")
_EVEN_PERSON_SCORE = 0.3
_LEAST_PERSON_ODDS = -2.0  # the pose model has seen few people from above
_MISPLACED_IOU, _SAME_IOU, _CONTAINED_SHARE = 0.6, 0.4, 0.7
_CLOSE_SIZES, _CLOSE_PIXELS = 2.5, 192 * 192
_CANDIDATE_SCORE = 0.15
_AREA_SHARES, _AREA_ODDS, _EDGE_ODDS = (0.01, 0.03, 0.2, 0.4, 0.9), (-1, 0, 0, -2.5, -4), -0.5


class Appearance(NamedTuple):
    """`dog` and `person` are log odds. `pose` is the pose model's prediction, whatever the thing is."""

    box_xyxy: np.ndarray
    detected: np.ndarray
    dog: float
    person: float
    pose: Dog

    def repeats(self, other: "Appearance") -> bool:
        """Whether the two are one thing. A dog at a person's feet is another."""
        if (self.person > self.dog) != (other.person > other.dog):
            return bool(box_iou(self.box_xyxy, other.box_xyxy[None])[0] > _CONTAINED_SHARE)
        return float(overlap(self.box_xyxy, other.box_xyxy)) > _CONTAINED_SHARE or same_dog(
            self.pose, other.pose
        )


def overlap(one_xyxy: np.ndarray, other_xyxy: np.ndarray) -> np.ndarray:
    """The shared area of boxes (..., 4), over that of the smaller."""
    low, high = (
        np.maximum(one_xyxy[..., :2], other_xyxy[..., :2]),
        np.minimum(one_xyxy[..., 2:], other_xyxy[..., 2:]),
    )
    areas = ((box[..., 2:] - box[..., :2]).prod(-1) for box in (one_xyxy, other_xyxy))
    return (high - low).clip(0).prod(-1) / np.minimum(*areas).clip(1e-6)


def framing_odds(box_xyxy: np.ndarray, view: PenView) -> float:
    """Log odds against a thing that has not moved: a dog in a pen is seldom tiny, huge or cut off."""
    share = (box_xyxy[2:] - box_xyxy[:2]).prod() / view.extent.prod()
    margins = np.r_[box_xyxy[:2], view.size - box_xyxy[2:]] / np.tile(view.size, 2)
    return float(np.interp(share, _AREA_SHARES, _AREA_ODDS) + _EDGE_ODDS * (margins < 0.02).sum())


def _log_odds(chance: float) -> float:
    return float(logit(min(max(chance, 1e-4), 1 - 1e-4)))


class PenFrame:
    """One frame of one pen. No network runs, and no colours are decoded, until something is asked."""

    def __init__(self, predictor: Predictor, view: PenView, frame: Frame) -> None:
        self._predictor, self._view, self._frame = predictor, view, frame

    @cached_property
    def detections(self) -> Detections:
        return self._detect(self._view.window, SEARCH_PIXELS)

    def detect_near(self, box_xyxy: np.ndarray) -> Detections:
        """A closer search, for a thing that is small in the pen."""
        middle, half = (
            (box_xyxy[:2] + box_xyxy[2:]) / 2,
            _CLOSE_SIZES * (box_xyxy[2:] - box_xyxy[:2]).max() / 2,
        )
        middle = middle.clip(0, np.subtract(self._view.size, 1))
        (left, top), (right, bottom) = (middle - half).clip(0).astype(int), (middle + half + 8).astype(int)
        return self._detect(np.s_[top:bottom, left:right], _CLOSE_PIXELS)

    def _detect(self, window: tuple[slice, slice], pixels: int, flip_code: int | None = None) -> Detections:
        rgb = self._frame.rgb[window]
        boxes, scores = self._predictor.detector(
            rgb if flip_code is None else cv2.flip(rgb, flip_code), pixels
        )
        for axis in () if flip_code is None else {1: (0,), 0: (1,), -1: (0, 1)}[flip_code]:
            boxes[:, [axis, axis + 2]] = rgb.shape[1 - axis] - boxes[:, [axis + 2, axis]]
        return Detections(boxes + (window[1].start, window[0].start) * 2, scores)

    @cached_property
    def _views(self) -> list[Detections]:
        window = self._view.window
        others = (SEARCH_PIXELS, 1), (2 * SEARCH_PIXELS, None), (SEARCH_PIXELS // 2, 1)
        return [self.detections, *(self._detect(window, *how) for how in others)]

    def thorough_scores(self, box_xyxy: np.ndarray) -> np.ndarray:
        """The detector's scores for a box, averaged over mirrored and scaled views."""
        each = []
        for boxes, scores in self._views:
            same = np.flatnonzero(box_iou(box_xyxy, boxes) > _SAME_IOU)
            each.append(scores[same[0]] if len(same) else UNDETECTED)
        return np.mean(each, axis=0)

    def thorough_candidates(self) -> list[np.ndarray]:
        """Every view's boxes that may hold a dog or a person, the likeliest first."""
        boxes, scores = map(np.concatenate, zip(*self._views, strict=True))
        likeliness = scores[:, :2].max(axis=1)
        return [boxes[i] for i in np.argsort(-likeliness) if likeliness[i] > _CANDIDATE_SCORE]

    def appearance(self, box_xyxy: np.ndarray, detected: np.ndarray, thorough: bool = False) -> Appearance:
        """Of the thing in a box. A dog's box is drawn anew round its silhouette."""
        network, rgb = self._predictor.network, self._frame.rgb
        pose = network(rgb, box_xyxy, mirror=thorough)
        if detected.argmax() != _PERSON and (outline := pose.outline_xyxy) is not None:
            fit = box_iou(outline, box_xyxy[None])[0]
            if _SAME_IOU / 2 < fit < _MISPLACED_IOU:
                pose = network(rgb, outline, mirror=thorough)
            if fit > _SAME_IOU / 2 and pose.outline_xyxy is not None:
                box_xyxy = pose.outline_xyxy
        detected = np.maximum(detected, UNDETECTED)
        person = _log_odds(detected[_PERSON]) - _log_odds(_EVEN_PERSON_SCORE)
        if (species := pose.species_scores) is None:
            return Appearance(box_xyxy, detected, 2 * _log_odds(detected[0]), 2 * person, pose)
        person = 1.5 * person + 0.5 * max(_log_odds(species[_PERSON]), _LEAST_PERSON_ODDS)
        return Appearance(
            box_xyxy, detected, _log_odds(dog_chance(species, detected, pose.clarity)), person, pose
        )
