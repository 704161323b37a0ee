"""Following dogs without looking ahead, for a live camera."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import Picture, as_rgb
from mmrgbtdog.io.video import Video
from mmrgbtdog.predict.dog import Dogs
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking.crop_reader import with_upcoming
from mmrgbtdog.predict.tracking.identities import matching_cost
from mmrgbtdog.predict.tracking.tracker import Tracker
from mmrgbtdog.predict.tracking.tracklet import Tracklet


@dataclass(frozen=True)
class _Individual:
    latest: Tracklet
    earlier: Tracklet | None = None  # all the others, as one

    def whole(self) -> Tracklet:
        """The latest tracklet with the coat of them all: a short one may show another dog's in part."""
        parts = [self.latest, *filter(None, [self.earlier])]
        weights = [part.evidence + 1e-9 for part in parts]
        coat = np.average([part.coat for part in parts], 0, weights)
        return replace(self.latest, coat=coat.tolist(), evidence=sum(weights))


def track_live(predictor: Predictor, frames: str | Path | Iterable[Picture], fps: float) -> Iterator[Dogs]:
    """`Predictor.track`."""
    if not 0 < fps < np.inf:
        raise InputError(f"The frame rate is {fps}. Give the frames a second.")
    if isinstance(frames, str | Path):
        return _follow(
            predictor, with_upcoming((frame.time_s, frame.rgb) for frame in Video(frames).frames())
        )
    # The rows of one RGB picture would pass for grey ones.
    one_picture = isinstance(frames, np.ndarray) and frames.shape[2:] in ((3,), (4,))
    if one_picture or not (isinstance(frames, Iterable) or hasattr(frames, "__getitem__")):
        raise InputError(
            f"`frames` is one {type(frames).__name__}. Give a video's path, or an iterable of pictures."
        )
    timed = ((index / fps, as_rgb(frame)) for index, frame in enumerate(frames))
    # Anything but a list may be a camera, whose next frame must not be waited for.
    at_hand = isinstance(frames, Sequence | np.ndarray)
    return _follow(predictor, with_upcoming(timed) if at_hand else ((*frame, None) for frame in timed))


def _follow(
    predictor: Predictor, frames: Iterable[tuple[float, np.ndarray, np.ndarray | None]]
) -> Iterator[Dogs]:
    tracker, individuals = Tracker(predictor), list[_Individual]()
    for index, (time_s, rgb, upcoming) in enumerate(frames):
        seen = [
            (tracklet, dog)
            for tracklet, dog in tracker.step(index, time_s, rgb, upcoming)
            if tracker.trusts(tracklet, index)
        ]
        tracker.take_finished()
        _assign(individuals, [tracklet for tracklet, _ in seen])
        ids = {each.latest.number: place for place, each in enumerate(individuals, 1)}
        dogs = [replace(dog, track_id=ids[tracklet.number]) for tracklet, dog in seen]
        yield Dogs(sorted(dogs, key=lambda dog: dog.track_id or 0), rgb, time_s)


def _assign(individuals: list[_Individual], present: list[Tracklet]) -> None:
    """Give each new tracklet to the absent individual that suits it best, or else to a new one."""
    known, here = {each.latest.number for each in individuals}, {tracklet.number for tracklet in present}
    new = {tracklet.number: tracklet for tracklet in present if tracklet.number not in known}
    absent = {place: each for place, each in enumerate(individuals) if each.latest.number not in here}
    pairs = [
        (matching_cost(absent[place].whole(), new[number]), place, number)
        for place in absent
        for number in new
    ]
    for _, place, number in sorted(pairs):
        if place in absent and number in new:
            individuals[place] = _Individual(new.pop(number), absent.pop(place).whole())
    individuals += map(_Individual, new.values())
