"""From the dates and times in names to each recording's start."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.named_times import NamedTime, unix_times_s
from mmrgbtdog.io.written_times import fixed_zone, own_zone
from mmrgbtdog.timeline.entry import Entry, by_start, grouped, written_then
from mmrgbtdog.timeline.hints import TimelineHints

HOUR_S, DAY_S = 3600, 86400
_SHORTEST_DAYTIME_S = 8 * HOUR_S  # between one night's last file and the next night's first
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def set_starts(
    entries: Sequence[Entry], hints: TimelineHints, start: datetime | time | None
) -> dict[Entry, str]:
    """Give each its `day` and `start_s`. Returns the order of the dates, where there was a choice."""
    named = [entry for entry in entries if entry.name.time and entry.source.start_s is None]
    chosen: dict[Entry, str] = {}
    for alike in grouped((entry for entry in named if _time(entry).dates), _date_form).values():
        order = _date_order(alike, hints, start)
        for entry in alike:
            dates = _time(entry).dates
            entry.day = dates.get(order) or next(iter(dates.values()))
            chosen |= {entry: _ORDER_NAMES[order]} if len(set(dates.values())) > 1 else {}
    _drop_false_offsets(named)
    for entry in entries:
        if (start_s := entry.source.start_s or entry.name.unix_s) is not None:
            entry.start_s = start_s
        elif entry.name.time:
            _set_start(entry, hints)
    return chosen


def _time(entry: Entry) -> NamedTime:
    assert entry.name.time
    return entry.name.time


def _date_form(entry: Entry) -> tuple[bool, str | None]:
    """Files that are taken to write dates alike."""
    dates, scheme = _time(entry).dates, entry.name.scheme
    year_first = "ymd" in dates and str(dates["ymd"].year) in "/".join(entry.source.named.parts[-6:])
    return year_first and len(dates) == 1, scheme and scheme.recorder


def _date_order(entries: Sequence[Entry], hints: TimelineHints, start: datetime | time | None) -> str:
    if not (unsure := [entry for entry in entries if len(set(_time(entry).dates.values())) > 1]):
        return "ymd"
    orders = [order for order in _ORDER_NAMES if all(order in _time(one).dates for one in entries)]
    orders = orders or [order for order in _ORDER_NAMES if all(order in _time(one).dates for one in unsure)]
    if hints.date_order in orders:
        return str(hints.date_order)
    readings = {order: [_wall_s(one, _time(one).dates[order]) for one in unsure] for order in orders}
    tests = [
        lambda times_s: True,
        lambda times_s: isinstance(start, datetime) and abs(min(times_s) - start.timestamp()) < DAY_S,
        lambda times_s: written_then(unsure, times_s, 2 * DAY_S),
        _runs_over_midnight,
    ]
    for test in tests if not hints.date_order else ():
        if len(fitting := [order for order in orders if test(readings[order])]) == 1:
            return fitting[0]
    # A given start replaces the date, which then matters only if it varies.
    if start and orders and len({tuple(_time(one).dates.values()) for one in entries}) == 1:
        return orders[0]
    dates = _time(unsure[0]).dates
    choices = [f"{dates[o].day} {dates[o]:%B %Y} (`date_order='{o}'`)" for o in orders or dates]
    raise InputError(f"{unsure[0].source.named}: its date could be {' or '.join(choices)}. Say which.")


def _wall_s(entry: Entry, day: date) -> float:
    return DAY_S * (day - date(1970, 1, 1)).days + _time(entry).day_s


def _runs_over_midnight(times_s: Sequence[float]) -> bool:
    """Whether a night goes on into the next date. Under another order, that is a month or a year away."""
    return any(a // DAY_S < b // DAY_S and b - a < DAY_S / 2 for a, b in pairwise(sorted(times_s)))


def _drop_false_offsets(entries: Sequence[Entry]) -> None:
    """`-0500` is a counter or an end time, unless all the names like it have one of two such offsets."""
    if not any(_time(entry).zone.startswith("-") for entry in entries):
        return
    for alike in grouped(entries, lambda one: (one.folders, one.name.before, len(one.name.stem))).values():
        zones = {_time(entry).zone for entry in alike}
        if len(zones) > 2 or "" in zones:
            for entry in alike:
                if _time(entry).zone.startswith("-"):
                    entry.name.after = _time(entry).zone + entry.name.after
                    entry.name.time = _time(entry)._replace(zone="")


def zone_of(entry: Entry, hints: TimelineHints) -> tzinfo | None:
    """None stands for this computer's."""
    if not (written := _time(entry).zone):
        return hints.zone
    if zone := fixed_zone(written) or hints.zone or own_zone(written.upper()):
        return zone
    raise InputError(
        f"{entry.source.named}: {written} stands for several time zones. "
        "Say which, as in `recorder_zone='America/Chicago'`."
    )


