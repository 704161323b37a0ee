"""Post-processing each individual's predictions: left-right correction, then smoothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from mmrgbtdog.predict.tracking.left_right import LeftRightGroup, find_swaps, part_table
from mmrgbtdog.predict.tracking.predictions import FramePredictions
from mmrgbtdog.predict.tracking.smoothing import smooth
from mmrgbtdog.predict.tracking.tracklet import Tracklet

# A frame's result depends on no frame further off than this.
CONTEXT_S = 2.0


def postprocess(
    predictions: FramePredictions,
    times_s: np.ndarray,
    individuals: Sequence[Sequence[Tracklet]],
    groups: Sequence[LeftRightGroup],
) -> FramePredictions:
    """The rows that belong to individuals, now owned by them. `times_s` holds every frame's time."""
    results = [predictions[np.arange(0)]]
    for rows in by_shot(predictions, individuals):
        correct_left_right(rows, times_s[rows.frames], groups)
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


def correct_left_right(rows: FramePredictions, times_s: np.ndarray, groups: Sequence[LeftRightGroup]) -> None:
    """Exchange one dog's left and right where the network did, in place: keypoints and masks alike."""
    swaps = np.array([find_swaps(times_s, rows.keypoints, rows.scores, group) for group in groups])
    for row in np.flatnonzero(swaps.any(0)):
        swapped = [group for group, swap in zip(groups, swaps[:, row], strict=True) if swap]
        for group in swapped:
            for values in (rows.keypoints[row], rows.scores[row]):
                values[group.left], values[group.right] = values[group.right], values[group.left]
        if rows.patches[row]:
            rows.patches[row] = rows.patches[row].relabelled(part_table(swapped))
