"""Times as people write them: lengths of time, times of day, and dates with times."""

import re
from datetime import datetime, time, timedelta, timezone
from functools import lru_cache

from dateutil import parser

Moment = float | time | datetime

EARLIEST_UNIX_S = 9e8  # 1998
DATE_SERIALS = (36526, 73051)  # a spreadsheet's numbers for the days of 2000 to 2099
_ELAPSED = re.compile(
    r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?(?:e[-+]?\d{1,2})?|[.,]\d+) ?(?:s|secs?)?", re.I
)
# 22h15, 22.15.30, and 22.15 where a date or `pm` shows that it is no number
_WITHOUT_COLONS = re.compile(
    r"(?<![\d.:])(?:\d\d?h\d\d|\d\d?\.\d\d(?=\s?[ap]\.?m)|(?:^|(?<=\d[ T]))\d\d?\.\d\d\.\d\d(?! \d)"
    r"|(?<=\d )\d\d?\.\d\d$)(?!\d)",
    re.I,
)
_NO_DATE = datetime(4, 1, 1)
# Hours east of UTC. None marks a word that several zones use.
ZONE_WORDS = {
    **{"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CST": None, "IST": None},
    **{"JST": 9, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}


@lru_cache(256)
def fixed_zone(text: str) -> timezone | None:
    """The zone that `Z`, `CEST`, `+05:30`, `+00_00` or `UTC-5` stands for. None if it is unclear."""
    text = text.upper()
    if offset := re.fullmatch(r"(?:UTC|GMT)? ?([-+])(0?\d|1[0-4])(?:[-_:.]?([0-5]\d))?", text):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    hours = 0 if text == "Z" else ZONE_WORDS.get(text)
    return None if hours is None else timezone(timedelta(hours=hours))


def _typed_zone(word: str | None, offset_s: int | None) -> timezone | None:
    """For dateutil, which would drop a word that it does not know."""
    if offset_s is not None:
        return timezone(timedelta(seconds=offset_s))
    if word is None or word in ("M", "HRS", "UHR"):  # It takes the M of P.M. for a zone.
        return None
    if not (zone := fixed_zone(word) or own_zone(word)):
        raise ValueError(word)
    return zone


def own_zone(word: str) -> timezone | None:
    """The zone for which this computer uses that word, in winter or in summer."""
    seasons = (datetime(datetime.now().year, month, 1).astimezone() for month in (1, 7))
    return next((timezone(one.utcoffset() or timedelta()) for one in seasons if one.tzname() == word), None)


def elapsed_s(text: str) -> float:
    """Seconds, `m:ss` or `h:mm:ss`, with a decimal point or comma. ValueError for anything else."""
    if not (match := _ELAPSED.fullmatch(text)):
        raise ValueError(text)
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    total_s = 3600 * hours + 60 * minutes + seconds
    if (match[2] and seconds >= 60) or (match[1] and minutes >= 60) or total_s > EARLIEST_UNIX_S:
        raise ValueError(text)
    return total_s


def date_of_serial(days: float, digits: int = 3) -> datetime:
    """The local date and time for which a spreadsheet keeps this number, to `digits` decimals of a second."""
    return datetime(1899, 12, 30) + timedelta(seconds=round(86400 * days, digits))


def clock_time(text: str, day_first: bool = False) -> time | datetime:
    """`written_moment`, with any date in this computer's time zone."""
    moment = written_moment(text, day_first)
    return moment.astimezone() if isinstance(moment, datetime) else moment


def written_moment(text: str, day_first: bool = False) -> time | datetime:
    """`22:15`, `22h15`, `10.15.30 pm`, any after a date or before a zone, or Unix seconds.

    ValueError for anything else.
    """
    if re.fullmatch(r"\d{9,10}([.,]\d*)?", text):
        return datetime.fromtimestamp(float(text.replace(",", ".")), timezone.utc)
    text = _WITHOUT_COLONS.sub(lambda match: ":".join(re.findall(r"\d+", match[0])), text)
    if text in ("24:00", "24:00:00"):
        return time()
    if not re.search(r"\d:\d\d|\d\s?[ap]\.?m", text, re.I):
        raise ValueError(text)
    year_first = re.match(r"\d{4}", text)
    text = re.sub(r"(?i)(?:UTC|GMT) ?(?=[-+]\d)", "", text)  # dateutil takes GMT+1 for an hour behind.
    try:
        moment = parser.parse(
            text, default=_NO_DATE, dayfirst=day_first and not year_first, tzinfos=_typed_zone
        )
    except ArithmeticError as error:
        raise ValueError(text) from error
    if moment.year == _NO_DATE.year:
        return moment.timetz()
    if not 1970 < moment.year < 2200:
        raise ValueError(text)
    return moment
