"""A recording's days and nights, and the totals by which any stretch of it is judged."""

import math
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.spells import seconds_between
from mmrgbtdog.welfare.measures import SEEN, Interval, Measures, total_s
from mmrgbtdog.welfare.settings import Settings


class Period(NamedTuple):
    """A whole `kind`, "night" or "day", which begins on `day`. The recording may cover only part of it."""

    kind: str
    day: date
    start_s: float
    end_s: float


class Totals(NamedTuple):
    """They add up, but for `longest_rest_s`.

    `steady_s` is the time in which the dog was seen by a camera that kept still. `judged_s` is that without
    glimpses, which are too brief to hold a rest. `mapped_s` is the time in which distance and bouts count.
    """

    recorded_s: float = 0.0
    visible_s: float = 0.0
    steady_s: float = 0.0
    judged_s: float = 0.0
    mapped_s: float = 0.0
    rest_s: float = 0.0
    longest_rest_s: float = 0.0
    rest_interruptions: int = 0
    moving_s: float = 0.0
    distance: float = 0.0
    bouts: int = 0
    bouts_s: float = 0.0

    @classmethod
    def of(cls, measures: Measures) -> "Totals":
        moved_s = np.ravel([spell[:2] for spell in measures.camera_moved])
        seen = [spell for spell in measures.timeline if spell.state in SEEN]
        steady_s, judged_s = (
            round(total_s(spells) - float(seconds_between(spells, moved_s)[::2].sum()), 3)
            for spells in (seen, _without_glimpses(measures))
        )
        return cls(
            measures.duration_s,
            measures.visible_s,
            steady_s,
            judged_s,
            steady_s * measures.fixed_camera,
            measures.rest_s,
            measures.longest_rest_s,
            measures.rest_interruptions,
            total_s(spell for spell in seen if spell.state in ("moving", "rearing")),
            float(measures.travel[:, 1].sum()),
            len(measures.bouts),
            float(sum(bout.end_s - bout.start_s for bout in measures.bouts)),
        )

    def plus(self, other: "Totals") -> "Totals":
        both = Totals(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))  # type: ignore[arg-type]
        return both._replace(longest_rest_s=max(self.longest_rest_s, other.longest_rest_s))

    @property
    def seen_percent(self) -> float:
        return _percent(self.visible_s, self.recorded_s)

    @property
    def rest_percent(self) -> float:
        """Of the time judged, so that hiding is not taken for restlessness. NaN if there is none."""
        return _percent(self.rest_s, self.judged_s)

    @property
    def moving_percent(self) -> float:
        return _percent(self.moving_s, self.steady_s)

    @property
    def rest_bounds_percent(self) -> tuple[float, float]:
        """Of the time recorded: if the dog never rested out of sight, and if it always did."""
        unknown_s = self.recorded_s - self.judged_s
        return _percent(self.rest_s, self.recorded_s), _percent(self.rest_s + unknown_s, self.recorded_s)

    def per_hour(self, amount: float) -> float:
        """Of distance or bouts. NaN if they were not measured."""
        return 3600 * amount / self.mapped_s if self.mapped_s else math.nan


def _without_glimpses(measures: Measures) -> list[Interval]:
    """The spells seen. A sleeping dog that is lost every few seconds would otherwise seem never to rest."""
    runs = [(seen, [*spells]) for seen, spells in groupby(measures.timeline, lambda one: one.state in SEEN)]
    resting_s = seconds_between(
        measures.rests, np.array([*(run[0].start_s for _, run in runs), measures.end_s])
    )
    return [
        spell
        for index, (seen, run) in enumerate(runs)
        if seen
        and (
            resting_s[index] > 1e-3
            or index in (0, len(runs) - 1)
            or total_s(run) >= measures.settings.shortest_rest_s
        )
        for spell in run
    ]


def _percent(part: float, whole: float) -> float:
    return min(100 * part / whole, 100.0) if whole else math.nan


def night_hours(settings: Settings) -> tuple[time, time]:
    """When the night starts and ends."""
    start, end = (round(60 * hour) % 1440 for hour in (settings.night_starts_h, settings.night_ends_h))
    return time(*divmod(start, 60)), time(*divmod(end, 60))


def split_days(measures: Measures, clock: Clock) -> Iterator[tuple[Period, Measures]]:
    """Each day and night in which anything was recorded. There are none without a time of day."""
    if clock.start is None or not measures.timeline:
        return
    first, last = (clock.at(time_s).date() for time_s in (measures.start_s, measures.end_s))
    days = (first + timedelta(n) for n in range(-1, (last - first).days + 2))
    starts = dict(zip(("night", "day"), night_hours(measures.settings), strict=True))
    edges = sorted(
        (clock.time_s(datetime.combine(d, at)), kind, d) for d in days for kind, at in starts.items()
    )
    recorded = [spell for spell in measures.timeline if spell.state not in ("not_recorded", "left_out")]
    lengths_s = seconds_between(recorded, np.array([edge[0] for edge in edges]))
    for ((start_s, kind, day), (end_s, *_)), length_s in zip(pairwise(edges), lengths_s, strict=True):
        if length_s > 1e-3:
            yield Period(kind, day, start_s, end_s), measures.between(start_s, end_s)
