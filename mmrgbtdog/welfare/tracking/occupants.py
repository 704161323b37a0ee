"""Who is in the pen at each look: the dog's own sighting, and any visitor."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog.welfare.measures import FLAGS
from mmrgbtdog.welfare.samples import runs
from mmrgbtdog.welfare.tracking.appearance import overlap
from mmrgbtdog.welfare.tracking.identities import DOG, PERSON, Identities, identify
from mmrgbtdog.welfare.tracking.sightings import SightingsChunk, read_sightings

_SAME_DOG_OVERLAP = 0.6
# For each of `FLAGS`, in seconds: the shortest visit; the longest gap in one; the margin round it.
_VISITS_S = {"person": (0.3, 6.0, 0.3), "second_dog": (0.7, 3.0, 0.0)}
_SHAKE_S = (0.0, 3.0, 1.1)
_CONTEXT_S = 15


class TrackedVideo(NamedTuple):
    """A file of sightings, the time of its first frame, and whether it goes on from the one before."""

    path: Path
    start_s: float
    continues: bool


class Occupants(NamedTuple):
    """A chunk of one `video`. `dog` is each look's row of `sightings`, or -1. `kinds` are the rows' own."""

    video: TrackedVideo
    looks: np.ndarray
    sightings: np.ndarray
    kinds: np.ndarray
    dog: np.ndarray
    present: np.ndarray  # (looks, 3) each of `FLAGS`, and a camera that moves

    @property
    def times_s(self) -> np.ndarray:
        return self.looks["time_s"] + self.video.start_s

    @property
    def flags(self) -> np.ndarray:
        """As in a frame of a track."""
        visitors = self.present[:, : len(FLAGS)]
        return np.where(visitors.any(axis=1), 1 + visitors.argmax(axis=1), 0)


def read_occupants(videos: Sequence[TrackedVideo]) -> Iterator[Occupants]:
    """Every chunk of the videos, in order."""
    series = np.cumsum([not video.continues for video in videos])
    for _, numbered in groupby(zip(series, videos, strict=True), lambda pair: pair[0]):
        own = [video for _, video in numbered]
        identities = identify(chain.from_iterable(read_sightings(video.path) for video in own))
        chunks = (
            _occupants(video, chunk, identities) for video in own for chunk in read_sightings(video.path)
        )
        yield from _steadied(chunks)


def _occupants(video: TrackedVideo, chunk: SightingsChunk, identities: Identities) -> Occupants:
    looks, sightings = chunk
    kinds, odds = identities.of(sightings)
    dogs = np.flatnonzero(kinds == DOG)
    dogs = dogs[np.lexsort((-odds[dogs], sightings["look"][dogs]))]
    seen, firsts = np.unique(sightings["look"][dogs], return_index=True)
    dog, present = np.full(len(looks), -1), np.zeros((len(looks), 3), bool)
    dog[seen] = dogs[firsts]
    boxes = sightings["box_xyxy"]
    others = dogs[overlap(boxes[dogs], boxes[dog[sightings["look"][dogs]]]) < _SAME_DOG_OVERLAP]
    present[sightings["look"][kinds == PERSON], FLAGS.index("person")] = True
    present[sightings["look"][others], FLAGS.index("second_dog")] = True
    present[:, -1] = looks["camera_moved"]
    return Occupants(video, looks, sightings, kinds, dog, present)


def _steadied(chunks: Iterator[Occupants]) -> Iterator[Occupants]:
    """Each chunk with its visits smoothed together with its neighbours', so that no cut leaves a mark."""
    held, next_one = list[Occupants](), 0
    for chunk in chain(chunks, [None]):
        held += [chunk] if chunk else []
        while next_one < len(held) and (
            not chunk or chunk.times_s[-1] > held[next_one].times_s[-1] + _CONTEXT_S
        ):
            times_s = np.maximum.accumulate(np.concatenate([one.times_s for one in held]))
            columns = zip(
                np.concatenate([one.present for one in held]).T, [*_VISITS_S.values(), _SHAKE_S], strict=True
            )
            present = np.stack(
                [_spells(times_s, column, *lengths_s) for column, lengths_s in columns], axis=1
            )
            own, first = held[next_one], sum(len(one.looks) for one in held[:next_one])
            yield own._replace(present=present[first : first + len(own.looks)])
            next_one += 1
            while next_one > 1 and held[0].times_s[-1] < own.times_s[-1] - _CONTEXT_S:
                held, next_one = held[1:], next_one - 1


def _spells(
    times_s: np.ndarray, seen: np.ndarray, shortest_s: float, gap_s: float, margin_s: float
) -> np.ndarray:
    spells_s = times_s[runs(seen) - (0, 1)]
    spells_s = spells_s[spells_s[:, 1] - spells_s[:, 0] >= shortest_s]
    joined = np.flatnonzero(spells_s[1:, 0] - spells_s[:-1, 1] <= gap_s)
    spells_s[joined, 1] = spells_s[joined + 1, 0]
    steady = np.zeros(len(seen), bool)
    for first, stop in np.searchsorted(times_s, np.add(spells_s, (-margin_s, margin_s + 1e-3))):
        steady[first:stop] = True
    return steady
