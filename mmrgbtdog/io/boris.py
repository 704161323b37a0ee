"""What a BORIS export says about its observation, and what its times count from.

With media, a time is the place in the player's list of files, played end to end, plus the time offset.
Live, it is the time since the scorer began, since midnight ("Start from current time"), or Unix time.
"""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta, timezone
from itertools import pairwise
from typing import NamedTuple

from mmrgbtdog.io.scoring_times import TimeReading
from mmrgbtdog.io.tables import TableRow
from mmrgbtdog.io.written_numbers import written_number
from mmrgbtdog.io.written_times import EARLIEST_UNIX_S, Moment

_DAY_S = 86400
_PLAYER = re.compile(r"player #\d+:?\s*", re.I)
_SETTING_UP_S = 900  # from opening a live observation to its first event, at most
_SMALLEST_CLOCK_OFFSET_S = 3600  # a smaller one lines up two cameras; a larger may be the time of day

Span = tuple[float, float]


class MediaFile(NamedTuple):
    """`path` has forward slashes. `length_s` and `fps` are NaN where the export does not give them."""

    path: str
    length_s: float
    fps: float


@dataclass(frozen=True)
class BorisObservation:
    """`players` holds each player's files in order. `listed` is False if only the scored files are known.

    `opened_s` is the time of day at which the observation was set up, or NaN.
    """

    players: Sequence[Sequence[MediaFile]] = ()
    listed: bool = True
    offset_s: float = 0.0
    live: bool = False
    opened_s: float = math.nan


def read_observation(lines: Sequence[TableRow]) -> BorisObservation:
    """BORIS 8 and later give these in columns, and earlier versions above the header or row by row."""
    first = lines[0]
    above = [(cells[0].strip().lower(), cells[1] if cells[1:] else "") for cells in first.title if cells]
    offset = first.cells.get("offset") or dict(above).get("time offset (s)", "")
    offset_s = TableRow(first.place, {"the time offset": offset.strip()}).number("the time offset")
    source = first.cells.get("media", "")
    titled = defaultdict(list)
    for key, path in above:
        if _PLAYER.match(key) and path:
            titled[key].append(path)
    live = any(text.lower().startswith("live") for text in (first.cells.get("observation_type", ""), source))
    live = live or "live observation" in dict(above)
    listed = bool(titled or re.search(r"[;|]", source) or _PLAYER.match(source))
    if titled:
        paths = list(titled.values())
    elif listed:
        paths = [part.split(";") for part in _PLAYER.sub("|", source).split("|") if part.strip()]
    else:
        paths = [sorted({line.cells.get("media", "") for line in lines} - {"", "NA"})]
    numbers = (first.cells.get(column, "") for column in ("media_duration_(s)", "fps"))
    players = [] if live else _with_numbers(paths, *numbers)
    opened = re.search(
        r"(\d\d?):(\d\d)", first.cells.get("observation_date") or dict(above).get("observation date", "")
    )
    opened_s = 3600 * int(opened[1]) + 60 * int(opened[2]) if opened else math.nan
    return BorisObservation(players, listed, 0.0 if math.isnan(offset_s) else offset_s, live, opened_s)


def _with_numbers(players: list[list[str]], lengths: str, rates: str) -> list[list[MediaFile]]:
    count = sum(map(len, players))

    def numbers(text: str) -> list[float]:
        with suppress(ValueError):
            values = [
                value if value > 0 else math.nan for value in map(written_number, re.split("[;|]", text))
            ]
            if len(values) in (1, count):
                return values * (count // len(values))
        return [math.nan] * count

    # One length for several files is their total.
    told = zip(
        numbers(lengths if count == 1 or re.search("[;|]", lengths) else ""), numbers(rates), strict=True
    )
    return [[MediaFile(path.strip().replace("\\", "/"), *next(told)) for path in paths] for paths in players]


def boris_readings(
    spans: Sequence[Span], keys: Sequence[Hashable], observation: BorisObservation
) -> list[TimeReading]:
    """The readings of times in seconds. Rows with one key are spells of one behaviour, by one subject."""
    offset_s, times_s = observation.offset_s, [time_s for span in spans for time_s in span]
    readings = []
    if max(times_s) - offset_s < EARLIEST_UNIX_S:
        readings.append(TimeReading("elapsed", [(a - offset_s, b - offset_s) for a, b in spans]))
    if EARLIEST_UNIX_S < min(times_s) <= max(times_s) < 1e10:
        readings.append(TimeReading("clock", [(_date(a), _date(b)) for a, b in spans], bool(readings)))
    elif 0 <= min(times_s) <= max(times_s) < 2 * _DAY_S:
        if observation.live and (midnight_gap_s := _gap_before_evening(times_s)):
            return [TimeReading("clock", _times_of_day(_paired_again(spans, keys, midnight_gap_s)))]
        if (
            observation.live
            and 60 < observation.opened_s <= min(times_s) < observation.opened_s + _SETTING_UP_S
        ):
            return [TimeReading("clock", _times_of_day(spans))]
        if observation.live or offset_s >= _SMALLEST_CLOCK_OFFSET_S:
            readings.append(TimeReading("clock", _times_of_day(spans), True))
    return readings


def _date(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, timezone.utc)


def _times_of_day(spans: Sequence[Span]) -> list[tuple[Moment, Moment]]:
    def of_day(time_s: float) -> time:
        return (datetime.min + timedelta(seconds=time_s)).time()

    return [(of_day(start_s), of_day(stop_s)) for start_s, stop_s in spans]


def _gap_before_evening(times_s: Sequence[float]) -> float:
    """Where the evening's times begin, if the others have started again from midnight; otherwise 0."""
    ordered = sorted(times_s)
    gap_s, evening_s = max((after - before, after) for before, after in pairwise(ordered))
    return (
        evening_s
        if _DAY_S * 2 / 3 < evening_s < _DAY_S and gap_s > _DAY_S - (ordered[-1] - ordered[0])
        else 0
    )


def _paired_again(spans: Sequence[Span], keys: Sequence[Hashable], evening_s: float) -> list[Span]:
    """BORIS sorts the morning before the evening, and so pairs the wrong ends of a spell over midnight."""
    edges_s: Mapping[Hashable, list[float]] = defaultdict(list)
    for span, key in zip(spans, keys, strict=True):
        edges_s[key].extend(span)
    for edges in edges_s.values():
        edges.sort(key=lambda time_s: (time_s - evening_s) % _DAY_S, reverse=True)
    return [(edges_s[key].pop(), edges_s[key].pop()) for key in keys]
