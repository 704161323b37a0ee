"""Active learning: choosing the frames that a model is unsure of, and that are unlike each other."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.predict.dog import Dog

_THUMBNAIL = (6, 6)
_LOOK_WEIGHT = 0.5  # of a change from black to white, against a joint's move across the whole crop
_SAME = 0.005  # nearer than this, two descriptors differ by a camera's noise
_APART_S = 1.0
_LEAST_DOUBT = 0.05  # so that frames of which the model is sure are still picked by how they differ


def doubt(dog: Dog, rows: Sequence[int]) -> float:
    """The expected share of the keypoints `rows` that are in view and misplaced, if it is a dog at all."""
    in_view = 1 if dog.in_view is None else dog.in_view[rows]
    return float(dog.score * np.mean(np.maximum(in_view - dog.keypoint_scores[rows], 0)))


def descriptor(dog: Dog, rgb: np.ndarray) -> np.ndarray:
    """The dog's pose in its crop, and a thumbnail of that. A distance of 0.1 is a clearly other pose."""
    pose = np.nan_to_num(dog.crop.to_crop(dog.keypoints[: len(schema.KEYPOINTS)]) / dog.crop.size).ravel()
    look = cv2.resize(dog.crop.cut_image(rgb), _THUMBNAIL, interpolation=cv2.INTER_AREA).ravel() / 255
    return np.r_[pose / np.sqrt(len(pose) / 2), _LOOK_WEIGHT * look / np.sqrt(len(look))]


def select(
    descriptors: np.ndarray, doubts: np.ndarray, times_s: np.ndarray, count: int, taken: Sequence[np.ndarray]
) -> list[int]:
    """Up to `count` rows, by farthest-point sampling weighted by doubt. None repeats one `taken`.

    A wrong pose makes a frame seem unlike its neighbours, so those near a chosen one in time count less.
    """
    nearest, apart, chosen = np.ones(len(descriptors)), np.ones(len(descriptors)), list[int]()
    for earlier in taken:
        nearest = np.minimum(nearest, np.linalg.norm(descriptors - earlier, axis=1))
    while len(chosen) < count and nearest.max(initial=0) > _SAME:
        gains = (doubts + _LEAST_DOUBT) * nearest * apart
        chosen.append(row := int(np.argmax(np.where(nearest > _SAME, gains, -1))))
        nearest = np.minimum(nearest, np.linalg.norm(descriptors - descriptors[row], axis=1))
        apart = np.minimum(apart, np.abs(times_s - times_s[row]) / _APART_S)
    return chosen
