"""Giving a video's tracklets to as few individuals as it shows at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from mmrgbtdog.predict.tracking.tracklet import SETTLING_S, Tracklet

# So many dogs must be in view together for this long, or for a third of the time that any is.
_TOGETHER_S = 0.7
_COAT_LEVELS = 14.0  # a difference in coat that costs as much as standing a body's length away
_FAR_SIZES = 1.5
_MEMORY_S = 3.0  # how long a dog's last place says where it will return
_ACROSS_CUT = 0.15
_RIVALS = 3


def identify(tracklets: Sequence[Tracklet], times_s: np.ndarray, max_dogs: int) -> list[list[Tracklet]]:
    """Each individual's tracklets in order of time. The first individual is the first to appear."""
    if not tracklets:
        return []
    # Two tracks may follow the two ends of one dog behind a tree, but the detector then sees only one.
    dogs = min(_dogs_at_once(tracklets, times_s), max(tracklet.crowd for tracklet in tracklets), max_dogs)
    kept = _strongest(tracklets, dogs)
    # Start where all the dogs are seen best, and work outwards.
    seeds = _seeds(kept)
    start = max(seed.first for seed in seeds)
    individuals = [[seed] for seed in seeds]
    _grow(individuals, sorted((s for s in kept if s.first > start), key=lambda s: s.first), _gap_cost)
    individuals = [own[::-1] for own in individuals]
    earlier = sorted((s for s in kept if s.last < start), key=lambda s: -s.last)
    _grow(individuals, earlier, lambda known, new: _gap_cost(new, known))
    return sorted((own[::-1] for own in individuals), key=lambda own: (own[0].first, own[0].first_motion[0]))


def _dogs_at_once(tracklets: Sequence[Tracklet], times_s: np.ndarray) -> int:
    present = np.zeros(len(times_s), np.uint8)
    for tracklet in tracklets:
        present[tracklet.first : tracklet.last + 1] += 1
    lasts_s = np.gradient(times_s) if len(times_s) > 1 else np.ones(1)
    at_least_s = np.bincount(present, lasts_s)[::-1].cumsum()[::-1]
    return int(np.flatnonzero(at_least_s >= min(_TOGETHER_S, at_least_s[1] / 3)).max())


def _strongest(tracklets: Sequence[Tracklet], dogs: int) -> list[Tracklet]:
    """The tracklets, less the frames in which `dogs` better-seen ones are there already."""
    present, kept = np.zeros(max(tracklet.last for tracklet in tracklets) + 1, np.uint8), []
    for tracklet in sorted(tracklets, key=lambda tracklet: -tracklet.evidence):
        crowd = present[tracklet.first : tracklet.last + 1]
        edges = tracklet.first + np.flatnonzero(np.diff(crowd < dogs, prepend=False, append=False))
        kept += [
            replace(tracklet, first=first, last=stop - 1) for first, stop in edges.reshape(-1, 2).tolist()
        ]
        crowd += crowd < dogs
    return kept


def _seeds(tracklets: Sequence[Tracklet]) -> list[Tracklet]:
    """The tracklets of one frame: the most dogs, and of those the best-seen weakest dog."""
    best: list[Tracklet] = []
    present: list[Tracklet] = []
    for tracklet in sorted(tracklets, key=lambda tracklet: tracklet.first):
        present = [other for other in present if other.last >= tracklet.first] + [tracklet]
        best = max(best, present, key=lambda group: (len(group), min((s.evidence for s in group), default=0)))
    return best


def _grow(
    individuals: list[list[Tracklet]],
    queue: Sequence[Tracklet],
    gap_cost: Callable[[Tracklet, Tracklet], float],
) -> None:
    """Append each of `queue` to the individual that suits it best, given the rivals that follow it."""
    weights = [sum(s.evidence for s in own) for own in individuals]
    coats = [np.average([s.coat for s in own], 0, [s.evidence for s in own]) for own in individuals]
    for place, tracklet in enumerate(queue):
        free = [dog for dog, own in enumerate(individuals) if not _overlap(own[-1], tracklet)]
        rivals = [other for other in queue[place + 1 : place + _RIVALS] if _overlap(other, tracklet)]
        group = [tracklet, *rivals][: len(free)]
        costs = [
            {
                dog: np.abs(coats[dog] - each.coat).mean() / _COAT_LEVELS
                + gap_cost(individuals[dog][-1], each)
                for dog in free
            }
            for each in group
        ]
        orders = permutations(free, len(group))
        chosen = min(orders, key=lambda order: sum(map(dict.__getitem__, costs, order)))[0]
        individuals[chosen].append(tracklet)
        weights[chosen] += tracklet.evidence
        coats[chosen] += (tracklet.coat - coats[chosen]) * tracklet.evidence / weights[chosen]


def matching_cost(earlier: Tracklet, later: Tracklet) -> float:
    """How unlike one dog's two tracklets are, in coat and in place."""
    return float(
        np.abs(np.subtract(earlier.coat, later.coat)).mean() / _COAT_LEVELS + _gap_cost(earlier, later)
    )


def _overlap(one: Tracklet, other: Tracklet) -> bool:
    return one.first <= other.last and other.first <= one.last


def _gap_cost(earlier: Tracklet, later: Tracklet) -> float:
    """How far apart the two would be, in sizes, a moment after `later` starts, had each kept going."""
    gap_s = max(later.first_s - earlier.last_s, 0)
    before, after = np.array(earlier.last_motion), np.array(later.first_motion)
    apart = before[:2] + before[2:4] * (min(gap_s, 1) + SETTLING_S) - after[:2] - after[2:4] * SETTLING_S
    sizes = min(float(np.hypot(*apart)) / max(before[4], after[4]), _FAR_SIZES)
    # Long after, a place says nothing either way, and after a cut only enough to settle a tie.
    weight = float(np.exp(-gap_s / _MEMORY_S)) * (1 if earlier.shot == later.shot else _ACROSS_CUT)
    return _FAR_SIZES + (sizes - _FAR_SIZES) * weight
