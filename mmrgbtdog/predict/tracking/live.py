"""Following dogs without looking ahead, for a live camera."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import Picture, as_rgb
from mmrgbtdog.io.video import Video
from mmrgbtdog.predict.dog import Dogs
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking.identities import matching_cost
from mmrgbtdog.predict.tracking.tracker import Tracker
from mmrgbtdog.predict.tracking.tracklet import Tracklet


def track_live(predictor: Predictor, frames: str | Path | Iterable[Picture], fps: float) -> Iterator[Dogs]:
    """`Predictor.track`."""
    if not 0 < fps < np.inf:
        raise InputError(f"The frame rate is {fps}. Give the frames a second.")
    if isinstance(frames, str | Path):
        return _follow(predictor, ((frame.time_s, frame.rgb) for frame in Video(frames).frames()))
    return _follow(predictor, ((index / fps, as_rgb(frame)) for index, frame in enumerate(frames)))


def _follow(predictor: Predictor, frames: Iterable[tuple[float, np.ndarray]]) -> Iterator[Dogs]:
    tracker, latest = Tracker(predictor), list[Tracklet]()  # each individual's
    for index, (time_s, rgb) in enumerate(frames):
        seen = [
            (tracklet, dog)
            for tracklet, dog in tracker.step(index, time_s, rgb)
            if tracker.trusts(tracklet, index)
        ]
        tracker.take_finished()
        _assign(latest, [tracklet for tracklet, _ in seen])
        ids = {tracklet.number: place for place, tracklet in enumerate(latest, 1)}
        dogs = [replace(dog, track_id=ids[tracklet.number]) for tracklet, dog in seen]
        yield Dogs(sorted(dogs, key=lambda dog: dog.track_id or 0), rgb, time_s)


def _assign(latest: list[Tracklet], present: list[Tracklet]) -> None:
    """Give each new tracklet to the absent individual that suits it best, or else to a new one."""
    known, here = ({tracklet.number for tracklet in each} for each in (latest, present))
    new = {tracklet.number: tracklet for tracklet in present if tracklet.number not in known}
    absent = {place for place, tracklet in enumerate(latest) if tracklet.number not in here}
    pairs = [(matching_cost(latest[place], new[number]), place, number) for place in absent for number in new]
    for _, place, number in sorted(pairs):
        if place in absent and number in new:
            absent.remove(place)
            latest[place] = new.pop(number)
    latest += new.values()