def _set_start(entry: Entry, hints: TimelineHints) -> None:
    if entry.day is None:
        entry.start_s = _time(entry).day_s
        return
    entry.start_s, again_s = unix_times_s(entry.day, _time(entry).day_s, zone_of(entry, hints))
    entry.or_start_s = again_s if again_s > entry.start_s else None
    if again_s < entry.start_s:
        wall = datetime.combine(entry.day, time()) + timedelta(seconds=_time(entry).day_s)
        winter, summer = (f"UTC{_offset(_wall_s(entry, entry.day) - s)}" for s in (entry.start_s, again_s))
        raise InputError(
            f"{entry.source.named}: the clocks went forward past {wall:%H:%M} that night, so the recorder "
            f"keeps another time. Say which, as in `recorder_zone='{winter}'` or `recorder_zone='{summer}'`."
        )


def _offset(seconds: float) -> str:
    hours, minutes = divmod(round(abs(seconds) / 60), 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"


def cross_midnight(entries: Sequence[Entry], hints: TimelineHints, start: datetime | time | None) -> None:
    """Move one camera's files of the small hours to the next day, where their names do not."""
    named = [entry for entry in entries if entry.name.time and entry.source.start_s is None]
    if len(undated := by_start(entry for entry in named if entry.day is None)) > 1:
        for entry in undated[: _first_of_undated(undated, start)]:
            entry.start_s += DAY_S
    # A recorder's folder holds a calendar day, but a person's may hold the night that began on it.
    by_day = grouped((one for one in named if one.day and one.name.date_from_folder), lambda one: one.day)
    days = [by_start(by_day[day]) for day in sorted(by_day, key=str)]
    breaks = [_daytime(day) for day in days]
    if days and all(breaks) and _choose_first(days[0], [0, breaks[0]], start):
        for day, first in zip(days, breaks, strict=True):
            for entry in day[:first]:
                entry.day = entry.day and entry.day + timedelta(days=1)
                _set_start(entry, hints)


def _daytime(entries: Sequence[Entry]) -> int:
    """The place of the file that follows a long break in the day, longer than any at midnight; or 0."""
    length_s, place = max(_breaks(entries))
    return place if length_s >= _SHORTEST_DAYTIME_S else 0


def _breaks(entries: Sequence[Entry]) -> list[tuple[float, int]]:
    """The time before each of a day's files in which nothing was recorded, and the file's place."""
    ends_s = [entries[-1].end_s - DAY_S, *(entry.end_s for entry in entries)]
    return [(entry.start_s - ends_s[place], place) for place, entry in enumerate(entries)]


def _first_of_undated(entries: Sequence[Entry], start: datetime | time | None) -> int:
    (longest_s, first), (second_s, other), *_ = sorted(_breaks(entries), reverse=True)
    if longest_s > DAY_S / 2 or longest_s > max(2 * second_s, HOUR_S):
        return first
    return _choose_first(entries, [first, other] if longest_s > HOUR_S else [0, first or other], start)


def _choose_first(entries: Sequence[Entry], places: Sequence[int], start: datetime | time | None) -> int:
    """With which of a day's files the recording began."""
    if start:
        given = start.astimezone() if isinstance(start, datetime) else start
        given_s = HOUR_S * given.hour + 60 * given.minute + given.second
        aways_s = [abs((_time(one).day_s - given_s + DAY_S / 2) % DAY_S - DAY_S / 2) for one in entries]
        return min(places if entries[0].day else range(len(entries)), key=aways_s.__getitem__)
    for kind in range(2):
        written_s = [entry.source.written_s[kind] or 0.0 for entry in entries]
        first = min(range(len(entries)), key=written_s.__getitem__)
        starts_s = [entry.start_s + DAY_S * (place < first) for place, entry in enumerate(entries)]
        shift_s = written_s[first] - starts_s[first] - entries[first].duration_s / 2
        if written_s[first] and written_then(entries, [start_s + shift_s for start_s in starts_s]):
            return first
    firsts = [entries[place] for place in places]
    choices = " or with ".join(f"{one} (`start='{_typed(one)}'`)" for one in firsts)
    raise InputError(f"{firsts[0].source.named.parent}: the recording could begin with {choices}. Say which.")


def _typed(entry: Entry) -> str:
    clock = (datetime.min + timedelta(seconds=int(_time(entry).day_s))).time()
    return f"{entry.day}T{clock}" if entry.day else str(clock)
