"""Classifying candidate blobs into instances: the dog, a person, a second dog, or clutter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from mmrgbtdog.depth.best.candidate_blobs import find_candidate_blobs
from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.grid import DOG, PERSON, TWO_DOGS
from mmrgbtdog.depth.best.hourglass import CloudPredictions, Network, predict_clouds
from mmrgbtdog.depth.scene.animal import boxiness, has_animal_shape, lift_off_bed
from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.depth.scene.pen import Pen

_MAX_CANDIDATES = 3
# Log odds added to the hourglass's: for a blob that is where the dog just was, and for one that came after
# the pen was learnt. One that was always there is judged by its shape too, since a real room holds much
# that no simulated pen does.
_IN_PLACE, _ARRIVED, _ROUNDED, _NOT_ROUNDED, _BOXY = 2.5, 1.0, 2.0, -2.0, -5.0
_MAX_BOXINESS = 0.65
_IN_PLACE_M = 0.35
_SECOND_DOG = 2.0  # the log odds that a second one needs
_FLAG_WINDOW_S, _FLAG_SHARE = 1.0, 0.3


@dataclass(frozen=True, eq=False)
class CandidateBlob:
    """`prediction` is a single row, from the hourglass's unaligned pass."""

    blob: Blob
    cloud: Cloud
    prediction: CloudPredictions
    arrived: bool

    @property
    def place_m(self) -> np.ndarray:
        return self.prediction.middles_m[0]

    def chance(self, *kinds: int) -> float:
        return float(sum(self.prediction.kinds[0, kind] for kind in kinds))

    @cached_property
    def dog_log_odds(self) -> float:
        animal, dog = logit(np.clip([self.chance(DOG, TWO_DOGS), self.chance(DOG)], 1e-4, 0.998))
        if self.arrived:
            return animal + _ARRIVED
        if animal + _ROUNDED + _IN_PLACE < 0:  # no shape could save it
            return animal
        if has_animal_shape(lift_off_bed(self.blob)):
            return animal + _ROUNDED
        return dog + (_BOXY if boxiness(self.blob) > _MAX_BOXINESS else _NOT_ROUNDED)


class Instances(NamedTuple):
    dog: CandidateBlob | None
    people: Sequence[CandidateBlob]
    other_dogs: Sequence[CandidateBlob]

    @property
    def second_dog(self) -> bool:
        """Apart from the dog, or in one blob with it."""
        return bool(self.other_dogs) or bool(self.dog and self.dog.chance(TWO_DOGS) > 0.5)


def classify_candidates(
    network: Network, frames_m: Sequence[np.ndarray] | np.ndarray, pen: Pen
) -> list[list[CandidateBlob]]:
    """The largest few candidates in each depth image."""
    found = [
        (index, blob, Cloud.of(blob, depth_m, pen))
        for index, depth_m in enumerate(frames_m)
        for blob in islice(find_candidate_blobs(depth_m, pen), _MAX_CANDIDATES)
    ]
    candidates: list[list[CandidateBlob]] = [[] for _ in frames_m]
    if found:
        predictions = predict_clouds(network, [cloud for _, _, cloud in found])
        for row, (index, blob, cloud) in enumerate(found):
            x, y = blob.pixels[::7].T
            arrived = np.count_nonzero(pen.background_m[y, x]) > 0.3 * len(x)
            candidates[index].append(
                CandidateBlob(blob, cloud, predictions.rows(slice(row, row + 1)), arrived)
            )
    return candidates


def assign_instances(
    frames: Sequence[Sequence[CandidateBlob]], pen: Pen, place_m: np.ndarray | None
) -> Iterator[Instances]:
    """The instances in each frame, in order. `place_m` is where the dog was last seen."""
    if place_m is None:  # then it is where the first dog is
        place_m = next(
            (one.place_m for candidates in frames for one in candidates if one.dog_log_odds > 0), None
        )
    for candidates in frames:
        people = [each for each in candidates if each.chance(PERSON) > 0.5 and each.arrived]
        odds = {
            each: each.dog_log_odds + _IN_PLACE * _is_at(each, place_m)
            for each in candidates
            if each.chance(PERSON) <= 0.5
        }
        others = [each for each in odds if odds[each] > 0]
        # Of two confident dogs, it is the one in the dog's place, or else the larger, which comes first.
        dog = max(
            others,
            key=lambda one: min(one.dog_log_odds, _SECOND_DOG) + _IN_PLACE * _is_at(one, place_m),
            default=None,
        )
        place_m = dog.place_m if dog else place_m
        other_dogs = [
            each
            for each in others
            if dog and each.dog_log_odds > _SECOND_DOG and _share_a_pen(dog, each, pen)
        ]
        yield Instances(dog, people, other_dogs)


def _is_at(candidate: CandidateBlob, place_m: np.ndarray | None) -> bool:
    return place_m is not None and bool(np.linalg.norm(candidate.place_m - place_m) < _IN_PLACE_M)


def _share_a_pen(dog: CandidateBlob, other: CandidateBlob, pen: Pen) -> bool:
    """False for a neighbour, seen through the bars, and for a part of the dog that has come adrift."""
    sides = pen.walls[:, :2] @ np.column_stack([dog.place_m, other.place_m]) + pen.walls[:, 2:3]
    apart = np.linalg.norm(dog.place_m - other.place_m) > 0.4 * dog.prediction.sizes_m[0]
    return bool(apart and (sides.prod(axis=1) > 0).all())


def steady_flags(flags: Sequence[bool], times_s: np.ndarray) -> np.ndarray:
    """A visitor does not come for one frame, nor leave for one."""
    near = np.abs(times_s[:, None] - times_s) <= _FLAG_WINDOW_S
    return near @ np.array(flags, float) > _FLAG_SHARE * near.sum(axis=1)
