"""Classifying candidate blobs into instances: the dog, a person, a second dog, or clutter."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mmrgbtdog.depth.best.candidate_blobs import CandidateBlob
from mmrgbtdog.depth.best.classifier import Classifier, evidence
from mmrgbtdog.depth.best.grid import TWO_DOGS
from mmrgbtdog.depth.scene.pen import Pen

_IN_PLACE_M = 0.35
_SURE = 0.9
_FLAG_WINDOW_S, _FLAG_SHARE = 1.0, 0.3


class Instances(NamedTuple):
    """`sure` says that the dog would be taken for one wherever it was."""

    dog: CandidateBlob | None
    sure: bool
    people: Sequence[CandidateBlob]
    other_dogs: Sequence[CandidateBlob]

    @property
    def second_dog(self) -> bool:
        """Apart from the dog, or in one blob with it."""
        return bool(self.other_dogs) or bool(self.dog and self.dog.kinds[TWO_DOGS] > 0.5)


def assign_instances(
    classifier: Classifier, frames: Sequence[Sequence[CandidateBlob]], pen: Pen, place_m: np.ndarray | None
) -> Iterator[Instances]:
    """The instances in each frame, in order. `place_m` is where the dog was last seen."""
    # Both out of the dog's place and in it.
    chances = {one: classifier.chances(evidence(one)).tolist() for candidates in frames for one in candidates}
    anywhere = {one: both[False][0] for one, both in chances.items()}
    if place_m is None:  # then it is where the first dog is
        place_m = next((one.place_m for one, chance in anywhere.items() if chance > 0.5), None)
    for candidates in frames:
        in_place = {one: is_at(one, place_m) for one in candidates}
        judged = {one: chances[one][in_place[one]] for one in candidates}
        dogs = [one for one in candidates if judged[one][0] > 0.5]
        # Of two sure dogs, it is the one in the dog's place, or else the larger, which comes first.
        dog = max(dogs, key=lambda one: (min(judged[one][0], _SURE), in_place[one]), default=None)
        place_m = dog.place_m if dog else place_m
        yield Instances(
            dog,
            bool(dog and anywhere[dog] > _SURE),
            [one for one in candidates if judged[one][1] > (0.5 if one.arrived else _SURE)],
            [one for one in dogs if dog and anywhere[one] > _SURE and _share_a_pen(dog, one, pen)],
        )


def is_at(candidate: CandidateBlob, place_m: np.ndarray | None) -> bool:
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
