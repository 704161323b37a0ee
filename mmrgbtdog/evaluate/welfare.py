"""Measures set against a simulated night's script."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from mmrgbtdog.metrics.bootstrap import interval
from mmrgbtdog.welfare.measures import ACTIVITIES, BOUT_KINDS, FLAGS, SEEN, Bout, Measures
from mmrgbtdog.welfare.samples import runs

_LEAST_OVERLAP = 0.5  # intersection over union
_VISIBLE_SHARE = 0.5
_STILL_POSES = ("curl", "flat", "doze")  # in every other, a scripted dog looks about and wags


class PooledFigure(NamedTuple):
    """`value` is `part` over `whole`, summed over nights. `low` and `high` come from resampling nights."""

    name: str
    value: float
    low: float
    high: float
    part: float
    whole: float


def tally(measures: Measures, truth: Mapping[str, np.ndarray], events: Sequence[Bout]) -> Counter[str]:
    """One night's sums. `truth` has the columns of `truth.csv`, and `events` every act of the script."""
    times_s, sums = truth["time_s"], Counter[str]()
    starts_s, _, states = map(np.array, zip(*measures.timeline, strict=True))
    found = states[(np.searchsorted(starts_s, times_s + 0.005, "right") - 1).clip(0)]
    alone = truth["visitor"] == ""
    visible = alone & (truth["visible_share"] >= _VISIBLE_SHARE)
    sums.update(
        f"{true} as {said}" for true, said in zip(truth["posture"][visible], found[visible], strict=True)
    )
    right = found == truth["posture"]
    shares = {
        "posture right": (right, visible),
        **{f"recall, {name}": (right, visible & (truth["posture"] == name)) for name in ACTIVITIES},
        **{f"{name} flagged": (np.isin(found, FLAGS), truth["visitor"] == name) for name in FLAGS},
        "flagged with no visitor": (np.isin(found, FLAGS), alone),
        "scored with no dog in view": (np.isin(found, SEEN), alone & (truth["visible_share"] == 0)),
    }
    ratios = {name: (hit[among].sum(), among.sum()) for name, (hit, among) in shares.items()}

    resting = np.zeros(len(times_s), bool)
    for rest in measures.rests:
        resting[slice(*np.searchsorted(times_s + 0.005, rest[:2]))] = True
    asleep = np.zeros(len(times_s), bool)
    for first, stop in runs(np.isin(truth["pose"], _STILL_POSES)):
        asleep[first:stop] = times_s[stop - 1] - times_s[first] >= measures.settings.shortest_rest_s
    ratios["rest, measured over true"] = (resting & visible).sum(), (asleep & visible).sum()
    # A scripted dog takes a second to ease into its sleep, and out of it.
    settled = visible & ~maximum_filter1d(
        np.diff(asleep, prepend=False), 2 * round(1 / np.median(np.diff(times_s)))
    )
    ratios["rest, the same without easing"] = (resting & settled).sum(), (asleep & settled).sum()
    ratios["rest that is true"] = (resting & asleep).sum(), resting.sum()

    true_m = np.diff(truth["distance_m"], prepend=0)[alone & (truth["visible_share"] > 0)].sum()
    ratios["distance, measured over true"] = measures.distance, true_m
    ratios["distance, a night's error"] = abs(measures.distance - true_m), true_m
    sleeps = [event for event in events if event.kind == "sleep"]
    seconds, distances = measures.travel.T
    asleep_m = sum(distances[(seconds >= e.start_s) & (seconds + 1 <= e.end_s)].sum() for e in sleeps)
    ratios["distance an hour asleep"] = asleep_m, sum(e.end_s - e.start_s for e in sleeps) / 3600

    true_bouts = [event for event in events if event.kind in BOUT_KINDS]
    hits = [bout for bout in true_bouts if any(same_bout(bout, other) for other in measures.bouts)]
    ratios["bout precision"], ratios["bout recall"] = (
        (len(hits), len(measures.bouts)),
        (len(hits), len(true_bouts)),
    )
    for kind in BOUT_KINDS:
        ratios[f"recall, {kind}"] = sum(b.kind == kind for b in hits), sum(b.kind == kind for b in true_bouts)
    ratios["false bouts an hour"] = len(measures.bouts) - len(hits), measures.duration_s / 3600
    for name, (part, whole) in ratios.items():
        sums[f"{name}/part"], sums[f"{name}/whole"] = part, whole
    return sums


def same_bout(one: Bout, other: Bout) -> bool:
    """Of one kind, and sharing over half of the time that they cover together."""
    shared_s = min(one.end_s, other.end_s) - max(one.start_s, other.start_s)
    covered_s = max(one.end_s, other.end_s) - min(one.start_s, other.start_s)
    return one.kind == other.kind and shared_s > _LEAST_OVERLAP * covered_s


def figures(nights: Sequence[Counter[str]]) -> Iterator[PooledFigure]:
    """Every ratio of `tally` that has something to count."""
    for name in (key.removesuffix("/part") for key in nights[0] if key.endswith("/part")):
        rows = np.array([(night[f"{name}/part"], night[f"{name}/whole"]) for night in nights], float)
        if len(rows := rows[rows[:, 1] > 0]):
            yield PooledFigure(name, _ratio(rows), *interval(rows, _ratio, 500), *rows.sum(axis=0))


def _ratio(rows: np.ndarray) -> float:
    return rows[:, 0].sum() / rows[:, 1].sum()
