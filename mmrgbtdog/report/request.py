"""What a user says about a report. It is checked before any long work starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import TypedDict

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.io.written_times import clock_time
from mmrgbtdog.report.person import PersonScoring


@dataclass(frozen=True)
class ReportRequest:
    """`name` heads the report. `start` is the time of the first frame, in place of the recording's own."""

    name: str = ""
    start: datetime | time | None = None
    scoring: PersonScoring | None = None


class ReportOptions(TypedDict, total=False):
    """The keywords that `analyse_night` and `make_report` share. `make_report` explains them."""

    name: str
    start: str | datetime | time | None
    scoring: str | Path | None
    scoring_names: Mapping[str, str]
    scoring_times: str | None
    scoring_shift: float
    scoring_subject: str | None


def read_request(options: ReportOptions, request: ReportRequest | None = None) -> ReportRequest:
    """`options`, read and checked. What they leave out is taken from `request`."""
    if unknown := options.keys() - ReportOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    request, start, path = request or ReportRequest(), options.get("start"), options.get("scoring")
    how = (
        options.get("scoring_names", {}),
        options.get("scoring_times"),
        options.get("scoring_shift", 0.0),
        options.get("scoring_subject"),
    )
    if any(how) and not path:
        raise InputError("An option for a scoring was given with no scoring. Add `scoring`.")
    return ReportRequest(
        options.get("name") or request.name,
        (read_start(start) if isinstance(start, str) else start) if start else request.start,
        PersonScoring(read_scoring(Path(path)), *how) if path else request.scoring,
    )


def read_start(text: str) -> datetime | time:
    """A time of day, with or without a date."""
    forms = "Write 22:00, 10pm or '2026-03-14 22:00'."
    try:
        start, other = clock_time(text), clock_time(text, day_first=True)
    except ValueError as error:
        raise InputError(f"`start` {text!r} is not a time of day. {forms}") from error
    if start != other:
        raise InputError(f"`start` {text!r} could be in {start:%B} or {other:%B}. {forms}")
    return start
