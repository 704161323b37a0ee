"""Following dogs from frame to frame by their own outlines. The detector runs only when it is needed."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.metrics.boxes import box_iou
from mmrgbtdog.predict.detector import Detections
from mmrgbtdog.predict.dog import Dog, same_dog
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking import change_detection
from mmrgbtdog.predict.tracking.crop_reader import CropReader
from mmrgbtdog.predict.tracking.track import MIN_LIKENESS, DogTrack, likeness
from mmrgbtdog.predict.tracking.tracklet import Tracklet, coat_colours

MAX_DOGS = 10

# Seconds between runs of the detector: while all is well, while a track is in doubt, and while the picture
# changes with no dog in it.
_SEARCH_S, _DOUBTFUL_SEARCH_S, _EMPTY_SEARCH_S = 0.5, 0.19, 0.12
_CLOSER_SEARCH_S, _SMALL_SHARE = 0.5, 0.05  # of the picture's area
_REPLACING_SHARE = 0.9  # the detector's box replaces one that has drifted unless it holds less of a dog
_AWAITED_S = 2.0  # a dog that went behind another keeps all in doubt for this long
_PAUSE_S = 0.7  # frames further apart than this are unrelated
_MATCH_IOU, _ADRIFT_IOU, _TOUCH_IOU = 0.25, 0.6, 0.1
_CLOCK_CELLS = 6  # of a thumbnail: the most that a recorder's time stamp changes


@dataclass
class _Counters:
    time_s: float = -np.inf  # of the frame at hand
    searched_s: float = -np.inf
    lost_s: float = -np.inf  # when a dog last went behind another
    closer_s: float = -np.inf
    shot: int = 0
    tracklets: int = 0


class _Detection(NamedTuple):
    box: np.ndarray
    scores: np.ndarray


@dataclass(eq=False)
class _Attempt:
    """A track in the frame at hand."""

    track: DogTrack
    dog: Dog
    good: bool
    detection: _Detection | None = None

    @property
    def box(self) -> np.ndarray:
        return self.dog.box_xyxy if self.dog.outline_xyxy is None or not self.good else self.dog.outline_xyxy


class Tracker:
    """Call `step` for each frame in order, then `finish`. `state` continues an earlier tracker's work.

    A prediction counts only if it lies within one of the tracklets that come out of `take_finished`:
    whether something was a dog is known only later. `pen` says that the camera is fixed on a dog's pen.
    """

    def __init__(self, predictor: Predictor, state: dict[str, Any] | None = None, pen: bool = False) -> None:
        self._predictor, self._pen, state = predictor, pen, state or {}
        self._tracks = [
            DogTrack(**track | {"tracklets": [Tracklet(**tracklet) for tracklet in track["tracklets"]]})
            for track in state.get("tracks", [])
        ]
        self._thumbnails = [np.array(small, np.uint8) for small in state.get("thumbnails", [])]
        self._now = _Counters(**state.get("counters", {}))
        self._reader = CropReader(predictor.network)
        self._finished: list[Tracklet] = []
        self._at_rest: tuple[np.ndarray, list[_Attempt]] | None = None
        self._shape: tuple[int, ...] | None = None

    def state(self) -> dict[str, Any]:
        self._at_rest = None  # It cannot be stored, and a resumed run must not differ.
        return {
            "tracks": [asdict(track) for track in self._tracks],
            "thumbnails": [small.tolist() for small in self._thumbnails],
            "counters": asdict(self._now),
        }

    def take_finished(self) -> list[Tracklet]:
        finished, self._finished = self._finished, []
        return finished

    def trusts(self, tracklet: Tracklet, frame: int) -> bool:
        """Whether the tracklet's dog in the latest frame counts with no later frame to bear it out."""
        # Beside a known dog, a new one is often a part of it.
        known = [track for track in self._tracks if track.confirmed] or self._tracks
        return any(track.tracklets[-1:] == [tracklet] and track.is_trusted(frame) for track in known)

    def finish(self) -> None:
        self._end(self._tracks)

    def step(
        self, frame: int, time_s: float, rgb: np.ndarray, upcoming: np.ndarray | None = None
    ) -> list[tuple[Tracklet, Dog]]:
        """The frame's dogs, each with its tracklet. `upcoming`, the next picture, changes only the speed."""
        small = change_detection.thumbnail(rgb)
        previous, last_searched = self._thumbnails or (small, small)
        blank, step_s = change_detection.is_blank(small), time_s - self._now.time_s
        resized = self._shape not in (None, rgb.shape)  # Thumbnails hide it, but every box is then wrong.
        cut = resized or step_s > _PAUSE_S or change_detection.is_cut(small, previous)
        self._now.time_s, self._thumbnails, self._shape = time_s, [small, last_searched], rgb.shape
        if cut or blank:
            self.finish()
            self._now.shot, self._now.searched_s = self._now.shot + 1, -np.inf
        if blank:
            return []

        # Predicting a sleeping dog again would only add jitter, and a night is mostly that.
        if cut or not self._at_rest or _stirred(small, *self._at_rest, rgb.shape):
            wanted = [track.request(time_s, step_s) for track in self._tracks]
            planned = [track.planned for track in self._tracks if track.planned]
            dogs = self._reader.read_all(rgb, wanted, upcoming, planned)
            attempts = self._check(rgb, dogs, small, last_searched)
            found = attempts and all(each.detection and each.track.confirmed for each in attempts)
            resting = self._pen and found and not _stirred(small, last_searched, attempts, rgb.shape)
            self._at_rest = (small, attempts) if resting else None
        else:
            attempts = self._at_rest[1]
        seen = [attempt for attempt in attempts if attempt.good]
        for attempt in seen:
            others = (other.box for other in seen if other is not attempt)
            self._record(attempt, frame, rgb, any(_iou(attempt.box, box) > _TOUCH_IOU for box in others))
            tracklet = attempt.track.tracklets[-1]
            tracklet.crowd = max(tracklet.crowd, sum(other.detection is not None for other in seen))
        self._end([track for track in self._tracks if track.is_over(time_s)])
        return [(attempt.track.tracklets[-1], attempt.dog) for attempt in seen]

    def _check(
        self, rgb: np.ndarray, dogs: Sequence[Dog], small: np.ndarray, last_searched: np.ndarray
    ) -> list[_Attempt]:
        """Judge each track's dog, with the detector if it is due."""
        attempts = [
            _Attempt(track, dog, track.is_good(dog)) for track, dog in zip(self._tracks, dogs, strict=True)
        ]
        searching = self._needs_detector(attempts, change_detection.has_changed(small, last_searched))
        if searching:
            self._now.searched_s, self._thumbnails = self._now.time_s, [small, small]
            self._search(rgb, attempts)
        self._drop_doubles(attempts)
        for attempt in attempts if searching else ():
            attempt.track.count_search(attempt.detection.scores if attempt.detection else None, attempt.dog)
        return attempts

    def _needs_detector(self, attempts: Sequence[_Attempt], changed: bool) -> bool:
        waited_s = self._now.time_s - self._now.searched_s
        if not attempts:
            return waited_s >= (_EMPTY_SEARCH_S if changed else _SEARCH_S)
        if any(not each.track.confirmed for each in attempts):
            return True
        confident = all(
            each.good and each.track.is_strong(each.dog) and not each.track.missed for each in attempts
        )
        return waited_s >= (_SEARCH_S if confident and not self._awaits_dog else _DOUBTFUL_SEARCH_S)

    @property
    def _awaits_dog(self) -> bool:
        return self._now.time_s - self._now.lost_s < _AWAITED_S

    def _search(self, rgb: np.ndarray, attempts: list[_Attempt]) -> None:
        """Confirm the tracks that the detector sees, move those that have slipped, and start the others."""
        detector, now = self._predictor.detector, self._now
        self._take_in(rgb, detector(rgb), attempts)
        # A closer search costs three, so it is made for a small dog that was missed, or now and then.
        area = rgb.shape[0] * rgb.shape[1]
        missed = [each.box for each in attempts if each.detection is None]
        if any(np.prod(box[2:] - box[:2]) < _SMALL_SHARE * area for box in missed) or (
            not attempts and now.time_s - now.closer_s >= _CLOSER_SEARCH_S
        ):
            now.closer_s = now.time_s
            self._take_in(rgb, detector.search_closer(rgb), attempts)

    def _take_in(self, rgb: np.ndarray, detections: Detections, attempts: list[_Attempt]) -> None:
        found = dict(enumerate(_Detection(*each) for each in self._predictor.candidates(detections)))
        overlaps = [
            (max(_iou(attempt.box, each.box), _iou(attempt.dog.box_xyxy, each.box)), i, j)
            for i, attempt in enumerate(attempts)
            for j, each in found.items()
        ]
        for overlap, i, j in sorted(overlaps, reverse=True):
            if overlap >= _MATCH_IOU and attempts[i].detection is None and j in found:
                self._match(rgb, attempts[i], found.pop(j))
        for detection in list(found.values())[:MAX_DOGS]:
            dog = self._reader.read(rgb, detection.box, detection.scores)
            if likeness(dog) >= MIN_LIKENESS and self._predictor.accepts(dog, detection.scores):
                self._adopt(dog, detection, attempts)

    def _match(self, rgb: np.ndarray, attempt: _Attempt, detection: _Detection) -> None:
        """A new track must pass the test of a photo's dog. An old one needs only to be nothing else."""
        if not attempt.good or _iou(attempt.box, detection.box) < _ADRIFT_IOU:
            again = self._reader.read(rgb, detection.box, detection.scores)
            if likeness(again) >= max(MIN_LIKENESS, _REPLACING_SHARE * likeness(attempt.dog) * attempt.good):
                attempt.dog, attempt.good = again, True
        known = attempt.track.confirmed and detection.scores.argmax() == 0
        if attempt.good and (known or self._predictor.accepts(attempt.dog, detection.scores)):
            attempt.detection = detection

    def _adopt(self, dog: Dog, detection: _Detection, attempts: list[_Attempt]) -> None:
        """A dog that no track expected goes to one that has lost its own nearby, or starts a track."""
        lost = [
            attempt
            for attempt in attempts
            if attempt.detection is None
            and not (attempt.good and attempt.track.is_strong(attempt.dog))
            and attempt.track.leap(dog.box_xyxy, self._now.time_s) < 1
        ]
        if lost:
            attempt = min(lost, key=lambda each: each.track.leap(dog.box_xyxy, self._now.time_s))
            attempt.dog, attempt.good, attempt.detection, attempt.track.broken = dog, True, detection, True
        elif len(self._tracks) < MAX_DOGS:
            # Where a dog went behind another, the one track may have come out with either.
            for track in self._tracks if self._awaits_dog else ():
                track.broken = True
            self._tracks.append(DogTrack.starting(dog, self._now.time_s))
            attempts.append(_Attempt(self._tracks[-1], dog, True, detection))

    def _drop_doubles(self, attempts: list[_Attempt]) -> None:
        """Where two tracks follow one dog, only the older goes on, with the better prediction."""
        for older, newer in combinations([attempt for attempt in attempts if attempt.good], 2):
            if older in attempts and newer in attempts and same_dog(older.dog, newer.dog):
                older.dog = max(older.dog, newer.dog, key=likeness)
                older.detection = older.detection or newer.detection
                if newer.track.confirmed:
                    older.track.broken, self._now.lost_s = True, self._now.time_s
                attempts.remove(newer)
                newer.track.misses += 1
                self._end([newer.track])

    def _record(self, attempt: _Attempt, frame: int, rgb: np.ndarray, touching: bool) -> None:
        track, dog, now = attempt.track, attempt.dog, self._now
        track.advance(dog, frame, now.time_s, attempt.detection.box if attempt.detection else None)
        motion = [*track.centre, *track.velocity, max(track.extent)]
        coat = coat_colours(rgb, dog.keypoints, dog.keypoint_scores)
        # While dogs touch, a track may pass from one to the other.
        if track.broken or touching != track.touching:
            span = (frame, frame, now.time_s, now.time_s)
            track.tracklets.append(
                Tracklet(now.tracklets, now.shot, *span, list(motion), motion, coat.tolist())
            )
            now.tracklets += 1
        track.broken, track.touching = False, touching
        track.tracklets[-1].extend(frame, now.time_s, motion, coat, dog.score)

    def _end(self, tracks: Sequence[DogTrack]) -> None:
        self._finished += [tracklet for track in tracks for tracklet in track.believed_tracklets()]
        self._tracks = [track for track in self._tracks if not any(track is ended for ended in tracks)]


def _stirred(
    small: np.ndarray, earlier: np.ndarray, dogs: Sequence[_Attempt], shape: tuple[int, ...]
) -> bool:
    moved = change_detection.moved(small, earlier)
    return moved.sum() > _CLOCK_CELLS or any(
        moved[change_detection.cells(dog.box, shape, 1)].any() for dog in dogs
    )


def _iou(one: np.ndarray, other: np.ndarray) -> float:
    return float(box_iou(one, other[None])[0])
