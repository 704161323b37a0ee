"""Post-processing each individual's predictions: leg identity, left-right correction, then smoothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from mmrgbtdog.predict.tracking.left_right import LeftRightGroup, find_swaps, part_table
from mmrgbtdog.predict.tracking.legs.body_frame import LEG_ROWS, PAWS
from mmrgbtdog.predict.tracking.legs.follow import follow_legs
from mmrgbtdog.predict.tracking.predictions import FramePredictions
from mmrgbtdog.predict.tracking.smoothing import smooth
from mmrgbtdog.predict.tracking.tracklet import Tracklet

# A frame's result depends on no prediction further off than this.
CONTEXT_S = 4.0
# Legs are followed in runs of at least so many frames, mostly no further apart than the first time and
# never than the second.
_MIN_RUN_FRAMES, _MAX_STEP_S, _MAX_GAP_S = 4, 0.11, 0.25


def postprocess(
    predictions: FramePredictions,
    times_s: np.ndarray,
    individuals: Sequence[Sequence[Tracklet]],
    groups: Sequence[LeftRightGroup],
    settled: FramePredictions | None = None,
) -> FramePredictions:
    """The rows that belong to individuals, now owned by them.

    `times_s` holds every frame's time. `settled` is the result for earlier frames, whose sides are kept.
    """
    results = [predictions[np.arange(0)]]
    for rows in by_shot(predictions, individuals):
        correct_left_right(rows, times_s[rows.frames], groups, settled)
        rows.keypoints[:] = smooth(times_s[rows.frames], rows.keypoints, rows.scores)
        results.append(rows)
    joined = FramePredictions.joined(results)
    return joined[np.lexsort((joined.owners, joined.frames))]


def by_shot(
    predictions: FramePredictions, individuals: Sequence[Sequence[Tracklet]]
) -> Iterator[FramePredictions]:
    """A copy of each individual's rows between two cuts, owned by that individual."""
    present = set(predictions.owners.tolist())
    for dog, tracklets in enumerate(individuals):
        for _, shot in groupby(
            (each for each in tracklets if each.number in present), lambda each: each.shot
        ):
            own = np.zeros(len(predictions.frames), bool)
            for tracklet in shot:
                within = (predictions.frames >= tracklet.first) & (predictions.frames <= tracklet.last)
                own |= within & (predictions.owners == tracklet.number)
            if own.any():
                yield replace(predictions[own], owners=np.full(own.sum(), dog))


def correct_left_right(
    rows: FramePredictions,
    times_s: np.ndarray,
    groups: Sequence[LeftRightGroup],
    settled: FramePredictions | None = None,
) -> None:
    """Put one dog's keypoints and masks on their own sides, in place.

    Legs are followed among their candidates. Other groups, and legs where frames or candidates are lacking,
    are exchanged whole.
    """
    followed, exchanged = _follow_legs(rows, times_s, settled)
    swaps = np.zeros((len(groups), len(times_s)), bool)
    for group, swap in zip(groups, swaps, strict=True):
        pairs = np.flatnonzero(np.isin(LEG_ROWS[PAWS, 0], group.left))
        rest = np.flatnonzero(~followed) if len(pairs) else np.arange(len(times_s))
        swap[rest] = find_swaps(times_s[rest], rows.keypoints[rest], rows.scores[rest], group)
        these = np.flatnonzero(swap)[:, None]
        for values in (rows.keypoints, rows.scores):
            values[these, np.r_[group.left, group.right]] = values[these, np.r_[group.right, group.left]]
        swap |= exchanged[:, pairs].any(1)
    for row in np.flatnonzero(swaps.any(0)):
        if rows.patches[row]:
            swapped = [group for group, swap in zip(groups, swaps[:, row], strict=True) if swap]
            rows.patches[row] = rows.patches[row].relabelled(part_table(swapped))


def _follow_legs(
    rows: FramePredictions, times_s: np.ndarray, settled: FramePredictions | None
) -> tuple[np.ndarray, np.ndarray]:
    """Gives (T,) which frames it could do, and (T, 2) in which the model had each pair's sides wrong."""
    followed, exchanged = np.zeros(len(times_s), bool), np.zeros((len(times_s), 2), bool)
    known = np.full(rows.keypoints.shape, np.nan)
    if settled is not None:
        own = settled[settled.owners == rows.owners[0]]
        _, here, there = np.intersect1d(rows.frames, own.frames, return_indices=True)
        known[here] = own.keypoints[there]
    usable = np.flatnonzero(np.isfinite(rows.leg_candidates[:, :6]).all((1, 2, 3)))
    for run in np.split(usable, 1 + np.flatnonzero(np.diff(times_s[usable]) > _MAX_GAP_S)):
        if len(run) < _MIN_RUN_FRAMES or (step_s := np.median(np.diff(times_s[run]))) > _MAX_STEP_S:
            continue
        # A frame is repeated to fill the gap after it, so that the rate is steady.
        repeats = np.r_[np.diff(times_s[run]) / step_s, 1].round().clip(1, 8).astype(int)
        steady, firsts = run.repeat(repeats), repeats.cumsum() - repeats
        readings = (each[steady] for each in (rows.keypoints, rows.scores, rows.leg_candidates, known))
        keypoints, scores, exchanged[run] = (each[firsts] for each in follow_legs(float(step_s), *readings))
        rows.keypoints[run[:, None, None], LEG_ROWS], rows.scores[run[:, None, None], LEG_ROWS] = (
            keypoints,
            scores,
        )
        followed[run] = True
    return followed, exchanged
