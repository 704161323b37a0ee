"""The geometry of the timeline: a lane for each state, cut into columns so that its size is bounded."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.report.clock import DAY_S, Clock
from mmrgbtdog.report.spells import named, outline, seconds_between
from mmrgbtdog.report.tables import distance_between
from mmrgbtdog.report.wording import LABELS, STATE_ORDER
from mmrgbtdog.welfare.measures import ACTIVITIES, BOUT_KINDS, SEEN, Measures

COLUMNS = 480
MAX_MARKS = 600
_MOST_TICKS = (2, 4, 7, 10)  # the style sheet shows the set that fits
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_LEAST_HEIGHT = 0.08  # two pixels, so that a brief event can be seen in a long night
_DISTANCE_COLUMNS = 120
_FINEST_HALVING = 12


class Mark(NamedTuple):
    """A spell that opens on a tap from `left` to `right`, as shares of the lane: nearer than any other."""

    key: str
    start_s: float
    end_s: float
    left: float
    right: float


class Lane(NamedTuple):
    """`outline` is an SVG path in a box of 1 by 1, whose area is the share of the time."""

    group: str
    state: str
    label: str
    total_s: float
    outline: str
    marks: list[Mark]


class TimelineChart(NamedTuple):
    """`ticks` has a set for each width of screen: places from 0 to 1, with their labels.

    It is `crowded` if some spells have no mark.
    """

    lanes: list[Lane]
    crowded: bool
    distance: str
    top_distance_per_minute: float
    ticks: list[list[tuple[float, str]]]


def draw_timeline(measures: Measures, clock: Clock) -> TimelineChart:
    span_s = measures.end_s - measures.start_s
    edges_s = np.linspace(measures.start_s, measures.end_s, COLUMNS + 1)
    rows, lanes = [*_rows(measures)], []
    places = [(np.reshape([s[:2] for s in row[3]], (-1, 2)) - measures.start_s) / span_s for row in rows]
    ranks = [_ranks(its) * (row[0] != "bouts") for row, its in zip(rows, places, strict=True)]
    # Each bout has a card of its own, so it does not count.
    counted = np.sort(
        np.concatenate([its for row, its in zip(rows, ranks, strict=True) if row[0] != "bouts"])
    )
    cutoff = counted[MAX_MARKS] if len(counted) > MAX_MARKS else np.inf
    numbers = {bout: number for number, bout in enumerate(measures.bouts, 1)}
    for index, ((group, state, label, spells), its, rank) in enumerate(zip(rows, places, ranks, strict=True)):
        kept = np.flatnonzero(rank < cutoff)
        bounds = np.r_[0, (its[kept[:-1], 1] + its[kept[1:], 0]) / 2, 1].tolist()
        keys = (f"bout-{numbers[spells[i]]}" if group == "bouts" else f"spell-{index}-{i}" for i in kept)
        marks = [
            Mark(key, spells[i].start_s, spells[i].end_s, *reach)
            for key, i, reach in zip(keys, kept, pairwise(bounds), strict=False)
        ]
        seconds = seconds_between(spells, edges_s)
        heights = np.where(seconds > 1e-6, (seconds / np.diff(edges_s)).clip(_LEAST_HEIGHT, 1), 0)
        lanes.append(Lane(group, state, label, float(seconds.sum()), outline(heights), marks))
    # Distance is known by the second, so its columns hold whole seconds.
    step_s = np.ceil(span_s / _DISTANCE_COLUMNS)
    edges_s = measures.start_s + step_s * np.arange(np.ceil(span_s / step_s) + 1)
    per_minute = distance_between(measures, edges_s - 1e-3) * 60 / step_s
    top = max(per_minute.max(), 1.0)
    distance = outline(per_minute / top, (edges_s[-1] - edges_s[0]) / span_s)
    ticks = [_ticks(measures, clock, most) for most in _MOST_TICKS]
    return TimelineChart(lanes, len(counted) > MAX_MARKS, distance, top, ticks)


def _rows(measures: Measures) -> Iterator[tuple[str, str, str, Sequence[Any]]]:
    """Each lane's group, state, label and spells."""
    if measures.visible_s:
        yield "rest", "rest", LABELS["rest"], measures.rests
    for state in STATE_ORDER:
        if (spells := named(measures.timeline, state)) or (state in ACTIVITIES and measures.visible_s):
            yield "postures" if state in SEEN else "unscored", state, LABELS[state], spells
    if measures.camera_moved:
        yield "unscored", "camera_moved", LABELS["camera_moved"], measures.camera_moved
    for name, visits in measures.zones.items():
        yield "zones", "zone", name, visits
    for kind in BOUT_KINDS:
        if bouts := named(measures.bouts, kind):
            yield "bouts", "bout", LABELS[kind], bouts


def _ranks(places: np.ndarray) -> np.ndarray:
    """How often a lane must be halved before each spell is the longest in its part. Longer ones win ties."""
    lengths = places[:, 1] - places[:, 0]
    order, halvings = np.argsort(-lengths, kind="stable"), np.full(len(places), _FINEST_HALVING)
    for level in reversed(range(_FINEST_HALVING)):
        parts = (places[order].mean(axis=1) * 2**level).astype(int)
        halvings[order[np.unique(parts, return_index=True)[1]]] = level
    return halvings + 1 - lengths + 1e-12 * np.arange(len(places))


def _ticks(measures: Measures, clock: Clock, most: int) -> list[tuple[float, str]]:
    span_s = measures.end_s - measures.start_s
    days_s = DAY_S * np.ceil(span_s / most / DAY_S)
    step_s = next((step_s for step_s in _TICK_STEPS_S if span_s / step_s <= most), days_s)

    def label(time_s: float) -> str:
        text = clock.label(time_s, seconds=step_s < 60 or clock.start is None)
        return clock.day(time_s, weekday=False) if clock.several_days and text == "00:00" else text

    return [((t - measures.start_s) / span_s, label(t)) for t in clock.round_times_s(step_s, measures.end_s)]
