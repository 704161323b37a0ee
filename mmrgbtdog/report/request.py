"""What a user says about a report. It is checked before any long work starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from pathlib import Path
from typing import Any, TypedDict

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.io.written_times import written_moment
from mmrgbtdog.report.clock import local_time
from mmrgbtdog.report.person import PersonScoring
from mmrgbtdog.timeline.hints import TimelineHints
from mmrgbtdog.timeline.result import Timeline

_TOGETHER_S = 60


@dataclass(frozen=True)
class ReportRequest:
    """`name` heads the report. `start` is the time of the first frame, in place of the recording's own.

    `hints` settle doubts about the recordings' names. `recordings` are sentences for the page on how the
    files were placed, and `editor` is the way from the page to the pens editor; the commands fill both in.
    """

    name: str = ""
    start: datetime | time | None = None
    scoring: PersonScoring | None = None
    hints: TimelineHints = field(default_factory=TimelineHints)
    recordings: tuple[str, ...] = ()
    dog: str = ""  # from a `pens.json`
    editor: str | None = None


def camera_requests(request: ReportRequest, timeline: Timeline) -> list[ReportRequest]:
    """The request as it applies to each camera."""
    cameras, requests = timeline.cameras, []
    clocks_s = [camera.clock_s for camera in cameras if camera.clock_s]
    if request.scoring:
        refuse_several(timeline, "scoring")
    if request.start and clocks_s and max(clocks_s) - min(clocks_s) > _TOGETHER_S:
        refuse_several(timeline, "start")
    for camera in cameras:
        start = request.start or (camera.start if isinstance(camera.start, time) else None)
        name = ", ".join(filter(None, (request.name, camera.name))) if len(cameras) > 1 else request.name
        start = local_time(start, camera.clock_s) if isinstance(start, time) else start
        requests.append(replace(request, name=name, start=start, recordings=camera.notes))
    return requests


def refuse_several(timeline: Timeline, option: str) -> None:
    if len(cameras := timeline.cameras) > 1:
        raise InputError(
            f"`{option}` fits one camera, and these are {len(cameras)}, such as {cameras[0].name} and "
            f"{cameras[1].name}. Leave it out, and then give it with one camera's folder of results."
        )


class ReportOptions(TypedDict, total=False):
    """The keywords that `analyse_night` and `make_report` share. `make_report` explains them."""

    name: str
    start: str | datetime | time | None
    scoring: str | Path | None
    scoring_names: Mapping[str, str]
    scoring_times: str | None
    scoring_shift: float
    scoring_subject: str | None
    name_pattern: str | None
    date_order: str | None
    recorder_zone: str | None
    repeated_hour: str | None
    one_camera: bool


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
    hints: dict[str, Any] = {key: value for key, value in options.items() if hasattr(request.hints, key)}
    return ReportRequest(
        options.get("name") or request.name,
        (read_start(start) if isinstance(start, str) else start) if start else request.start,
        PersonScoring(read_scoring(Path(path)), *how) if path else request.scoring,
        replace(request.hints, **hints),
    )


def read_start(text: str) -> datetime | time:
    """A time of day, with or without a date and a time zone."""
    forms = "Write 22:00, 10pm, '2026-03-14 22:00' or '2026-03-14 22:00+01:00'."
    try:
        start, other = written_moment(text), written_moment(text, day_first=True)
    except ValueError as error:
        raise InputError(f"`start` {text!r} is not a time of day. {forms}") from error
    if start != other:
        raise InputError(f"`start` {text!r} could be in {start:%B} or {other:%B}. {forms}")
    if isinstance(start, time):
        return start
    first, second = (datetime.fromtimestamp(start.replace(fold=n).timestamp()).astimezone() for n in (0, 1))
    if first != second:
        offsets = " or ".join(f"'{start:%Y-%m-%d %H:%M}{one:%z}'" for one in (first, second))
        raise InputError(f"`start` {text!r} falls in a change of the clocks. Write {offsets}.")
    return first
