"""From the network's readings to each individual's steady keypoints and masks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from mmrgbtdog.predict.tracking.left_right import Sides, find_swaps, part_table
from mmrgbtdog.predict.tracking.predictions import Readings
from mmrgbtdog.predict.tracking.smoothing import smooth
from mmrgbtdog.predict.tracking.tracklet import Stretch

# A frame's result depends on no frame further off than this.
CONTEXT_S = 2.0


def steady(
    readings: Readings, times_s: np.ndarray, individuals: Sequence[Sequence[Stretch]], groups: Sequence[Sides]
) -> Readings:
    """The rows that belong to individuals, now owned by them. `times_s` holds every frame's time."""
    results = [readings[np.arange(0)]]
    for rows in by_shot(readings, individuals):
        hold_sides(rows, times_s[rows.frames], groups)
        rows.keypoints[:] = smooth(times_s[rows.frames], rows.keypoints, rows.scores)
        results.append(rows)
    joined = Readings.joined(results)
    return joined[np.lexsort((joined.owners, joined.frames))]


def by_shot(readings: Readings, individuals: Sequence[Sequence[Stretch]]) -> Iterator[Readings]:
    """A copy of each individual's rows between two cuts, owned by that individual."""
    present = set(readings.owners.tolist())
    for dog, stretches in enumerate(individuals):
        for _, shot in groupby(
            (each for each in stretches if each.number in present), lambda each: each.shot
        ):
            own = np.zeros(len(readings.frames), bool)
            for stretch in shot:
                within = (readings.frames >= stretch.first) & (readings.frames <= stretch.last)
                own |= within & (readings.owners == stretch.number)
            if own.any():
                yield replace(readings[own], owners=np.full(own.sum(), dog))


def hold_sides(rows: Readings, times_s: np.ndarray, groups: Sequence[Sides]) -> None:
    """Exchange one dog's left and right where the network did, in place: keypoints and masks alike."""
    swaps = np.array([find_swaps(times_s, rows.keypoints, rows.scores, sides) for sides in groups])
    for row in np.flatnonzero(swaps.any(0)):
        swapped = [sides for sides, swap in zip(groups, swaps[:, row], strict=True) if swap]
        for sides in swapped:
            for values in (rows.keypoints[row], rows.scores[row]):
                values[sides.left], values[sides.right] = values[sides.right], values[sides.left]
        if rows.patches[row]:
            rows.patches[row] = rows.patches[row].relabelled(part_table(swapped))
