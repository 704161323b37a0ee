"""The report's tables. The page and the CSV files are both made from these rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.report.agreement import NO_BOUT, Agreement, kappa
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.person import ScoredEvent
from mmrgbtdog.welfare.measures import ACTIVITIES, BOUT_KINDS, STATES, Measures

AGREEMENT_COLUMNS = {
    "agreement": (
        *("comparison", "compared_s", "percent_same", "kappa", "kappa_low", "kappa_high"),
        *("samples", "samples_same"),
    ),
    "agreement_by_behaviour": (
        *("behaviour", "person_s", "report_s", "both_s", "kappa"),
        *("person_bouts", "found_by_report", "report_bouts", "confirmed_by_person"),
    ),
    "confusions": ("comparison", "person", "report", "duration_s"),
    "scoring_names": ("written", "read_as", "rows", "duration_s"),
}
_LONGEST_SPELLS = 12


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]] | np.ndarray

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def seconds_between(spells: Iterable[Sequence[Any]], name: str, edges_s: np.ndarray) -> np.ndarray:
    """How long the spells (start, end, name) with this name last between each two edges."""
    ends_s = np.array([spell[:2] for spell in spells if spell[2] == name], float)
    if not len(ends_s):
        return np.zeros(len(edges_s) - 1)
    totals_s = np.diff(ends_s).cumsum()
    return np.diff(np.interp(edges_s, ends_s.ravel(), np.r_[0, totals_s.repeat(2)[:-1]]))


def distance_between(measures: Measures, edges_s: np.ndarray) -> np.ndarray:
    starts_s, distances = measures.travel.T
    return np.histogram(starts_s.clip(edges_s[0], edges_s[-1]), edges_s, weights=distances)[0]


def mean_speed(measures: Measures) -> float:
    """A second, over the time in which distance is counted; NaN if there is none."""
    travelling_s = measures.postures_s["moving"] + measures.postures_s["rearing"]
    return measures.distance / travelling_s if travelling_s else np.nan


def night_tables(measures: Measures, clock: Clock) -> dict[str, Table]:
    unit = measures.unit.replace(" ", "_")
    when = ("start_s", "end_s", "duration_s", "start_time")
    timeline = [(*_when(start_s, end_s, clock), state) for start_s, end_s, state in measures.timeline]
    unscored = sorted((row for row in timeline if row[-1] not in ACTIVITIES), key=lambda row: -row[2])
    bouts = [
        (n, b.kind, *_when(b.start_s, b.end_s, clock), b.repeats) for n, b in enumerate(measures.bouts, 1)
    ]
    return {
        "time_budget": _time_budget(measures),
        "hours": _hours(measures, clock, unit),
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
        of_recording = _percent(seconds, duration_s) if state != "not_recorded" else None
        of_visible = _percent(seconds, visible_s) if state in ACTIVITIES else None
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
    )
    if not measures.timeline:
        return Table(columns, [])
    hours_s = clock.round_times_s(3600, measures.end_s - 1)
    edges_s = np.r_[measures.start_s, hours_s[hours_s > measures.start_s], measures.end_s]
    states_s = np.array([seconds_between(measures.timeline, state, edges_s) for state in STATES]).T
    distances = distance_between(measures, edges_s)
    bouts = np.histogram([bout.start_s for bout in measures.bouts], edges_s)[0]
    recorded = np.diff(edges_s) - states_s[:, STATES.index("not_recorded")] > 1e-3
    rows = [
        (*edges_s[i : i + 2], clock.stamp(edges_s[i]), *states_s[i], float(distances[i]), int(bouts[i]))
        for i in np.flatnonzero(recorded)
    ]
    return Table(columns, rows)


def _bout_totals(measures: Measures) -> Table:
    rows = []
    for kind in BOUT_KINDS:
        lengths_s = [float(bout.end_s - bout.start_s) for bout in measures.bouts if bout.kind == kind]
        total_s = float(sum(lengths_s))
        rows.append(
            (
                kind,
                len(lengths_s),
                total_s,
                _percent(total_s, measures.visible_s),
                max(lengths_s, default=None),
            )
        )
    return Table(("kind", "bouts", "duration_s", "percent_of_visible", "longest_s"), rows)


def _occupancy(measures: Measures, unit: str) -> Table:
    seconds, origin, cell = measures.occupancy
    middles = np.array(origin) + cell * (np.argwhere(seconds)[:, ::-1] + 0.5)
    return Table((f"x_{unit}", f"y_{unit}", "duration_s"), np.c_[middles, seconds[seconds != 0]])


def agreement_tables(agreement: Agreement, events: Sequence[ScoredEvent]) -> dict[str, Table]:
    overall, behaviours, confusions = list[tuple[Any, ...]](), [], []
    for subject, comparison in ("postures", agreement.postures), ("bouts", agreement.bouts):
        total_s, same_s = comparison.scored_s.sum(), np.trace(comparison.scored_s)
        figures = _percent(same_s, total_s), comparison.kappa, *comparison.kappa_interval()
        if total_s or not agreement.scans:
            overall.append((subject, total_s, *figures, None, None))
        for name in comparison.classes[:-1]:
            if name != NO_BOUT:
                square_s = comparison.against_the_rest(name)
                seconds = square_s[0].sum(), square_s[:, 0].sum(), square_s[0, 0]
                counts = agreement.bout_counts.get(name, (None,) * 4)
                behaviours.append((name, *seconds, kappa(square_s), *counts))
        for (row, column), cell_s in np.ndenumerate(comparison.confusion_s):
            confusions.append((subject, comparison.classes[row], comparison.classes[column], cell_s))
    if scans := agreement.scans:
        samples, same = int(scans.scored_s.sum()), int(np.trace(scans.scored_s))
        figures = _percent(same, samples), scans.kappa, *scans.kappa_interval()
        overall.insert(0, ("scan samples", 0.0, *figures, samples, same))
    lengths_s = defaultdict(list)
    for event in events:
        lengths_s[event.written, event.behaviour].append(event.end_s - event.start_s)
    names = [(*name, len(spells_s), float(sum(spells_s))) for name, spells_s in lengths_s.items()]
    bodies: list[list[Any]] = [overall, behaviours, confusions, names]
    return {
        name: Table(AGREEMENT_COLUMNS[name], rows)
        for name, rows in zip(AGREEMENT_COLUMNS, bodies, strict=True)
    }
