"""The ways in which a scoring's times can be read. Only the recording can tell some of them apart."""

import re
from collections.abc import Callable, Sequence
from datetime import time
from functools import partial
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.written_numbers import written_number
from mmrgbtdog.io.written_times import DATE_SERIALS, Moment, clock_time, date_of_serial, elapsed_s

_TWO_FIELDS, _PADDED = re.compile(r"\d+:\d\d"), re.compile(r"((\d{2,4}):\d\d):00(?:\.0+)?")
_NUMBER = re.compile(r"\d+(?:[.,](\d+))?")
_HOURS_HIDDEN = re.compile(r"[0-5]\d:[0-5]\d[.,]\d")
_NAMES_A_UNIT = re.compile(r"(?<![a-z])(s|secs?|seconds|mm:ss)(?![a-z])", re.I)
_LONGEST_SERIAL_SPAN_DAYS = 14


class TimeReading(NamedTuple):
    """Each row's start and stop. `kind` is `elapsed` or `clock`.

    A `rival` reads as a time of day what looks like seconds. If both fit the recording, neither is assumed.
    """

    kind: str
    moments: list[tuple[Moment, Moment]]
    rival: bool = False


def restore_times(cells: Sequence[str], headings: Sequence[str]) -> list[str]:
    """The `cells`, each under its heading, as they were before a spreadsheet changed their form."""
    cells = [
        f"{cell}:00" if re.search("h:mm(?!:)", heading, re.I) and _TWO_FIELDS.fullmatch(cell) else cell
        for cell, heading in zip(cells, headings, strict=True)
    ]
    # A spreadsheet takes m:ss for h:mm. It shows 23:50 as it was typed, but 24:10 as 24:10:00.
    if any(map(_TWO_FIELDS.fullmatch, cells)):
        padded = map(_PADDED.fullmatch, cells)
        return [m[1] if m and int(m[2]) >= 24 else cell for cell, m in zip(cells, padded, strict=True)]
    return cells if names_a_unit(headings) else _from_days(cells)


def names_a_unit(headings: Sequence[str]) -> bool:
    return any(map(_NAMES_A_UNIT.search, set(headings)))


def _from_days(cells: list[str]) -> list[str]:
    """A time whose cell has lost its format shows as days: 0.916667, or 46095.916667 with its date."""
    numbers = [_NUMBER.fullmatch(cell) for cell in cells]
    if not all(numbers) or (decimals := max(len(number[1] or "") for number in numbers if number)) < 4:
        return cells
    days, digits = [written_number(cell) for cell in cells], max(0, min(decimals - 6, 2))
    if max(days) < 2:
        parts = (divmod(round(86400 * day, digits), 60) for day in days)
        # Sums run past 1 at midnight, which a clock does not.
        return [
            f"{m // 60 % 24:02.0f}:{m % 60:02.0f}:{s:0{digits + 2 + bool(digits)}.{digits}f}"
            for m, s in parts
        ]
    if DATE_SERIALS[0] < min(days) and max(days) < min(
        DATE_SERIALS[1], min(days) + _LONGEST_SERIAL_SPAN_DAYS
    ):
        return [date_of_serial(day, digits).isoformat(" ") for day in days]
    return cells


def hours_may_be_hidden(cells: Sequence[str]) -> bool:
    """Excel saves any time with tenths of a second as mm:ss.0, and so drops its hours."""
    return all(map(_HOURS_HIDDEN.fullmatch, cells))


def _time_of_day(hours: str, minutes: str) -> time:
    return time() if (int(hours), int(minutes)) == (24, 0) else time(int(hours), int(minutes))


def _military(text: str) -> time:
    """`2215`; and `15` for 00:15, since a spreadsheet drops the zeros."""
    if not re.fullmatch(r"\d{1,4}", text):
        raise ValueError(text)
    return _time_of_day(text.zfill(4)[:2], text.zfill(4)[2:])


def _dotted(text: str) -> time:
    """`22.15`; and `22.1` for 22:10, likewise."""
    if not (match := re.fullmatch(r"(\d\d?)(?:[.,](\d\d?))?", text)):
        raise ValueError(text)
    return _time_of_day(match[1], (match[2] or "").ljust(2, "0"))


def typed_readings(cells: Sequence[str], places: Sequence[str], unit_named: bool) -> list[TimeReading]:
    """Each reading that suits all of `cells`, which are a start and a stop for each of `places`."""
    readers: list[tuple[str, Callable[[str], Moment], bool]] = [
        ("elapsed", elapsed_s, False),
        ("clock", clock_time, False),
        ("clock", partial(clock_time, day_first=True), False),
    ]
    if hours_may_be_hidden(cells):
        del readers[1:]
    if not unit_named and any(re.fullmatch(r"\d{4}", cell) for cell in cells):
        readers.append(("clock", _military, True))
    if not unit_named and any(re.fullmatch(r"\d\d?[.,]\d\d?", cell) for cell in cells):
        readers.append(("clock", _dotted, True))
    readings, failures = [], []
    for kind, read, rival in readers:
        moments = []
        try:
            for text in cells:
                moments.append(read(text))
        except ValueError:
            failures.append(len(moments))
        else:
            readings.append(TimeReading(kind, list(zip(moments[::2], moments[1::2], strict=True)), rival))
    if not readings:
        text = cells[max(failures)]
        raise InputError(
            f"{places[max(failures) // 2]}: {repr(text) if text else 'an empty cell'} is not a time. "
            "Write all times in seconds, as h:mm:ss from the start, or as times of day."
        )
    # Nobody writes 15 seconds as 0015.
    if readings[-1].rival and any(re.fullmatch(r"0\d{3}", cell) for cell in cells):
        return readings[-1:]
    return readings
