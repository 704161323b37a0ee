"""One dog's results, as a row for each night and day in which every moment counts once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from datetime import date
from statistics import median_high
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.compare.results import Result
from mmrgbtdog.report.days import Totals, split_days
from mmrgbtdog.report.wording import duration
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.track import REST_WITHOUT_PIXELS, TRACK_NAME, read_track

UNDATED = "undated"
ENOUGH_SHARE = 0.5  # of the time recorded, to be seen; and of the dog's usual night, to be recorded
_SEAM_S = 2.0  # neighbouring files overlap this much, which needs no mention

Span = tuple[float, float]


class DogPeriod(NamedTuple):
    """A `period` of "night", "day" or "undated". The `totals` are in body lengths.

    It is `rough` if rest was judged without the dog's pixels. With a `doubt`, it is not compared.
    """

    period: str
    day: date | None
    totals: Totals
    distance_m: float
    rough: bool
    results: tuple[Result, ...]
    doubt: str = ""


class Gathered(NamedTuple):
    """`notes` are for the page. `cautions` are each result's own, by its label."""

    nights: list[DogPeriod]
    notes: list[str]
    cautions: dict[str, list[str]]
    skipped: list[str]


def gather_nights(job: Job, results: Sequence[Result], settings: Settings) -> Gathered:
    """Where two `results` cover the same time, the first one counts. Each is a step of `job`."""
    nights, taken, gathered = dict[object, DogPeriod](), list[Span](), Gathered([], [], {}, [])
    for result in results:
        first_s, last_s = result.unix_span_s
        covered = sorted(span for span in taken if span[0] < last_s and span[1] > first_s)
        step = job.step("totals", result.track_digest, str(result.start), asdict(settings), covered)
        try:
            if not step.done:
                step.finish(_measure(result, settings, covered))
        except InputError as error:
            gathered.skipped.append(str(error))
            continue
        value = step.value
        taken += map(tuple, value["recorded"])
        gathered.cautions[result.label] = value["cautions"]
        if value["repeated_s"] > _SEAM_S:
            twice = duration(value["repeated_s"])
            gathered.notes.append(
                f"{result.dog}: {twice} of {result.label} is also in other results, and counts once."
            )
        for period, day, totals, distance_m in value["parts"]:
            night = DogPeriod(
                period,
                day and date.fromisoformat(day),
                Totals(*totals),
                math.nan if distance_m is None else distance_m,
                REST_WITHOUT_PIXELS in value["cautions"],
                (result,),
            )
            key = (period, day or result.label)
            nights[key] = _joined(nights[key], night) if key in nights else night
    in_order = sorted(
        nights.values(), key=lambda one: (one.day or date.max, one.period, one.results[0].label)
    )
    gathered.nights.extend(night._replace(doubt=_doubt(night, in_order, settings)) for night in in_order)
    return gathered


def _measure(result: Result, settings: Settings, covered: Sequence[Span]) -> dict[str, Any]:
    """Plain values, which the job keeps for its next run. `covered` and `recorded` are in Unix time."""
    measures = measure(read_track(result.folder / TRACK_NAME), settings)
    if result.start is None:
        parts = [_part(UNDATED, None, measures)] * bool(measures.duration_s)
        return {"parts": parts, "recorded": [], "repeated_s": 0, "cautions": measures.cautions}
    clock = Clock.of(measures, result.start)
    if (
        result.start.astimezone().utcoffset() != result.start.utcoffset()
    ):  # The night is the kennel's, not ours.
        clock = replace(clock, zone=result.start.tzinfo)
    shift_s, parts, counted_s = result.start.timestamp() - measures.start_s, [], 0.0
    free = np.r_[-np.inf, np.ravel(covered) - shift_s, np.inf]
    for period, whole in split_days(measures, clock):
        for start_s, end_s in _spans(np.maximum.accumulate(free).clip(period.start_s, period.end_s)):
            if (part := whole.between(start_s, end_s)).duration_s > 0.01:
                parts.append(_part(period.kind, period.day.isoformat(), part))
                counted_s += part.duration_s
    breaks_s = [
        time_s for spell in measures.timeline if spell.state == "not_recorded" for time_s in spell[:2]
    ]
    recorded = [*_spans(np.r_[measures.start_s, breaks_s, measures.end_s] + shift_s)]
    repeated_s = measures.duration_s - counted_s
    return {"parts": parts, "recorded": recorded, "repeated_s": repeated_s, "cautions": measures.cautions}


def _spans(edges_s: np.ndarray) -> Iterator[Span]:
    return ((start_s, end_s) for start_s, end_s in edges_s.reshape(-1, 2).tolist() if end_s > start_s)


def _part(period: str, day: str | None, measures: Measures) -> tuple[str, str | None, Totals, float | None]:
    totals = Totals.of(measures)
    lengths = totals.distance and totals.distance / measures.body_length
    distance_m = totals.distance if measures.unit == "m" or not totals.mapped_s else None
    return period, day, totals._replace(distance=lengths), distance_m


def _joined(one: DogPeriod, other: DogPeriod) -> DogPeriod:
    return one._replace(
        totals=one.totals.plus(other.totals),
        distance_m=one.distance_m + other.distance_m,
        rough=one.rough or other.rough,
        results=tuple(dict.fromkeys(one.results + other.results)),
    )


def _doubt(night: DogPeriod, all_nights: Sequence[DogPeriod], settings: Settings) -> str:
    totals, alike = night.totals, [one for one in all_nights if one.period == night.period]
    if totals.recorded_s < settings.shortest_rest_s:
        return "too short"
    if totals.judged_s < max(ENOUGH_SHARE * totals.recorded_s, settings.shortest_rest_s):
        return "camera moved" if totals.steady_s < ENOUGH_SHARE * totals.visible_s else "seen too little"
    if night.day and totals.recorded_s < ENOUGH_SHARE * median_high(one.totals.recorded_s for one in alike):
        return "only partly recorded"
    return ""
