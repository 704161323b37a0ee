"""`report.html`: one file, with no scripts and nothing to fetch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from mmrgbtdog import __version__
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.pages.data_uris import data_uri
from mmrgbtdog.report import wording
from mmrgbtdog.report.clips import MAX_CLIPS, cut_clips
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.floor import SHADES, FloorMap
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.tables import Table, mean_speed
from mmrgbtdog.report.timeline import draw_timeline
from mmrgbtdog.welfare.measures import ACTIVITIES, Measures


class Scorer(NamedTuple):
    """Whose scoring was compared, and how its times were read."""

    name: str
    file_name: str
    times: str
    shift_s: float


def write_page(
    path: Path,
    measures: Measures,
    request: ReportRequest,
    clock: Clock,
    footage: Sequence[Reel],
    tables: Mapping[str, Table],
    csv_files: Mapping[str, Path],
    scorer: Scorer | None,
) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("mmrgbtdog.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for function in wording.duration, wording.percent, wording.amount, wording.two_decimals:
        templates.filters[function.__name__] = function
    templates.globals.update(
        LABELS=wording.LABELS,
        MEANINGS=wording.MEANINGS,
        REPEATS=wording.REPEATS,
        csv_uri=lambda table: data_uri("text/csv;charset=utf-8", csv_files[table].read_bytes()),
    )
    page = templates.get_template("report.html").stream(
        ACTIVITIES=ACTIVITIES,
        SHADES=SHADES,
        MAX_CLIPS=MAX_CLIPS,
        version=__version__,
        name=request.name,
        recordings=request.recordings,
        night=measures,
        states_s=measures.states_s,
        speed=mean_speed(measures),
        clock=clock,
        tables=tables,
        timeline=draw_timeline(measures, clock) if measures.duration_s else None,
        floor=FloorMap.of(measures) if measures.occupancy.seconds.any() else None,
        filmed=bool(footage),
        clips=cut_clips(measures, footage),
        scorer=scorer,
    )
    with atomic_path(path) as partial:
        page.dump(str(partial), encoding="utf-8", errors="replace")
