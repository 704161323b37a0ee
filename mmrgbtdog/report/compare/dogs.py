"""What the nights say of each dog, and which one rests least."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from mmrgbtdog.io.folders import natural_order
from mmrgbtdog.report.compare.nights import DogPeriod
from mmrgbtdog.report.compare.trend import Trend, fit_trend, opposite
from mmrgbtdog.report.days import Totals

TRENDS = ("rest", "moving", "distance", "bouts")
_CLEAR_POINTS = 2  # of per cent: the measures are no finer


class DogNights(NamedTuple):
    """One dog's nights, or its days. `totals` add up those that are `counted`, or all if none is."""

    name: str
    nights: list[DogPeriod]
    counted: list[DogPeriod]
    totals: Totals
    trends: dict[str, Trend]


def rank_dogs(nights: Mapping[str, Sequence[DogPeriod]], period: str, metres: bool) -> list[DogNights]:
    """By the time in which each was seen not to rest, most first, so that hiding moves no dog up."""
    own = {name: [night for night in its if night.period == period] for name, its in nights.items()}
    dogs = [_summarise(name, own[name], metres) for name in sorted(own, key=natural_order) if own[name]]
    return sorted(dogs, key=lambda dog: round(dog.totals.rest_bounds_percent[1], 1) if dog.counted else 101)


def _summarise(name: str, nights: list[DogPeriod], metres: bool) -> DogNights:
    if any(
        not (night.doubt or night.rough) for night in nights
    ):  # A change of method would pass for a trend.
        nights = [
            one._replace(doubt=one.doubt or "measured the older way") if one.rough else one for one in nights
        ]
    counted = [night for night in nights if not night.doubt]
    dated = [night for night in counted if night.day]
    days, totals = [night.day.toordinal() for night in dated if night.day], [night.totals for night in dated]
    judged = [its.judged_s / its.recorded_s for its in totals]
    seen = [its.steady_s / its.recorded_s for its in totals]
    distances = [one.totals.per_hour(one.distance_m if metres else one.totals.distance) for one in dated]
    trends = (
        opposite(fit_trend(days, [100 - its.rest_percent for its in totals], judged, _CLEAR_POINTS), 100),
        fit_trend(days, [its.moving_percent for its in totals], seen, _CLEAR_POINTS / 2),
        fit_trend(days, distances, seen, max(1, 0.05 * max(distances, default=0))),
        fit_trend(days, [its.per_hour(its.bouts) for its in totals], seen, 0.1),
    )
    overall = reduce(Totals.plus, (night.totals for night in counted or nights))
    return DogNights(name, nights, counted, overall, dict(zip(TRENDS, trends, strict=True)))


def rests_least(dogs: Sequence[DogNights]) -> DogNights | None:
    """The first of the ranked dogs, if it rested clearly least even were all its unseen time rest."""
    known = [dog for dog in dogs if dog.counted]
    if len(known) < 2 or len({dog.counted[0].rough for dog in known}) > 1:
        return None
    lowest = min(dog.totals.rest_percent for dog in known[1:])
    return known[0] if known[0].totals.rest_bounds_percent[1] + _CLEAR_POINTS <= lowest else None
