"""Times as people write them: lengths of time, times of day, and dates with times."""

import re
from datetime import datetime, time, timedelta, timezone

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
    """`22:15`, `22h15`, `10.15.30 pm`, any after a date, or Unix seconds. ValueError for anything else."""
    if re.fullmatch(r"\d{9,10}([.,]\d*)?", text):
        return datetime.fromtimestamp(float(text.replace(",", ".")), timezone.utc)
    text = _WITHOUT_COLONS.sub(lambda match: ":".join(re.findall(r"\d+", match[0])), text)
    if text in ("24:00", "24:00:00"):
        return time()
    if not re.search(r"\d:\d\d|\d\s?[ap]\.?m", text, re.I):
        raise ValueError(text)
    year_first = re.match(r"\d{4}", text)
    try:
        moment = parser.parse(text, default=_NO_DATE, dayfirst=day_first and not year_first)
    except ArithmeticError as error:
        raise ValueError(text) from error
    if moment.year == _NO_DATE.year:
        return moment.time()
    if not 1970 < moment.year < 2200:
        raise ValueError(text)
    return moment.astimezone()
