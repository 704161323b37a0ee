"""Following dogs from frame to frame by their own outlines. The finder runs only when it is needed."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from mmrgbtdog.predict.boxes import box_overlaps
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.track import scenery
from mmrgbtdog.track.stretch import Stretch, coat_colours

MAX_DOGS = 10

# Seconds between runs of the finder: while all is well, and while a track is in doubt.
_SEARCH_S, _DOUBTFUL_SEARCH_S = 0.5, 0.16
_HIDDEN_S = 0.5  # a track ends after this long without a good reading
_UNCONFIRMED_S = 3.0  # or this long without the finder's word
_TRUSTED_S = 0.7  # and then keeps its frames up to this long after that word
_PAUSE_S = 1.0  # frames further apart than this are unrelated
# The finder must see a new dog in this many frames before it has missed it in as many.
_PROOFS = 3
# A reading is good with this score, and this share of what its track scores when the finder agrees.
_MIN_SCORE, _USUAL_SHARE = 0.1, 0.55
_MATCH_IOU, _ADRIFT_IOU, _TOUCH_IOU = 0.25, 0.6, 0.1
_SAME_DOG_SIZES = 0.12
_VELOCITY_S = 0.1


@dataclass
class _Track:
    """Plain numbers only, so that it can be kept as JSON."""

    box: list[float]
    seen_s: float
    confirmed_s: float
    usual_score: float
    velocity: list[float] = field(default_factory=lambda: [0.0, 0.0])
    anchor: list[float] | None = None  # the keypoints' centre, when there is no outline to follow
    confirmations: int = 0
    denials: int = 0
    doubtful: bool = False
    touching: bool = False
    broken: bool = True  # whether the next reading starts a stretch
    trusted_until: int = -1
    stretches: list[Stretch] = field(default_factory=list)

    def expected_box(self, time_s: float) -> np.ndarray:
        return self.box + np.tile(self.velocity, 2) * (time_s - self.seen_s)

    @property
    def proven(self) -> bool:
        return self.confirmations >= _PROOFS


@dataclass
class _Attempt:
    """A track in the frame at hand."""

    track: _Track
    dog: Dog
    good: bool
    confirmed: bool = False

    @property
    def box(self) -> np.ndarray:
        return self.dog.box_xyxy if self.dog.outline_xyxy is None or not self.good else self.dog.outline_xyxy


class Tracker:
    """Call `step` for each frame in order, then `finish`. `state` continues an earlier tracker's work.

    A reading counts only if it lies within one of the stretches that come out of `take_finished`:
    whether something was a dog is known only later.
    """

    def __init__(self, predictor: Predictor, state: dict[str, Any] | None = None) -> None:
        self._predictor = predictor
        state = state or {}
        self._tracks = [
            _Track(**track | {"stretches": [Stretch(**stretch) for stretch in track["stretches"]]})
            for track in state.get("tracks", [])
        ]
        self._thumbnails = [np.array(small, np.uint8) for small in state.get("thumbnails", [])]
        self._time_s, self._searched_s, self._stretches = state.get("counters", (-np.inf, -np.inf, 0))
        self._finished: list[Stretch] = []

    def state(self) -> dict[str, Any]:
        return {
            "tracks": [asdict(track) for track in self._tracks],
            "thumbnails": [small.tolist() for small in self._thumbnails],
            "counters": (self._time_s, self._searched_s, self._stretches),
        }

    def take_finished(self) -> list[Stretch]:
        finished, self._finished = self._finished, []
        return finished

    def finish(self) -> None:
        self._end(self._tracks)

    def step(self, frame: int, time_s: float, rgb: np.ndarray) -> list[tuple[int, Dog]]:
        """The frame's dogs, each with the number of its stretch."""
        small = scenery.thumbnail(rgb)
        previous, last_searched = self._thumbnails or (small, small)
        cut = time_s - self._time_s > _PAUSE_S or scenery.is_cut(small, previous)
        self._time_s, self._thumbnails = time_s, [small, last_searched]
        if cut or scenery.is_blank(small):
            self.finish()
        if scenery.is_blank(small):
            return []

        attempts = [self._follow(track, rgb) for track in self._tracks]
        searching = cut or self._needs_finder(attempts, scenery.has_changed(small, last_searched))
        if searching:
            self._searched_s, self._thumbnails = time_s, [small, small]
            attempts = self._search(rgb, attempts)
        attempts = self._without_doubles(attempts)
        seen = [attempt for attempt in attempts if attempt.good]
        for attempt in attempts:
            self._judge(attempt, searching)
        for attempt in seen:
            others = (other.box for other in seen if other is not attempt)
            self._record(attempt, frame, rgb, any(_iou(attempt.box, box) > _TOUCH_IOU for box in others))
        dogs = [(attempt.track.stretches[-1].number, attempt.dog) for attempt in seen]
        self._end([track for track in self._tracks if self._is_over(track)])
        return dogs

    def _follow(self, track: _Track, rgb: np.ndarray) -> _Attempt:
        dog = self._predictor.network(rgb, track.expected_box(self._time_s), mirror=False)
        vanished = dog.outline_xyxy is None and track.anchor is None
        return _Attempt(
            track, dog, not vanished and dog.score >= max(_MIN_SCORE, _USUAL_SHARE * track.usual_score)
        )

    def _needs_finder(self, attempts: Sequence[_Attempt], changed: bool) -> bool:
        waited_s = self._time_s - self._searched_s
        if not attempts:
            return changed or waited_s >= _SEARCH_S
        if any(not each.track.proven or not (each.good or each.track.doubtful) for each in attempts):
            return True
        return waited_s >= (
            _DOUBTFUL_SEARCH_S if any(each.track.doubtful for each in attempts) else _SEARCH_S
        )

    def _search(self, rgb: np.ndarray, attempts: list[_Attempt]) -> list[_Attempt]:
        """Confirm the tracks that the finder sees, move those that have slipped, and start the others."""
        boxes = list(self._predictor.finder(rgb)[0][:MAX_DOGS])
        overlaps = [(_iou(a.box, box), i, j) for i, a in enumerate(attempts) for j, box in enumerate(boxes)]
        used = set()
        for overlap, i, j in sorted(overlaps, reverse=True):
            attempt = attempts[i]
            if overlap < _MATCH_IOU or attempt.confirmed or j in used:
                continue
            used.add(j)
            if overlap < _ADRIFT_IOU or not attempt.good:
                again = self._predictor.network(rgb, boxes[j], mirror=False)
                attempt.dog = attempt.dog if attempt.good and attempt.dog.score > again.score else again
            attempt.confirmed = attempt.good = attempt.dog.score >= _MIN_SCORE
        for j, box in enumerate(boxes):
            if j in used or len(self._tracks) >= MAX_DOGS:
                continue
            dog = self._predictor.network(rgb, box, mirror=False)
            if dog.score >= _MIN_SCORE:
                self._tracks.append(_Track(box.tolist(), self._time_s, self._time_s, dog.score))
                attempts.append(_Attempt(self._tracks[-1], dog, good=True, confirmed=True))
        return attempts

    def _without_doubles(self, attempts: list[_Attempt]) -> list[_Attempt]:
        """Where two tracks have come to read one dog, only the older goes on, with the better reading."""
        for older, newer in combinations([attempt for attempt in attempts if attempt.good], 2):
            if older.good and newer.good and _same_dog(older, newer):
                older.dog = max(older.dog, newer.dog, key=lambda dog: dog.score)
                older.confirmed |= newer.confirmed
                older.track.broken |= newer.track.proven
                newer.good = False
                attempts = [attempt for attempt in attempts if attempt is not newer]
                self._end([newer.track])
        return attempts

    def _judge(self, attempt: _Attempt, searched: bool) -> None:
        track = attempt.track
        if attempt.confirmed:
            track.confirmations, track.confirmed_s = track.confirmations + 1, self._time_s
            track.usual_score += 0.3 * (attempt.dog.score - track.usual_score)
        elif searched:
            track.denials += 1
        track.doubtful = not attempt.confirmed and (searched or track.doubtful or not attempt.good)

    def _record(self, attempt: _Attempt, frame: int, rgb: np.ndarray, touching: bool) -> None:
        track, dog, time_s = attempt.track, attempt.dog, self._time_s
        box, anchor = attempt.box, None
        if dog.outline_xyxy is None:
            anchor = np.average(np.nan_to_num(dog.keypoints), 0, dog.keypoint_scores + 1e-9)
            if track.anchor is not None and not attempt.confirmed:
                box = track.box + np.tile(anchor - track.anchor, 2)
        if time_s > track.seen_s:
            step_s = time_s - track.seen_s
            velocity = (_centre(box) - _centre(np.array(track.box))) / step_s
            track.velocity = (
                track.velocity + (velocity - track.velocity) * step_s / (step_s + _VELOCITY_S)
            ).tolist()
        track.box, track.seen_s = box.tolist(), time_s
        track.anchor = None if anchor is None else anchor.tolist()
        if time_s - track.confirmed_s <= _TRUSTED_S:
            track.trusted_until = frame

        motion = [*_centre(box).tolist(), *track.velocity, _size(box)]
        coat = coat_colours(rgb, dog.keypoints, dog.keypoint_scores)
        # While dogs touch, a track may pass from one to the other.
        if track.broken or touching != track.touching:
            track.stretches.append(
                Stretch(self._stretches, frame, frame, time_s, time_s, list(motion), motion, coat.tolist())
            )
            self._stretches += 1
        track.broken, track.touching = False, touching
        track.stretches[-1].extend(frame, time_s, motion, coat, dog.score)

    def _is_over(self, track: _Track) -> bool:
        return (
            self._time_s - track.seen_s > _HIDDEN_S
            or self._time_s - track.confirmed_s > _UNCONFIRMED_S
            or (not track.proven and track.denials >= _PROOFS)
        )

    def _end(self, tracks: Sequence[_Track]) -> None:
        for track in tracks:
            # A shot may end before its dog could be proven.
            if track.proven or not track.denials:
                for stretch in track.stretches:
                    stretch.last = min(stretch.last, track.trusted_until)
                self._finished += [stretch for stretch in track.stretches if stretch.last >= stretch.first]
        self._tracks = [track for track in self._tracks if not any(track is ended for ended in tracks)]


def _centre(box: np.ndarray) -> np.ndarray:
    return (box[:2] + box[2:]) / 2


def _size(box: np.ndarray) -> float:
    return float(max(box[2] - box[0], box[3] - box[1], 1))


def _iou(one: np.ndarray, other: np.ndarray) -> float:
    return float(box_overlaps(one, other[None])[0])


def _same_dog(one: _Attempt, other: _Attempt) -> bool:
    """Whether most of the keypoints that both are sure of coincide. Boxes cannot tell dogs that overlap."""
    weights = one.dog.keypoint_scores * other.dog.keypoint_scores
    if not weights.any():
        return _iou(one.box, other.box) > _ADRIFT_IOU
    reach = _SAME_DOG_SIZES * max(_size(one.box), _size(other.box))
    close = np.linalg.norm(one.dog.keypoints - other.dog.keypoints, axis=1) < reach
    return bool(np.average(close, weights=weights) > 0.5)
