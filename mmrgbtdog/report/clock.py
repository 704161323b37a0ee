"""The time of day at each moment of a night, where it is known."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.report.wording import short_date
from mmrgbtdog.welfare.measures import Measures

DAY_S = 86400
_ANY_DAY = date(2000, 1, 1)
_LONGEST_NIGHT_S = 18 * 3600


@dataclass(frozen=True)
class Clock:
    """`start` is the date and time, the time of day alone, or None, when `time_s` is `start_s`.

    Over `several_days`, a time of day needs its date. With no `zone`, it is this computer's.
    """

    start_s: float
    start: datetime | time | None
    several_days: bool = False
    zone: tzinfo | None = None

    @classmethod
    def of(cls, measures: Measures, start: datetime | time | None) -> "Clock":
        """A `start` that is given replaces the recording's own."""
        if start is None and measures.clock_s is not None:
            start = datetime.fromtimestamp(measures.clock_s + measures.start_s)
        if isinstance(start, time):
            start = local_time(start, measures.clock_s)
        several_days = start is not None and measures.end_s - measures.start_s > _LONGEST_NIGHT_S
        return cls(
            measures.start_s, start.astimezone() if isinstance(start, datetime) else start, several_days
        )

    @property
    def dated(self) -> bool:
        return isinstance(self.start, datetime)

    def at(self, time_s: float) -> datetime:
        """Summer time is included. With no start, the night begins at 00:00."""
        elapsed = timedelta(seconds=round(time_s - self.start_s, 3))
        if isinstance(self.start, datetime):
            return (self.start + elapsed).astimezone(self.zone)
        return datetime.combine(_ANY_DAY, self.start or time()) + elapsed

    def time_s(self, moment: datetime) -> float:
        """When the clock shows this date and time."""
        if isinstance(self.start, datetime):
            return self.start_s + moment.replace(tzinfo=self.zone).timestamp() - self.start.timestamp()
        return self.start_s + (moment - self.at(self.start_s)).total_seconds()

    def day(self, time_s: float, weekday: bool = True) -> str:
        """`Sat 14 Mar`; or `day 2`, when the date is not known."""
        day = self.at(time_s).date()
        return short_date(day, weekday) if self.dated else f"day {(day - _ANY_DAY).days + 1}"

    def moment(self, time_s: float, seconds: bool = True) -> str:
        """The `label`, after the day if there are several."""
        return f"{self.day(time_s)}, " * self.several_days + self.label(time_s, seconds)

    def span(self, start_s: float, end_s: float, seconds: bool = True) -> str:
        end = self.label if self.day(start_s) == self.day(end_s) else self.moment
        return f"{self.moment(start_s, seconds)} to {end(end_s, seconds)}"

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
        if step_s > 3600 and self.dated:  # An hour may be added or dropped on the way.
            first, last = (self.at(time_s).replace(tzinfo=None) for time_s in (self.start_s, end_s))
            first += timedelta(seconds=-day_seconds(first.time()) % min(step_s, DAY_S))
            steps = range(int((last - first).total_seconds() // step_s) + 1)
            return np.array([self.time_s(first + timedelta(seconds=n * step_s)) for n in steps])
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
