"""The time of day at each moment of a night, where it is known."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.welfare.measures import Measures

DAY_S = 86400
_ANY_DAY = date(2000, 1, 1)


@dataclass(frozen=True)
class Clock:
    """`start` is the date and time, the time of day alone, or None, when `time_s` is `start_s`."""

    start_s: float
    start: datetime | time | None

    @classmethod
    def of(cls, measures: Measures, start: datetime | time | None) -> "Clock":
        """A `start` that is given replaces the recording's own."""
        if start is None and measures.clock_s is not None:
            start = datetime.fromtimestamp(measures.clock_s + measures.start_s)
        if isinstance(start, time):
            start = local_time(start, measures.clock_s)
        return cls(measures.start_s, start.astimezone() if isinstance(start, datetime) else start)

    @property
    def dated(self) -> bool:
        return isinstance(self.start, datetime)

    def at(self, time_s: float) -> datetime:
        """In this computer's time zone, summer time included. With no start, the night begins at 00:00."""
        elapsed = timedelta(seconds=round(time_s - self.start_s, 3))
        if isinstance(self.start, datetime):
            return (self.start + elapsed).astimezone()
        return datetime.combine(_ANY_DAY, self.start or time()) + elapsed

    def label(self, time_s: float, seconds: bool = True) -> str:
        """`23:05:09`; or `1:05:09` from the start, when the time of day is not known."""
        if self.start is None:
            minutes, second = divmod(int(time_s - self.start_s + 1e-3), 60)
            return f"{minutes // 60}:{minutes % 60:02}" + (f":{second:02}" if seconds else "")
        return self.at(time_s).strftime("%H:%M:%S" if seconds else "%H:%M")

    def stamp(self, time_s: float) -> str | None:
        """As much of the date and time as is known, for a table."""
        if self.start is None:
            return None
        return self.at(time_s).strftime("%Y-%m-%d %H:%M:%S" if self.dated else "%H:%M:%S")

    def round_times_s(self, step_s: float, end_s: float) -> np.ndarray:
        """Each `time_s` up to `end_s` at which the clock shows a multiple of `step_s`."""
        first_s = self.start_s + -day_seconds(self.at(self.start_s).time()) % min(step_s, DAY_S)
        return np.arange(first_s, end_s + 1e-3, step_s)


def local_time(moment: time, near_s: float | None) -> time:
    """A time of day that may state its zone, in this computer's. `near_s` is the Unix time of its night."""
    if moment.tzinfo is None:
        return moment
    days = [date(date.today().year, month, 1) for month in (1, 7)]
    if near_s is not None:
        days = [datetime.fromtimestamp(near_s - day_seconds(moment) + DAY_S / 2, moment.tzinfo).date()]
    first, *others = dict.fromkeys(datetime.combine(day, moment).astimezone().time() for day in days)
    if others:
        raise InputError(
            f"{moment.isoformat('minutes')} is {first:%H:%M} here in January and {others[0]:%H:%M} in July, "
            "and the recording has no date. Give `start` a date."
        )
    return first


def day_seconds(moment: time) -> float:
    return 3600 * moment.hour + 60 * moment.minute + moment.second + moment.microsecond / 1e6
