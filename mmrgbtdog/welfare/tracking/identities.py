"""Which sightings were the dog, a person or nothing, decided with hindsight over all of a pen's videos.

Each tracklet is a hidden Markov chain of its predictions. A thing that has travelled as a dog stays one
when it curls up. One that never moved must look plainly like a dog, and must not be part of the background.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.recfunctions import repack_fields

from mmrgbtdog.welfare.smoothing import cheapest_states
from mmrgbtdog.welfare.tracking.sightings import SIGHTING, SightingsChunk

NOTHING, DOG, PERSON = range(3)
PROVEN = 4.0  # the summed `moving_evidence` of a dog
# Log odds that are added to those of a picture. Most pens hold a dog, and little else in them moves.
_STILL_DOG, _STILL_PERSON, _TRAVELLING, _KNOWN = 0.6, -3.0, 2.5, 4.0
_ARRIVED, _BACKGROUND = 1.5, -6.0
_BRIEF_WEIGHT = 0.3  # frames in a row err together
_MOST_ODDS, _SWITCH_COST = 6.0, 3.0
_EVIDENCE = ["tracklet", "prediction", "dog", "person", "travel", "novelty", "examined"]


def _place_odds(rows: np.ndarray) -> np.ndarray:
    return rows["novelty"] * np.where(rows["novelty"] > 0, _ARRIVED, -_BACKGROUND)


def moving_evidence(rows: np.ndarray) -> np.ndarray:
    """What each prediction of a moving thing adds to the log odds that it is a dog."""
    odds = rows["dog"] + _TRAVELLING * rows["travel"] + _place_odds(rows) - rows["person"].clip(0)
    return _BRIEF_WEIGHT * odds.clip(-_MOST_ODDS, _MOST_ODDS)


@dataclass(frozen=True)
class Identities:
    """For each prediction, by its number: its kind, and the log odds of a dog."""

    numbers: np.ndarray
    kinds: np.ndarray
    dog_odds: np.ndarray

    def of(self, sightings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = np.searchsorted(self.numbers, sightings["prediction"])
        return self.kinds[places], self.dog_odds[places]


def identify(chunks: Iterable[SightingsChunk]) -> Identities:
    """Over the chunks of videos that share one tracker's memory, in order."""
    latest = [_last_of_each(repack_fields(chunk.sightings[_EVIDENCE])) for chunk in chunks]
    rows = _last_of_each(np.concatenate([repack_fields(np.zeros(0, SIGHTING)[_EVIDENCE]), *latest]))
    kinds, dog_odds = np.zeros(len(rows), np.uint8), np.zeros(len(rows), np.float32)
    order = np.argsort(rows["tracklet"], kind="stable")
    tracklets = np.split(order, np.flatnonzero(np.diff(rows["tracklet"][order])) + 1) if len(rows) else []
    for places in tracklets:
        kinds[places], dog_odds[places] = _decode(rows[places])
    return Identities(rows["prediction"], kinds, dog_odds)


def _last_of_each(rows: np.ndarray) -> np.ndarray:
    """A prediction's last sighting knows most: by then it may have been examined."""
    return rows[::-1][np.unique(rows["prediction"][::-1], return_index=True)[1]]


def _is_proven(steps: np.ndarray) -> bool:
    """Whether any run of these log odds adds up to `PROVEN`."""
    sums = np.cumsum(np.r_[0, steps])
    return bool((sums - np.minimum.accumulate(sums)).max() >= PROVEN)


def _decode(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    brief, place_odds = ~rows["examined"], _place_odds(rows)
    travel = rows["travel"] * brief
    dog, person = (rows[kind] + place_odds + _TRAVELLING * travel for kind in ("dog", "person"))
    known_dog = _is_proven(travel * moving_evidence(rows))
    known_person = _is_proven(travel * _BRIEF_WEIGHT * (person - dog.clip(0)))
    person += _STILL_PERSON * ~brief / (1 + known_person)  # People seldom keep still.
    dog += _STILL_DOG + known_dog * (_KNOWN - _TRAVELLING * travel)
    person += known_person * (_KNOWN - _TRAVELLING * travel) * (rows["novelty"] > 0)
    odds = np.stack([0 * dog, dog, person], axis=1).clip(-_MOST_ODDS, _MOST_ODDS)
    costs = -odds * np.where(brief, _BRIEF_WEIGHT, 1)[:, None]
    costs[0, 1:] += _SWITCH_COST / 2 * brief.all()  # A glimpse is no proof.
    for end in 0, -1:  # It came from nothing and goes to nothing, so a poor end is cut off at no cost.
        costs[end, 1:] += _SWITCH_COST * (odds[end, 1:] < 0)
    switches = np.tile(_SWITCH_COST * (1 - np.eye(3)), (len(rows), 1, 1))
    return cheapest_states(costs.astype(float), switches), dog
