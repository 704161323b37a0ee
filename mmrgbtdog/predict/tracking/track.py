"""One track: its constant-velocity box, its hits and misses, and its tracklets."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.tracking.crop_reader import Request
from mmrgbtdog.predict.tracking.tracklet import Tracklet

MIN_LIKENESS = 0.03
# Shares of a track's likeness when the detector agrees: below the first a prediction is dropped once the
# detector has missed the dog, below the second it counts only if the detector agrees later, and below the
# third it is weak. Some dogs always look less like one, so no fixed score would do.
_GOOD_SHARE, _TRUSTED_SHARE, _STRONG_SHARE = 0.5, 0.65, 0.8
_VOUCHING = 0.5  # a detection with this score for a dog speaks for the frames up to the next search
_MIN_SHARE_IN_FRAME = 0.15
_PLANNED_IOU, _LONGEST_PLAN_S = 0.75, 0.07
_FASTEST_SIZES_PER_S = 6
# The detector must see a new dog in this many frames before it has missed it in as many.
_MIN_HITS = 3
_HIDDEN_S = 0.5  # a track ends after this long without a good prediction
# Doubt is the time since the detector last agreed, in which a strong prediction counts for less.
_STRONG_DOUBT, _TRUSTED_DOUBT_S, _MAX_DOUBT_S = 0.2, 0.3, 1.5
# How quickly the box follows a smaller outline, its middle, and its speed. A dog half behind a tree
# keeps its whole box, and so is still there when it comes out.
_SHRINKING_S, _CENTRING_S, _VELOCITY_S = 0.5, 0.15, 0.15


def likeness(dog: Dog) -> float:
    """How much the crop looks like a dog to the pose model alone."""
    return dog.score if dog.species_scores is None else float(dog.species_scores[0])


@dataclass
class DogTrack:
    """Plain numbers only, so that it can be kept as JSON."""

    centre: list[float]
    extent: list[float]
    seen_s: float
    usual_likeness: float
    velocity: list[float] = field(default_factory=lambda: [0.0, 0.0])
    anchor: list[float] | None = None  # the detector's box, from the keypoints' middle
    detected: list[float] = field(
        default_factory=list
    )  # the detector's latest scores, if they were for a dog
    planned: Request | None = None  # for the next frame
    hits: int = 0
    misses: int = 0
    missed: bool = False  # by the latest search
    doubt_s: float = 0.0
    touching: bool = False
    broken: bool = True  # whether the next prediction starts a tracklet
    trusted_until: int = -1
    tracklets: list[Tracklet] = field(default_factory=list)

    @classmethod
    def starting(cls, dog: Dog, time_s: float) -> "DogTrack":
        low, high = dog.box_xyxy.reshape(2, 2)
        return cls(((low + high) / 2).tolist(), (high - low).tolist(), time_s, likeness(dog))

    @property
    def confirmed(self) -> bool:
        return self.hits >= _MIN_HITS

    def box_at(self, time_s: float) -> np.ndarray:
        centre = self.centre + np.multiply(self.velocity, time_s - self.seen_s)
        return (centre + np.outer((-0.5, 0.5), self.extent)).ravel()

    def request(self, time_s: float, step_s: float) -> Request:
        """What to read in this frame. It was planned a frame ago, unless the dog has since turned aside."""
        box, planned = self.box_at(time_s), self.planned
        soon = step_s <= _LONGEST_PLAN_S
        self.planned = [self.box_at(time_s + step_s).tolist(), self.detected] if soon else None
        kept = planned and box_iou(box, np.array(planned[:1]))[0] >= _PLANNED_IOU
        return planned if planned and kept else [box.tolist(), self.detected]

    def leap(self, box_xyxy: np.ndarray, time_s: float) -> float:
        """How far off a box lies, where 1 is as far as the dog could have run."""
        reach = max(self.extent) * (1 + _FASTEST_SIZES_PER_S * (time_s - self.seen_s))
        return float(np.linalg.norm(box_xyxy.reshape(2, 2).mean(0) - self.centre) / reach)

    def is_good(self, dog: Dog) -> bool:
        low, high = dog.box_xyxy.reshape(2, 2)
        inside = np.diff(np.clip([low, high], 0, dog.photo_shape[::-1]), axis=0).prod()
        return bool(
            likeness(dog) >= max(MIN_LIKENESS, _GOOD_SHARE * self.usual_likeness * self.missed)
            and inside >= _MIN_SHARE_IN_FRAME * (high - low).prod()
            and (dog.outline_xyxy is not None or not dog.has_silhouette)
        )

    def is_strong(self, dog: Dog) -> bool:
        return likeness(dog) >= _STRONG_SHARE * self.usual_likeness

    def is_trusted(self, frame: int) -> bool:
        return self.trusted_until == frame or (self.confirmed and not self.missed)

    def count_search(self, detected: np.ndarray | None, dog: Dog) -> None:
        """`detected` is the detector's scores for this dog, or None if it missed it."""
        self.missed = detected is None
        self.misses += self.missed
        self.detected = [] if detected is None or detected[0] < _VOUCHING else detected.tolist()
        if not self.missed:
            self.hits += 1
            gain = likeness(dog) - self.usual_likeness
            self.usual_likeness += (0.5 if gain > 0 else 0.2) * gain

    def advance(self, dog: Dog, frame: int, time_s: float, detector_box: np.ndarray | None) -> None:
        """Take in a good prediction. `detector_box` is the detector's for this dog in this frame, if any."""
        step_s, strong, detected = time_s - self.seen_s, self.is_strong(dog), detector_box is not None
        self.doubt_s = 0 if detected else self.doubt_s + step_s * (_STRONG_DOUBT if strong else 1)
        plausible = likeness(dog) >= _TRUSTED_SHARE * self.usual_likeness
        if detected or (plausible and self.doubt_s <= _TRUSTED_DOUBT_S):
            self.trusted_until = frame
        low, high = self._seen_box(dog, detector_box).reshape(2, 2)
        expected = self.box_at(time_s).reshape(2, 2).mean(0)
        extent = np.maximum(high - low, _towards(self.extent, high - low, step_s, _SHRINKING_S))
        centre = _towards(expected, (low + high) / 2, step_s, _CENTRING_S).clip(
            high - extent / 2, low + extent / 2
        )
        if step_s > 0:
            self.velocity = _towards(
                self.velocity, (centre - self.centre) / step_s, step_s, _VELOCITY_S
            ).tolist()
        self.centre, self.extent, self.seen_s = centre.tolist(), extent.tolist(), time_s

    def _seen_box(self, dog: Dog, detector_box: np.ndarray | None) -> np.ndarray:
        """The outline's box or, for a model with no masks, the detector's, carried along by the keypoints."""
        if dog.outline_xyxy is not None:
            return dog.outline_xyxy
        middle = np.average(np.nan_to_num(dog.keypoints), 0, dog.keypoint_scores + 1e-9)
        if detector_box is not None:
            self.anchor = (detector_box - np.tile(middle, 2)).tolist()
        return np.tile(middle, 2) + self.anchor if self.anchor else dog.box_xyxy

    def is_over(self, time_s: float) -> bool:
        tentative = not self.confirmed and self.misses >= _MIN_HITS
        return tentative or time_s - self.seen_s > _HIDDEN_S or self.doubt_s > _MAX_DOUBT_S

    def believed_tracklets(self) -> list[Tracklet]:
        """Those of a track that is over, up to its last trusted frame."""
        if self.misses and not self.confirmed:  # With no miss, its shot ended before it could be confirmed.
            return []
        return [
            replace(s, last=min(s.last, self.trusted_until))
            for s in self.tracklets
            if s.first <= self.trusted_until
        ]


def _towards(old: ArrayLike, new: np.ndarray, step_s: float, lag_s: float) -> np.ndarray:
    return new + np.subtract(old, new) * np.exp(-step_s / lag_s)
