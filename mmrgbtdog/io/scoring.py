"""A person's scoring: a BORIS export, or a plain table of start, stop and behaviour."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.tables import TableRow, read_table
from mmrgbtdog.io.written_times import Moment, clock_time, elapsed_s

MAX_SCORING_ROWS = 200_000

_SECONDS = r"(?:_?(?:time|at))?(?:_?\(?(?:s|secs?|seconds|h+:mm(?::ss)?|mm:ss)\)?)?"
_SPELLINGS = {
    "behaviour": r"behaviou?rs?",
    "start": rf"(?:start|begin|onset|from){_SECONDS}",
    "stop": rf"(?:stop|end|finish|to){_SECONDS}",
    "time": rf"time{_SECONDS}",
    "offset": rf"time_offset{_SECONDS}",
    "edge": r"status|behaviou?r_type",
    "subject": r"subject|dog",
    "scorer": r"scorer|observer|coder",
    "media": r"source|media_file|media_file_path",
}
_TWO_FIELDS, _PADDED = re.compile(r"\d+:\d\d"), re.compile(r"((\d{2,4}):\d\d):00(?:\.0+)?")
_READERS: dict[str, Callable[[str], Moment]] = {
    "elapsed": elapsed_s,
    "clock": clock_time,
    "clock, day first": partial(clock_time, day_first=True),
}


class ScoredRow(NamedTuple):
    """A point event stops when it starts. `subject` is empty where none is named."""

    start: str
    stop: str
    behaviour: str
    subject: str
    place: str


@dataclass(frozen=True)
class Scoring:
    """`01:30:00` can be a time of day or a length of time, and only the recording can tell which.

    So `readings` holds the rows' starts and stops under each way of reading that suits them all.
    `offset_s` is what BORIS added to the times of the video, and `media` the names of its files.
    """

    path: Path
    rows: list[ScoredRow]
    readings: dict[str, list[tuple[Moment, Moment]]]
    scorer: str
    media: frozenset[str]
    offset_s: float


def read_scoring(path: Path) -> Scoring:
    """One observation by one person, from CSV, TSV or XLSX."""
    table = islice(read_table(path, ["behaviour"], _our_name), MAX_SCORING_ROWS + 1)
    lines = [replace(line, cells={name: _plain(cell) for name, cell in line.cells.items()}) for line in table]
    if not lines:
        raise InputError(f"{path} has no rows under its header. Score something, and save it again.")
    if len(lines) > MAX_SCORING_ROWS:
        raise InputError(f"{path} has over {MAX_SCORING_ROWS:,} rows. Export one night's events.")
    _only_value(path, lines, "observation_id", "observations")
    _restore_times(lines)
    columns = lines[0].cells.keys()
    if columns >= {"start", "stop"}:
        rows = [_row(line, line.cells["start"], line.cells["stop"]) for line in lines]
    elif columns >= {"time", "edge"}:
        rows = list(_pair_edges(lines))
    else:
        raise InputError(
            f"{path} has no start and stop columns. Give start, stop and behaviour, "
            "or export tabular or aggregated events from BORIS."
        )
    scorer = _only_value(path, lines, "scorer", "scorers")
    return Scoring(path, rows, _readings(rows), scorer, _media(lines[0]), _offset_s(lines[0]))


def _plain(cell: str) -> str:
    """Names that look the same become the same."""
    return " ".join(unicodedata.normalize("NFKC", cell).split())


def _our_name(column: str) -> str:
    column = _plain(column)
    return next((name for name, pattern in _SPELLINGS.items() if re.fullmatch(pattern, column)), column)


def _only_value(path: Path, lines: Sequence[TableRow], column: str, plural: str) -> str:
    values = {value.lower(): value for line in lines if (value := line.cells.get(column))}
    if len(values) > 1:
        first, second, *_ = values.values()
        raise InputError(f"{path} holds {len(values)} {plural}, such as {first!r} and {second!r}. Keep one.")
    return next(iter(values.values()), "")


def _restore_times(lines: Sequence[TableRow]) -> None:
    """Rewrite the cells in which `a:b` does not mean minutes and seconds, or `a:b:00` does."""
    cells = [(line, name) for line in lines for name in ("start", "stop", "time") if name in line.cells]
    for line, name in cells:
        if re.search("h:mm(?!:)", line.headings[name], re.I) and _TWO_FIELDS.fullmatch(line.cells[name]):
            line.cells[name] += ":00"
    # A spreadsheet takes m:ss for h:mm. It shows 23:50 as it was typed, but 24:10 as 24:10:00.
    if any(_TWO_FIELDS.fullmatch(line.cells[name]) for line, name in cells):
        for line, name in cells:
            if (match := _PADDED.fullmatch(line.cells[name])) and int(match[2]) >= 24:
                line.cells[name] = match[1]


def _row(line: TableRow, start: str, stop: str) -> ScoredRow:
    if not line.cells["behaviour"]:
        raise InputError(f"{line.place}: the behaviour is empty. Fill it in, or delete the row.")
    subject = line.cells.get("subject", "")
    subject = "" if subject.lower() == "no focal subject" else subject
    stop = start if line.cells.get("edge", "").lower() == "point" else stop
    return ScoredRow(start, stop, line.cells["behaviour"], subject, line.place)


def _pair_edges(lines: Sequence[TableRow]) -> Iterator[ScoredRow]:
    """BORIS's tabular events give the start and the stop of a state a line each."""
    started: dict[tuple[str, ...], ScoredRow] = {}
    for line in lines:
        row, edge = _row(line, line.cells["time"], line.cells["time"]), line.cells["edge"].lower()
        modifiers = (cell for name, cell in line.cells.items() if name.startswith("modifier"))
        key = tuple(cell.lower() for cell in (row.subject, row.behaviour, *modifiers))
        if edge == "point":
            yield row
        elif edge == "start" and key not in started:
            started[key] = row
        elif edge == "stop" and key in started:
            yield started.pop(key)._replace(stop=row.stop)
        elif edge in ("start", "stop"):
            fault = "starts again before it stops" if edge == "start" else "stops but never started"
            raise InputError(f"{line.place}: {row.behaviour!r} {fault}. Pair its events, in order of time.")
        else:
            raise InputError(f"{line.place}: the event's type is {edge!r}. Write START, STOP or POINT.")
    for row in started.values():
        raise InputError(f"{row.place}: {row.behaviour!r} starts but never stops. Add its STOP.")


