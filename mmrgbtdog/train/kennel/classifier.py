"""Fitting `best`'s classifier to the candidates that the trained networks find in new pens and rooms."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.depth.best.candidate_blobs import examine_candidates
from mmrgbtdog.depth.best.classifier import EVIDENCE, VERDICTS, Classifier, evidence
from mmrgbtdog.depth.best.first_sight import find_living
from mmrgbtdog.depth.best.grid import DOG, OTHER, PERSON, TWO_DOGS
from mmrgbtdog.depth.best.hourglass import Network
from mmrgbtdog.depth.best.instances import is_at
from mmrgbtdog.depth.best.scene_network import SceneNetwork
from mmrgbtdog.depth.scene.pen import Pen
from mmrgbtdog.train.kennel.sightings import Sighting, pen_sightings, room_sightings

_VERDICT_OF_KIND = {DOG: 0, TWO_DOGS: 0, PERSON: 1, OTHER: 2}
_FIRST_SIGHT_SHARE, _PLACE_LOST_SHARE = 0.3, 0.5  # of a pen's frames
_PANNED_SHARE = 0.3  # of rooms
_WEIGHT_DECAY = 1.0
_STILL_THING_WEIGHT = 4  # real rooms hold more that could mislead, and a false dog is worse than a late one


def classifier_rows(
    network: Network,
    scene: SceneNetwork,
    seed: int,
    split: str,
    clips: Mapping[str, Performance],
    frames: int,
) -> Iterator[tuple[np.ndarray, int]]:
    """Each candidate's `evidence` and its index in `VERDICTS`, for one dog's pen and twice as many rooms."""
    rng = np.random.default_rng(seed)

    def first_seen(sighting: Sighting) -> Pen:
        return sighting.first_seen(find_living(scene, sighting.depth_m, sighting.pen.camera))

    def rows(sighting: Sighting, pen: Pen, place_m: np.ndarray | None) -> Iterator[tuple[np.ndarray, int]]:
        for one in examine_candidates(network, scene, [sighting.depth_m], pen)[0]:
            if (kind := sighting.kind(one.blob)) is not None:
                yield evidence(one)[int(is_at(one, place_m))], _VERDICT_OF_KIND[kind]

    for sighting in pen_sightings(seed, split, clips, None, frames):
        pen = first_seen(sighting) if rng.random() < _FIRST_SIGHT_SHARE else sighting.pen
        yield from rows(sighting, pen, None if rng.random() < _PLACE_LOST_SHARE else sighting.last_place_m)
    for sighting in room_sightings(seed, split, clips, None, 2 * frames):
        yield from rows(sighting, pen := first_seen(sighting), None)
        if rng.random() < _PANNED_SHARE:  # Against a stale background, the furniture seems to have arrived.
            yield from rows(sighting, replace(pen, background_m=_panned(pen.background_m, rng)), None)


def _panned(background_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.roll(background_m, rng.integers((-4, -25), (5, 26)), axis=(0, 1))


def fit_classifier(rows: Iterable[tuple[np.ndarray, int]]) -> Classifier:
    """Multinomial logistic regression, with a Gaussian prior on the weights."""
    values, verdicts = map(np.array, zip(*rows, strict=True))
    still_things = (verdicts == VERDICTS.index("thing")) & (
        values[:, EVIDENCE.index("always there: bias")] > 0
    )
    counts = np.where(still_things, _STILL_THING_WEIGHT, 1)[:, None]
    truth, shape = np.eye(len(VERDICTS))[verdicts], (len(VERDICTS), len(EVIDENCE))

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(values @ weights.reshape(shape).T, axis=1)
        gradient = ((counts * (np.exp(logs) - truth)).T @ values).ravel() + _WEIGHT_DECAY * weights
        return -np.sum(counts * truth * logs) + _WEIGHT_DECAY / 2 * weights @ weights, gradient

    return Classifier(minimize(loss_and_gradient, np.zeros(shape).ravel(), jac=True).x.reshape(shape))
