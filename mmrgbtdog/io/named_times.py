"""Dates and times in the names of files and folders."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from mmrgbtdog.io.written_times import ZONE_WORDS, fixed_zone

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
HOURS_MINUTES = r"(?:0\d|1[0-4])[-_:.]?(?:00|30|45)"
_WORDS = "|".join(word for word in ZONE_WORDS if word not in ("WEST", "WET"))  # Those name pens too.
NAMED_ZONE = rf"(?:(?:UTC|GMT)[-+]\d\d?(?:[_:.]?[034][05])?(?!\d)|(?:UTC|(?-i:{_WORDS}))(?![a-z]))"
_EARLIEST_UNIX_S = 1.26e9  # 2010, before any recorder or depth camera that names files so
_YEAR_S = 366 * 86400

# Each form of a date, with the orders in which its three parts may stand.
_DATES = (
    (r"((?:19|20)\d\d)[-_/]?(\d\d)[-_/]?(\d\d)", ("ymd",)),
    (r"((?:19|20)\d\d)(?P<gap>[-_. /])(\d\d?)(?P=gap)(\d\d?)(?!\d)", ("ymd",)),
    (r"(20\d\d)[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", ("ymd",)),
    (rf"(20\d\d)[-_ ]?({MONTH})[-_ ]?(\d\d?)(?!\d)", ("ymd",)),
    (rf"(\d\d?)(?:st|nd|rd|th)?[-_. ]?({MONTH})[-_., ]{{0,2}}(20\d\d)", ("dmy",)),
    (rf"(?<![a-z])({MONTH})[-_. ]?(\d\d?)(?:st|nd|rd|th)?[-_., ]{{1,2}}(20\d\d)", ("mdy",)),
    (r"(\d\d?)(?P<gap>[-_. ])(\d\d?)(?P=gap)(20\d\d)", ("dmy", "mdy")),
    (r"(\d\d)(\d\d)(20\d\d)", ("dmy", "mdy")),
)
# Alone, these could as well be a time or a serial number.
_SHORT_DATES = (
    (r"(\d\d?)(?P<gap>[-_.])(\d\d?)(?P=gap)(\d\d)(?!\d)", ("ymd", "dmy", "mdy")),
    (r"(\d\d)(\d\d)(\d\d)", ("ymd", "dmy", "mdy")),
)
_HALF = r"(?:[-_\s]?(?P<half>[ap])\.?m(?![a-z])\.?)?"
# After a frame's time any number is a fraction of a second. After a video's, most are counters.
_FRAME_TIME = (
    r"(?P<hour>\d\d)[-_:.]?(?P<minute>\d\d)[-_:.]?(?P<second>\d\d)(?:[-_.,]?(?P<fraction>\d+))?"
    rf"(?P<zone>(?-i:Z)|\+{HOURS_MINUTES}(?!\d))?{_HALF}"
)
_TIME = (
    r"(?P<hour>\d\d|\d(?=[-_:.h时時]\d\d))(?P<mark>[-_:.h 时時\uf03a\ua789]?)(?P<minute>\d\d)"
    r"(?:(?:(?P=mark)|[m分])(?P<second>\d\d)(?:[.,]?(?P<fraction>(?<=[.,])\d+|\d{1,9}))?(?:[s秒](?![a-z]))?)?(?!\d)"
    rf"{_HALF}(?:[-_ ]?(?P<word>{NAMED_ZONE})|[_ ]?(?P<zone>(?<![_ ])(?-i:Z)(?![a-z])"
    rf"|(?:\+|(?<!_)-){HOURS_MINUTES}(?![-_:.]?\d\d)|\+(?:0\d|1[0-4])(?!\d)))?"
)
_BETWEEN = r"(?:[-_ ,.T]{0,3}| at | um | à | a las | om )"


def _compiled(forms: tuple[tuple[str, tuple[str, ...]], ...], after: str) -> list[tuple[re.Pattern, tuple]]:
    return [(re.compile(rf"(?<!\d){form}{after}", re.I), orders) for form, orders in forms]


_DATES_ALONE = _compiled(_DATES, r"(?!\d)")
_DATES_AND_TIMES = _compiled(_DATES + _SHORT_DATES, _BETWEEN + _TIME)
_FRAME_DATES_AND_TIMES = _compiled(_DATES[:1], r"(?:[T_ -]| at )?" + _FRAME_TIME)
_TIME_ALONE = re.compile(rf"(?<!\d){_TIME}", re.I)


class NamedTime(NamedTuple):
    """What a name says between `first` and `stop`.

    `dates` has each valid reading by its order, such as `dmy`. `day_s` counts from midnight. `zone` is as
    written, or empty. `step_s` is 60 for a time with no seconds. A `bare` one might be any number.
    """

    first: int
    stop: int
    dates: dict[str, date]
    day_s: float = math.nan
    zone: str = ""
    step_s: int = 1
    bare: bool = False


@lru_cache(4096)
def read_dates(parts: tuple[str, ...], orders: tuple[str, ...]) -> dict[str, date]:
    """The dates that three numbers, or two and a month's name, can be."""
    dates = {}
    for order in orders:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        number = int(month) if month.isdigit() else MONTHS.index(month[:3].casefold()) + 1
        with suppress(ValueError):
            found = date(int(year) + 2000 * (len(year) < 4), number, int(day))
            if 1970 <= found.year < 2096 if len(year) == 4 else 2015 <= found.year <= date.today().year + 1:
                dates[order] = found
    return dates