def _readings(rows: Sequence[ScoredRow]) -> dict[str, list[tuple[Moment, Moment]]]:
    readings, failures = {}, []
    for name, read in _READERS.items():
        moments = []
        try:
            for row in rows:
                for text in row.start, row.stop:
                    moments.append(read(text))
        except ValueError:
            failures.append((len(moments), row.place, text))
        else:
            readings[name] = list(zip(moments[::2], moments[1::2], strict=True))
    if not readings:
        _, place, text = max(failures)
        raise InputError(
            f"{place}: {repr(text) if text else 'an empty cell'} is not a time. "
            "Write all times in seconds, as h:mm:ss from the start, or as times of day."
        )
    return readings


def _media(line: TableRow) -> frozenset[str]:
    """BORIS lists the files in a column, or in lines above the header. Their folders' names do no harm."""
    above = (cells[1] for cells in line.title if len(cells) > 1 and cells[0].lower().startswith("player #"))
    paths = "|".join([line.cells.get("media", ""), *above])
    return frozenset(name.strip() for name in re.split(r"[\\/|;:,]", paths))


def _offset_s(line: TableRow) -> float:
    """BORIS 8 and later give it a column, and earlier versions a line above the header."""
    above = (cells[1] for cells in line.title if len(cells) > 1 and cells[0].lower() == "time offset (s)")
    text = line.cells.get("offset") or next(above, "")
    offset_s = TableRow(line.place, {"the time offset": text.strip()}).number("the time offset")
    return 0.0 if math.isnan(offset_s) else offset_s
