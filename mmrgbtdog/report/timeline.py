"""The geometry of the timeline: a lane for each state, cut into columns so that its size is bounded."""

from typing import NamedTuple

import numpy as np

from mmrgbtdog.report.clock import DAY_S, Clock
from mmrgbtdog.report.tables import distance_between, seconds_between
from mmrgbtdog.welfare.measures import ACTIVITIES, STATES, Measures

COLUMNS = 480
_MOST_TICKS = 10
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_LEAST_HEIGHT = 0.15  # so that a brief event can be seen in a long night
_DISTANCE_COLUMNS = 120


class TimelineChart(NamedTuple):
    """Lanes are SVG paths in a box of 1 by 1. `ticks` are places from 0 to 1, with their labels."""

    lanes: dict[str, str]
    distance: str
    top_distance_per_minute: float
    ticks: list[tuple[float, str]]


def draw_timeline(measures: Measures, clock: Clock) -> TimelineChart:
    span_s = measures.end_s - measures.start_s
    edges_s = np.linspace(measures.start_s, measures.end_s, COLUMNS + 1)
    lanes = {}
    for state in STATES:
        shares = seconds_between(measures.timeline, state, edges_s) / np.diff(edges_s)
        if state in ACTIVITIES or shares.any():
            lanes[state] = _outline(np.where(shares > 1e-6, shares.clip(_LEAST_HEIGHT, 1), 0))
    # Distance is known by the second, so its columns hold whole seconds.
    step_s = np.ceil(span_s / _DISTANCE_COLUMNS)
    edges_s = measures.start_s + step_s * np.arange(np.ceil(span_s / step_s) + 1)
    per_minute = distance_between(measures, edges_s - 1e-3) * 60 / step_s
    top = max(per_minute.max(), 1.0)
    distance = _outline(per_minute / top, (edges_s[-1] - edges_s[0]) / span_s)
    return TimelineChart(lanes, distance, top, _ticks(measures, clock))


def _outline(heights: np.ndarray, width: float = 1) -> str:
    levels = np.r_[1 - heights.round(2), 1]
    steps = np.flatnonzero(np.diff(levels, prepend=1))
    return "M0 1" + "".join(f"H{width * i / len(heights):.4f}V{levels[i]:.2f}" for i in steps) + "Z"


def _ticks(measures: Measures, clock: Clock) -> list[tuple[float, str]]:
    span_s = measures.end_s - measures.start_s
    days_s = DAY_S * np.ceil(span_s / _MOST_TICKS / DAY_S)
    step_s = next((step_s for step_s in _TICK_STEPS_S if span_s / step_s <= _MOST_TICKS), days_s)

    def label(time_s: float) -> str:
        text = clock.label(time_s, seconds=step_s < 60 or clock.start is None)
        if span_s <= DAY_S or clock.start is None or (text != "00:00" and step_s < DAY_S):
            return text
        days = (clock.at(time_s).date() - clock.at(clock.start_s).date()).days
        return f"{clock.at(time_s):%d %b}" if clock.dated else f"day {days + 1}"

    return [((t - measures.start_s) / span_s, label(t)) for t in clock.round_times_s(step_s, measures.end_s)]
