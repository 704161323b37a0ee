"""Following one dog's four legs through a run of frames."""

from typing import NamedTuple

import numpy as np

from mmrgbtdog.predict.tracking.legs.body_frame import LEG_ROWS, PAWS, TOES, body_frame
from mmrgbtdog.predict.tracking.legs.pairs import choose_pairs
from mmrgbtdog.predict.tracking.legs.sides import name_sides

_DOUBT = 0.05  # added to each chance of a side: the model is wrong more often than it thinks
_SETTLED_ODDS = 100.0
# In the unit of the body's frame: how far apart two legs can be and still make one mode, and a toe's reach.
_MERGED, _TOE = 0.3, 0.25
_PASSING_S = 0.4  # the longest that two legs are bridged


class Legs(NamedTuple):
    keypoints: np.ndarray  # (T, 8, 2, 2) of `LEG_ROWS`
    scores: np.ndarray  # (T, 8, 2)
    exchanged: np.ndarray  # (T, 2) whether the model had the sides of the fore, and the hind, legs wrong


def follow_legs(
    step_s: float,
    keypoints: np.ndarray,
    scores: np.ndarray,
    candidates: np.ndarray,
    settled: np.ndarray,
) -> Legs:
    """One dog's legs, under the same names throughout.

    Args:
        step_s: The time between frames.
        keypoints, scores: (T, K, 2) and (T, K), as the pose model read each frame.
        candidates: (T, 8, C, 4) from `leg_candidates`.
        settled: (T, K, 2) keypoints whose sides are already decided; NaN in the other frames.
    """
    read, read_scores = keypoints[:, LEG_ROWS].astype(float), scores[:, LEG_ROWS]
    origin, unit = body_frame(read[:, :6])
    read, places, chances = (read - origin) / unit, (candidates[..., :2] - origin) / unit, candidates[..., 2:]
    bones = np.median(np.linalg.norm(read - np.roll(read, 1, 1), axis=3), (0, 2))[:6]
    chosen = choose_pairs(places[:, :6], chances[:, :6].sum(3), bones, step_s)
    legs, sides = (np.take_along_axis(each[:, :6], chosen[..., None], 2) for each in (places, chances))
    together = chosen[..., 0] == chosen[..., 1]
    # Each side's own heatmap places a leg better than their sum, and may tell two apart within one mode.
    sided = _matched(read[:, :6], _alignment(legs, read[:, :6]) < 0)
    agreed = (np.linalg.norm(sided - legs, axis=3) < _MERGED).all(2)
    agreed &= 2 * _alignment(sided, legs) >= _alignment(legs, legs)
    legs[agreed] = sided[agreed]

    evidence = _left_first_odds(sides)
    known = _SETTLED_ODDS * np.tanh(_alignment(legs, settled[:, LEG_ROWS[:6]] / unit))
    left_first = name_sides(legs, np.where(np.isnan(known), evidence, known), step_s)
    legs, sides = _matched(legs, ~left_first), _matched(sides, ~left_first)
    legs = _bridged(legs, together, step_s)

    legs = np.concatenate([legs, _toes(legs[:, PAWS], places[:, TOES], chances[:, TOES].sum(3))], 1)
    # A point keeps the score of the reading that it matches. One that no reading matches has its own chance.
    crossed = _alignment(legs, read) < 0
    read, matched = _matched(read, crossed), _matched(read_scores, crossed)
    support = np.where(together[..., None], 0.5, sides.sum(3).clip(max=1))[:, [*range(6), *PAWS]]
    own = support * read_scores.max(2, keepdims=True)
    scores = np.where(np.linalg.norm(legs - read, axis=3) < _MERGED, matched, own)
    exchanged = np.where(left_first, evidence, -evidence).reshape(-1, 2, 3).sum(2) < 0
    return Legs(legs * unit + origin, scores, exchanged)


def side_evidence(keypoints: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """(T, 2) the pose model's log odds that the fore paws, and the hind, have the names that they were given.

    It is near 0 throughout for a dog whose near and far legs look alike, such as one against the light.
    """
    paws, candidates = keypoints[:, LEG_ROWS[PAWS]], candidates[:, PAWS]
    nearest = np.linalg.norm(paws[:, :, :, None] - candidates[:, :, None, :, :2], axis=4).argmin(3)
    return np.nan_to_num(_left_first_odds(np.take_along_axis(candidates[..., 2:], nearest[..., None], 2)))


def _left_first_odds(sides: np.ndarray) -> np.ndarray:
    """From (..., 2, 2) chances that each of two points is left and right."""
    return (np.log(sides + _DOUBT) * ((0.5, -0.5), (-0.5, 0.5))).sum((-2, -1))


def _matched(pairs: np.ndarray, crossed: np.ndarray) -> np.ndarray:
    """(T, J, 2, ...) pairs, exchanged where (T, J) `crossed`."""
    return np.where(np.expand_dims(crossed, tuple(range(2, pairs.ndim))), pairs[:, :, ::-1], pairs)


def _alignment(pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Positive where two (..., 2, 2) pairs of points match better straight than crossed."""
    return (np.diff(pairs, axis=-2) * np.diff(others, axis=-2)).sum((-2, -1))


def _bridged(legs: np.ndarray, together: np.ndarray, step_s: float) -> np.ndarray:
    """Where two legs made one mode as they passed, each goes on from where it was to where it comes out."""
    frames = np.arange(len(legs))[:, None]
    before = np.maximum.accumulate(np.where(together, 0, frames))
    after = np.minimum.accumulate(np.where(together, len(legs) - 1, frames)[::-1])[::-1]
    ends_seen = ~np.take_along_axis(together, before, 0) & ~np.take_along_axis(together, after, 0)
    passing = _alignment(*(legs[ends, np.arange(6)] for ends in (before, after))) < 0
    t, joint = np.nonzero(together & ends_seen & passing & ((after - before) * step_s <= _PASSING_S))
    start, stop = before[t, joint], after[t, joint]
    share = ((t - start) / (stop - start))[:, None, None]
    expected = legs[start, joint] * (1 - share) + legs[stop, joint] * share
    # The mode lies between legs that are close, and on the nearer of two that are not.
    misses = legs[t, joint].mean(1, keepdims=True) - expected
    squares = np.square(misses).sum(2, keepdims=True) / _MERGED**2
    nearness = np.exp(squares.min(1, keepdims=True) - squares)
    legs = legs.copy()
    legs[t, joint] = expected + ((nearness * misses).sum(1) / nearness.sum(1))[:, None] * nearness
    return legs


def _toes(paws: np.ndarray, places: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """(T, 2, 2, 2) each paw's toe: the likeliest candidate near it, or as near to that as a toe reaches."""
    offsets = places[:, :, None] - paws[:, :, :, None]
    lengths = np.linalg.norm(offsets, axis=4, keepdims=True)
    best = ((lengths / _TOE) ** 2 - np.log(chances[:, :, None, :, None] + 1e-6)).argmin(3, keepdims=True)
    return paws + np.take_along_axis(offsets * _TOE / np.maximum(lengths, _TOE), best, 3)[:, :, :, 0]
