"""Choosing, among a joint's candidates, the two that are legs, without saying which is the left."""

import numpy as np

from mmrgbtdog.predict.tracking.legs.candidates import CANDIDATES
from mmrgbtdog.predict.tracking.viterbi import cheapest_paths

# A state is two candidates, or one twice where the legs cover each other.
_STATES = np.transpose(np.triu_indices(CANDIDATES))
_LEAST_CHANCE = 0.02
# Costs are in negative log chances, and lengths in the unit of the body's frame.
_TOGETHER_COST = 0.7  # the model is too sure that a leg which it overlooks is behind the other
_JUMP_COST, _JITTER, _SPEED_PER_S = 0.9, 0.08, 4.0
_STRETCH, _SLACK, _MAX_BONE_COST = 1.5, 0.2, 3.0


def choose_pairs(places: np.ndarray, chances: np.ndarray, bones: np.ndarray, step_s: float) -> np.ndarray:
    """(T, 6, 2) the candidates that are legs, from the body down, by the Viterbi algorithm.

    Args:
        places: (T, 6, C, 2) in the body's frame.
        chances: (T, 6, C) the number of legs to be expected at each, from 0 to 2.
        bones: (6,) the usual distance from each joint to the one above it.
        step_s: The time between frames.
    """
    first, second = _STATES.T
    together = first == second
    # Only what a candidate has beyond one leg speaks for a second.
    legs = np.stack([chances[..., first], chances[..., second] - together])
    costs = -np.log(legs.clip(0, 1) + _LEAST_CHANCE).sum(0) + _TOGETHER_COST * together
    # A repeated mode has no chance at all, and is no second leg.
    costs[(chances[..., _STATES] == 0).any(-1)] = np.inf
    places = places.astype(np.float32).view(np.complex64)[..., 0]
    moves = np.abs(np.r_[places[:1], places[:-1]][..., None] - places[..., None, :])
    jumps = _JUMP_COST * np.log1p((moves / (_JITTER + _SPEED_PER_S * step_s)) ** 2)
    chosen = np.zeros((*places.shape[:2], 2), int)
    for level in range(3):
        joints = np.s_[level::3]
        if level:
            above = np.take_along_axis(places[:, level - 1 :: 3], chosen[:, level - 1 :: 3], 2)
            excess = np.abs(above[..., None] - places[:, joints, None]) - _STRETCH * bones[joints, None, None]
            strain = np.minimum((excess.clip(0) / _SLACK) ** 2, _MAX_BONE_COST)
            costs[:, joints] += _better_matching(strain, np.array([[0, 1]]))[:, :, 0]
        chosen[:, joints] = _STATES[
            cheapest_paths(costs[:, joints], _better_matching(jumps[:, joints], _STATES))
        ]
    return chosen


def _better_matching(costs: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """(..., sources, states) from costs (..., from, to) of single points: straight or crossed, the less."""
    one, other = costs[..., sources[:, 0], :], costs[..., sources[:, 1], :]
    first, second = _STATES.T
    return np.minimum(one[..., first] + other[..., second], one[..., second] + other[..., first])
