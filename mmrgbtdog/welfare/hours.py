"""Hours of the day that are left out, as spells of a recording."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

_ANY_DAY = date(2000, 1, 10)


def hours_as_spells(
    hours: Sequence[tuple[time, time]], start: datetime | time, start_s: float, end_s: float
) -> tuple[tuple[float, float], ...]:
    """Each day's `hours`, in the `time_s` of a recording whose clock shows `start` at `start_s`.

    Hours are in this computer's time zone, as the report's are.
    """
    first = start.astimezone() if isinstance(start, datetime) else datetime.combine(_ANY_DAY, start)

    def time_s(day: int, moment: time) -> float:
        then = datetime.combine(first.date() + timedelta(day), moment)
        return start_s + ((then.astimezone() if first.tzinfo else then) - first).total_seconds()

    days = range(-1, int(end_s - start_s) // 86400 + 2)
    spells = sorted((time_s(day, a), time_s(day + (b < a), b)) for day in days for a, b in hours)
    return tuple((a, b) for a, b in spells if b > start_s and a < end_s)
