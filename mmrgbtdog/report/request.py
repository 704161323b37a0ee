"""What a user says about a report. It is checked before any long work starts."""

from dataclasses import dataclass
from datetime import datetime, time

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.written_times import clock_time
from mmrgbtdog.report.person import PersonScoring


@dataclass(frozen=True)
class ReportRequest:
    """`name` heads the report. `start` is the time of the first frame, in place of the recording's own."""

    name: str = ""
    start: datetime | time | None = None
    scoring: PersonScoring | None = None


def read_start(text: str) -> datetime | time:
    """A time of day, with or without a date."""
    forms = "Write 22:00, 10pm or '2026-03-14 22:00'."
    try:
        start, other = clock_time(text), clock_time(text, day_first=True)
    except ValueError as error:
        raise InputError(f"--start {text!r} is not a time of day. {forms}") from error
    if start != other:
        raise InputError(f"--start {text!r} could be in {start:%B} or {other:%B}. {forms}")
    return start
