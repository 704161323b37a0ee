"""The report's tables. The page and the CSV files are both made from these rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.report.agreement import NO_BOUT, Agreement, Comparison, kappa
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.days import Totals, split_days
from mmrgbtdog.report.person import ScoredEvent
from mmrgbtdog.report.spells import named, seconds_between
from mmrgbtdog.welfare.measures import BOUT_KINDS, SEEN, STATES, Measures, total_s

_AWAY_S = 3  # ends a visit: a dog on a zone's edge is in and out many times a second
AGREEMENT_COLUMNS = {
    "agreement": (
        *("comparison", "compared_s", "percent_same", "kappa", "kappa_low", "kappa_high"),
        *(
            "samples",
            "samples_same",
            "percent_by_chance",
            "left_out_s",
            "in_bouts_s",
            "percent_same_in_bouts",
        ),
    ),
    "agreement_by_behaviour": (
        *("behaviour", "person_s", "report_s", "both_s", "kappa"),
        *("person_bouts", "found_by_report", "report_bouts", "confirmed_by_person"),
    ),
    "confusions": ("comparison", "person", "report", "duration_s"),
    "scoring_names": ("written", "read_as", "rows", "duration_s"),
}
TOTALS_COLUMNS = (
    *("recorded_s", "visible_s", "percent_seen", "rest_s", "rest_percent_of_seen"),
    *("rest_percent_at_least", "rest_percent_at_most", "longest_rest_s", "rest_interruptions"),
    *("moving_s", "moving_percent_of_seen", "distance_m", "distance_body_lengths", "bouts", "bouts_s"),
)
_LONGEST_SPELLS = 12


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]] | np.ndarray

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def distance_between(measures: Measures, edges_s: np.ndarray) -> np.ndarray:
    starts_s, distances = measures.travel.T
    return np.histogram(starts_s.clip(edges_s[0], edges_s[-1]), edges_s, weights=distances)[0]


def mean_speed(measures: Measures) -> float:
    """A second, over the time in which distance is counted; NaN if there is none."""
    travelling_s = measures.postures_s["moving"] + measures.postures_s["rearing"]
    return measures.distance / travelling_s if travelling_s else np.nan


def totals_row(totals: Totals, distance_m: float, distance_body_lengths: float) -> tuple[Any, ...]:
    """The `TOTALS_COLUMNS`. What was not measured is None, and never 0."""
    rest = (totals.rest_s, totals.rest_percent, *totals.rest_bounds_percent, totals.longest_rest_s)
    mapped = (distance_m, distance_body_lengths, totals.bouts, totals.bouts_s)
    return (
        *(totals.recorded_s, totals.visible_s, totals.seen_percent),
        *(value if totals.judged_s else None for value in (*rest, totals.rest_interruptions)),
        *(value if totals.steady_s else None for value in (totals.moving_s, totals.moving_percent)),
        *(value if totals.mapped_s else None for value in mapped),
    )


def night_tables(measures: Measures, clock: Clock) -> dict[str, Table]:
    unit = measures.unit.replace(" ", "_")
    when = ("start_s", "end_s", "duration_s", "start_time")
    timeline = [(*_when(start_s, end_s, clock), state) for start_s, end_s, state in measures.timeline]
    unscored = sorted((row for row in timeline if row[-1] not in SEEN), key=lambda row: -row[2])
    bouts = [
        (n, b.kind, *_when(b.start_s, b.end_s, clock), b.repeats) for n, b in enumerate(measures.bouts, 1)
    ]
    return {
        "time_budget": _time_budget(measures),
        "hours": _hours(measures, clock, unit),
        "days": _days(measures, clock),
        "rests": Table(when, [_when(start_s, end_s, clock) for start_s, end_s, _ in measures.rests]),
        "zones": _zones(measures),
        "timeline": Table((*when, "state"), timeline),
        "longest_unscored": Table((*when, "state"), sorted(unscored[:_LONGEST_SPELLS])),
        "bouts": Table(("bout", "kind", *when, "repeats"), bouts),
        "bout_totals": _bout_totals(measures),
        "occupancy": _occupancy(measures, unit),
        "path": Table(("time_s", f"x_{unit}", f"y_{unit}"), np.asarray(measures.path, float)),
        "speed": Table(("start_s", f"speed_{unit}_per_s"), np.asarray(measures.travel, float)),
    }


def _when(start_s: float, end_s: float, clock: Clock) -> tuple[float, float, float, str | None]:
    return float(start_s), float(end_s), float(end_s - start_s), clock.stamp(start_s)


def _percent(part: float, whole: float) -> float | None:
    return float(100 * part / whole) if whole else None


def _time_budget(measures: Measures) -> Table:
    duration_s, visible_s, rows = measures.duration_s, measures.visible_s, []
    for state, seconds in measures.states_s.items():
        spells_s = [float(end_s - start_s) for start_s, end_s, name in measures.timeline if name == state]
        of_recording = _percent(seconds, duration_s) if state not in ("not_recorded", "left_out") else None
        of_visible = _percent(seconds, visible_s) if state in SEEN else None
        rows.append((state, seconds, of_recording, of_visible, len(spells_s), max(spells_s, default=None)))
    return Table(
        ("state", "duration_s", "percent_of_recording", "percent_of_visible", "spells", "longest_s"), rows
    )


def _hours(measures: Measures, clock: Clock, unit: str) -> Table:
    columns = (
        "start_s",
        "end_s",
        "start_time",
        *(f"{state}_s" for state in STATES),
        f"distance_{unit}",
        "bouts",
        "visible_s",
        "rest_s",
    )
    if not measures.timeline:
        return Table(columns, [])
    hours_s = clock.round_times_s(3600, measures.end_s - 1)
    edges_s = np.r_[measures.start_s, hours_s[hours_s > measures.start_s], measures.end_s]
    states_s = np.array([seconds_between(named(measures.timeline, state), edges_s) for state in STATES]).T
    distances = distance_between(measures, edges_s) + (0 if measures.fixed_camera else np.nan)
    seen_s = np.c_[states_s[:, : len(SEEN)].sum(axis=1), seconds_between(measures.rests, edges_s)]
    bouts = np.histogram([bout.start_s for bout in measures.bouts], edges_s)[0]
    recorded = np.diff(edges_s) - states_s[:, STATES.index("not_recorded")] > 1e-3
    rows = [
        (
            *edges_s[i : i + 2],
            clock.stamp(edges_s[i]),
            *states_s[i],
            float(distances[i]),
            int(bouts[i]),
            *seen_s[i],
        )
        for i in np.flatnonzero(recorded)
    ]
    return Table(columns, rows)


def _days(measures: Measures, clock: Clock) -> Table:
    rows = []
    for period, part in split_days(measures, clock):
        distances = part.distance if part.unit == "m" else np.nan, part.distance / part.body_length
        when = period.day.isoformat() if clock.dated else None, period.kind, part.start_s, part.end_s
        rows.append((*when, *totals_row(Totals.of(part), *distances)))
    return Table(("date", "period", "start_s", "end_s", *TOTALS_COLUMNS), rows)


def _zones(measures: Measures) -> Table:
    rows = []
    for name, spells in measures.zones.items():
        edges_s = np.ravel([spell[:2] for spell in spells])
        rest_s = float(seconds_between(measures.rests, edges_s)[::2].sum())
        visits = bool(spells) + int((np.diff(edges_s)[1::2] >= _AWAY_S).sum())
        rows.append((name, total_s(spells), _percent(total_s(spells), measures.visible_s), visits, rest_s))
    return Table(("zone", "duration_s", "percent_of_visible", "visits", "rest_s"), rows)


def _bout_totals(measures: Measures) -> Table:
    rows = []
    for kind in BOUT_KINDS:
        lengths_s = [float(bout.end_s - bout.start_s) for bout in measures.bouts if bout.kind == kind]
        all_s = float(sum(lengths_s))
        rows.append(
            (
                kind,
                len(lengths_s),
                all_s,
                _percent(all_s, measures.visible_s),
                max(lengths_s, default=None),
            )
        )
    return Table(("kind", "bouts", "duration_s", "percent_of_visible", "longest_s"), rows)


def _occupancy(measures: Measures, unit: str) -> Table:
    seconds, origin, cell = measures.occupancy
    middles = np.array(origin) + cell * (np.argwhere(seconds)[:, ::-1] + 0.5)
    return Table((f"x_{unit}", f"y_{unit}", "duration_s"), np.c_[middles, seconds[seconds != 0]])


def _overall(subject: str, comparison: Comparison) -> tuple[Any, ...]:
    """A row of `agreement`. Most of a night is no bout on both sides, so bouts get a share without that."""
    scored = comparison.scored_s
    total, same = float(scored.sum()), float(np.trace(scored))
    figures = _percent(same, total), comparison.kappa, *comparison.kappa_interval()
    chance = 100 * comparison.chance if total else None
    if subject == "scan samples":
        return subject, 0.0, *figures, int(total), int(same), chance, 0.0, None, None
    in_bouts_s = total - float(scored[0, 0])
    bouts = (in_bouts_s, _percent(same - scored[0, 0], in_bouts_s)) if subject == "bouts" else (None, None)
    return subject, total, *figures, None, None, chance, float(comparison.confusion_s.sum()) - total, *bouts


def agreement_tables(agreement: Agreement, events: Sequence[ScoredEvent]) -> dict[str, Table]:
    overall, behaviours, confusions = list[tuple[Any, ...]](), [], []
    for subject, comparison in ("postures", agreement.postures), ("bouts", agreement.bouts):
        if comparison.scored_s.any() or not agreement.scans:
            overall.append(_overall(subject, comparison))
        for name in comparison.classes[:-1]:
            if name != NO_BOUT:
                square_s = comparison.against_the_rest(name)
                seconds = square_s[0].sum(), square_s[:, 0].sum(), square_s[0, 0]
                counts = agreement.bout_counts.get(name, (None,) * 4)
                behaviours.append((name, *seconds, kappa(square_s), *counts))
        for (row, column), cell_s in np.ndenumerate(comparison.confusion_s):
            confusions.append((subject, comparison.classes[row], comparison.classes[column], cell_s))
    if scans := agreement.scans:
        overall.insert(0, _overall("scan samples", scans))
    lengths_s = defaultdict(list)
    for event in events:
        lengths_s[event.written, event.behaviour].append(event.end_s - event.start_s)
    names = [(*name, len(spells_s), float(sum(spells_s))) for name, spells_s in lengths_s.items()]
    bodies: list[list[Any]] = [overall, behaviours, confusions, names]
    return {
        name: Table(AGREEMENT_COLUMNS[name], rows)
        for name, rows in zip(AGREEMENT_COLUMNS, bodies, strict=True)
    }