def read_day_s(fields: dict[str, str | None]) -> float:
    """Seconds since midnight from `hour`, `minute`, `second`, `fraction` and `half`; NaN if no time."""
    hour, minute, second = (int(fields.get(key) or 0) for key in ("hour", "minute", "second"))
    if (half := fields.get("half")) and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (half.lower() == "p")
    if hour > 23 or minute > 59 or second > 59:
        return math.nan
    return 3600 * hour + 60 * minute + second + float(f"0.{fields.get('fraction') or 0}")


def _matches(pattern: re.Pattern, text: str) -> Iterator[re.Match]:
    """Overlapping ones too, since a false one may begin in a number before the true one."""
    at = 0
    while match := pattern.search(text, at):
        yield match
        at = match.start() + 1


def _dates_of(match: re.Match, orders: tuple[str, ...]) -> dict[str, date]:
    return read_dates(match.group(1, 3, 4) if "gap" in match.re.groupindex else match.group(1, 2, 3), orders)


def _time_of(match: re.Match, dates: dict[str, date]) -> NamedTime | None:
    fields = match.groupdict()
    if math.isnan(day_s := read_day_s(fields)):
        return None
    zone, seconds = fields.get("word") or fields["zone"] or "", fields["second"] is not None
    mark = fields.get("mark")
    bare = not (fields["half"] or mark in ("h", ":") or ((seconds or mark) if dates else (seconds and mark)))
    return NamedTime(*match.span(), dates, day_s, zone, 1 if seconds else 60, bare)


def find_date_and_time(text: str) -> NamedTime | None:
    """The first date that a time follows."""
    for number, (pattern, orders) in enumerate(_DATES_AND_TIMES):
        for match in _matches(pattern, text):
            found = _time_of(match, dates) if (dates := _dates_of(match, orders)) else None
            if found and (number < len(_DATES) or found.step_s == 1):
                return found
    return None


def find_date(text: str) -> NamedTime | None:
    for pattern, orders in _DATES_ALONE:
        for match in _matches(pattern, text):
            if dates := _dates_of(match, orders):
                return NamedTime(*match.span(), dates)
    return None


def find_time_of_day(text: str) -> NamedTime | None:
    """The likeliest time with no date. One that is also a date, as `14-03-26` is, counts as bare."""
    found = []
    for match in _matches(_TIME_ALONE, text):
        glued = match["fraction"] and match[0].isdigit()
        telling = match["second"] or match["mark"] or match["half"] or match[0] == text
        if telling and not glued and (one := _time_of(match, {})):
            parts = match.group("hour", "minute", "second")
            dated = match["second"] and not match["half"] and read_dates(parts, ("ymd", "dmy", "mdy"))
            found.append(one._replace(bare=one.bare or bool(dated)))
    # In `pen_4_22_15_30`, 4_22_15 is a time too.
    return min(found, key=lambda one: (one.step_s, not text[one.first :][:2].isdigit()), default=None)


def find_unix_time(text: str) -> tuple[re.Match, float] | None:
    """A number that can be seconds since 1970, or milliseconds, microseconds or nanoseconds."""
    for match in re.finditer(r"\d{10,19}(?:\.\d+)?", text):
        for per_second in 1, 1e3, 1e6, 1e9:
            if _EARLIEST_UNIX_S < (time_s := float(match[0]) / per_second) < time.time() + _YEAR_S:
                return match, time_s
    return None


def unix_times_s(day: date, day_s: float, zone: tzinfo | None) -> tuple[float, float]:
    """When a clock in `zone`, or the computer's, shows that time first and last.

    They differ in the hour that is repeated when clocks go back, and fall in the one that is skipped.
    """
    moment = datetime(day.year, day.month, day.day, tzinfo=zone) + timedelta(seconds=day_s)
    try:
        return moment.timestamp(), moment.replace(fold=1).timestamp()
    except OSError:  # Windows knows no local time in the first days of 1970.
        return ((moment - datetime(1970, 1, 1)).total_seconds(),) * 2


def frame_times_s(name: str) -> tuple[float, float]:
    """`unix_times_s` of a depth frame's name, or NaN. A date is local, unless Z or, say, +0100 follows it."""
    [(pattern, orders)] = _FRAME_DATES_AND_TIMES
    for match in _matches(pattern, name):
        dates = _dates_of(match, orders)
        if dates and dates["ymd"].year > 1998 and (found := _time_of(match, dates)):
            return unix_times_s(dates["ymd"], found.day_s, fixed_zone(found.zone))
    number = find_unix_time(name)
    return (number[1] if number else math.nan,) * 2


def time_in_name(name: str) -> float:
    return frame_times_s(name)[0]
