"""A person's scoring: a BORIS export, or a plain table of start, stop and behaviour."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.boris import BorisObservation, boris_readings, read_observation
from mmrgbtdog.io.scoring_times import (
    TimeReading,
    hours_may_be_hidden,
    names_a_unit,
    restore_times,
    typed_readings,
)
from mmrgbtdog.io.tables import TableRow, read_table
from mmrgbtdog.io.written_numbers import plain_text, written_number

MAX_SCORING_ROWS = 200_000

_SECONDS = r"(?:_?(?:time|at))?(?:_?\(?(?:s|secs?|seconds|h+:?mm(?::ss)?|mm:ss)\)?)?"
# BORIS's own headings, which win over a user's variable of a like name; and the other spellings.
_COLUMNS = {
    "start": (r"start_\(s\)", rf"(?:start|begin|onset|from){_SECONDS}"),
    "stop": (r"stop_\(s\)", rf"(?:stop|end|finish|to){_SECONDS}"),
    "time": ("time", rf"time{_SECONDS}"),
    "offset": (r"time_offset_\(s\)", rf"time_offset{_SECONDS}"),
    "edge": ("behaviou?r_type", "status"),
    "subject": ("subject", "dog"),
    "scorer": ("scorer", "observer|coder"),
    "media": ("source", "media_file|media_file_path"),
}


class ScoredRow(NamedTuple):
    """A point event stops when it starts. `subject` is empty where none is named."""

    start: str
    stop: str
    behaviour: str
    subject: str
    place: str
    modifiers: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, ...]:
        """What the rows of one behaviour, by one subject, share."""
        return tuple(text.lower() for text in (self.subject, self.behaviour, *self.modifiers))


@dataclass(frozen=True)
class Scoring:
    """`01:30:00` can be a time of day or a length of time, and only the recording can tell which.

    So `readings` holds the rows' starts and stops under each way of reading that suits them all.
    `hours_hidden` says that a spreadsheet may have cut the hours off them.
    """

    path: Path
    rows: list[ScoredRow]
    readings: list[TimeReading]
    scorer: str
    observation: BorisObservation
    hours_hidden: bool = False


def read_scoring(path: Path) -> Scoring:
    """Read one observation by one person.

    Args:
        path: A CSV, TSV or XLSX file.

    Returns:
        The rows, not yet placed in time.

    Example:
        `ReportRequest(scoring=PersonScoring(read_scoring(Path("scoring.csv"))))`
    """
    lines = list(islice(read_table(path, ["behaviour"], _behaviour_column), MAX_SCORING_ROWS + 1))
    if not lines:
        raise InputError(f"{path} has no rows under its header. Score something, and save it again.")
    if len(lines) > MAX_SCORING_ROWS:
        raise InputError(f"{path} has over {MAX_SCORING_ROWS:,} rows. Export one night's events.")
    lines = _under_our_names(lines)
    _only_value(path, lines, "observation_id", "observations")
    rows, headings = _rows(path, lines)
    observation, scorer = read_observation(lines), _only_value(path, lines, "scorer", "scorers")

    from_boris = "edge" in lines[0].cells or observation.offset_s or any(observation.players)
    if from_boris and (spans := _seconds(rows)):
        keys = [(*row.key, row.start == row.stop) for row in rows]
        if readings := boris_readings(spans, keys, observation):
            return Scoring(path, rows, readings, scorer, observation)
    cells = restore_times([text for row in rows for text in row[:2]], headings * len(rows))
    rows = [row._replace(start=cells[2 * i], stop=cells[2 * i + 1]) for i, row in enumerate(rows)]
    unit_named = names_a_unit(headings)
    readings = typed_readings(cells, [row.place for row in rows], unit_named)
    readings = [_less_offset(reading, observation.offset_s) for reading in readings]
    return Scoring(path, rows, readings, scorer, observation, not unit_named and hours_may_be_hidden(cells))


def _behaviour_column(column: str) -> str:
    return "behaviour" if re.fullmatch("behaviou?rs?", column) else column


def _under_our_names(lines: Sequence[TableRow]) -> list[TableRow]:
    headings, theirs = dict(lines[0].headings), {}
    for ours, patterns in _COLUMNS.items():
        found = (name for pattern in patterns for name in reversed(headings) if re.fullmatch(pattern, name))
        if name := next(found, None):
            theirs[ours] = name
    headings |= {ours: headings[name] for ours, name in theirs.items()}
    renamed = (line.cells | {ours: line.cells[name] for ours, name in theirs.items()} for line in lines)
    return [
        replace(line, cells={name: plain_text(cell) for name, cell in cells.items()}, headings=headings)
        for line, cells in zip(lines, renamed, strict=True)
    ]


def _only_value(path: Path, lines: Sequence[TableRow], column: str, plural: str) -> str:
    values = {value.lower().rstrip("."): value for line in lines if (value := line.cells.get(column))}
    if len(values) > 1:
        first, second, *_ = values.values()
        raise InputError(f"{path} holds {len(values)} {plural}, such as {first!r} and {second!r}. Keep one.")
    return next(iter(values.values()), "")


def _rows(path: Path, lines: Sequence[TableRow]) -> tuple[list[ScoredRow], list[str]]:
    """The rows, and the headings of their starts and stops."""
    headings = lines[0].headings
    spans = headings.keys() >= {"start", "stop"}
    # In tabular events, a "Start time" and an "End time" are the observation's own variables.
    edges = all(_edge(line) in ("start", "stop", "point") for line in lines) and "start_(s)" not in headings
    if headings.keys() >= {"time", "edge"} and (edges or not spans):
        return list(_pair_edges(lines)), [headings["time"]] * 2
    if spans:
        rows = [_row(line, line.cells["start"], line.cells["stop"]) for line in lines]
        return rows, [headings["start"], headings["stop"]]
    raise InputError(
        f"{path} has no start and stop columns. Give start, stop and behaviour, "
        "or export tabular or aggregated events from BORIS."
    )


def _edge(line: TableRow) -> str:
    return line.cells.get("edge", "").lower().rstrip(".")


def _row(line: TableRow, start: str, stop: str) -> ScoredRow:
    if not line.cells["behaviour"]:
        raise InputError(f"{line.place}: the behaviour is empty. Fill it in, or delete the row.")
    subject = line.cells.get("subject", "").rstrip(".")
    subject = "" if subject.lower() == "no focal subject" else subject
    modifiers = tuple(cell for name, cell in line.cells.items() if name.startswith("modifier"))
    stop = start if _edge(line) == "point" else stop
    return ScoredRow(start, stop, line.cells["behaviour"].rstrip(".") or ".", subject, line.place, modifiers)


def _pair_edges(lines: Sequence[TableRow]) -> Iterator[ScoredRow]:
    """BORIS's tabular events give the start and the stop of a state a line each."""
    started: dict[tuple[str, ...], ScoredRow] = {}
    for line in lines:
        row, edge = _row(line, line.cells["time"], line.cells["time"]), _edge(line)
        if edge == "point":
            yield row
        elif edge == "start" and row.key not in started:
            started[row.key] = row
        elif edge == "stop" and row.key in started:
            yield started.pop(row.key)._replace(stop=row.stop)
        elif edge in ("start", "stop"):
            fault = "starts again before it stops" if edge == "start" else "stops but never started"
            raise InputError(f"{line.place}: {row.behaviour!r} {fault}. Pair its events, in order of time.")
        else:
            raise InputError(f"{line.place}: the event's type is {edge!r}. Write START, STOP or POINT.")
    for row in started.values():
        raise InputError(f"{row.place}: {row.behaviour!r} starts but never stops. Add its STOP.")


def _seconds(rows: Sequence[ScoredRow]) -> list[tuple[float, float]] | None:
    """The rows' times, if all are plain numbers, which a negative offset makes negative."""
    with suppress(ValueError):
        spans = [(written_number(row.start), written_number(row.stop)) for row in rows]
        if all(math.isfinite(start_s + stop_s) for start_s, stop_s in spans):
            return spans
    return None


def _less_offset(reading: TimeReading, offset_s: float) -> TimeReading:
    moments = [
        (start - offset_s, stop - offset_s)
        if isinstance(start, float) and isinstance(stop, float)
        else (start, stop)
        for start, stop in reading.moments
    ]
    return reading._replace(moments=moments)
