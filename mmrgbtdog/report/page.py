"""`report.html`: one file, with no scripts and nothing to fetch, so that it also works in a mail preview."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mmrgbtdog.depth.overlay import LEGEND
from mmrgbtdog.pages.data_uris import csv_uri, photo_uri
from mmrgbtdog.pages.writer import write_html
from mmrgbtdog.report import wording
from mmrgbtdog.report.clips import MAX_CLIPS, cut_clips
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.days import Totals, night_hours, split_days
from mmrgbtdog.report.floor import SHADES, FloorMap
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.pictures import Projector
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.tables import Table, mean_speed
from mmrgbtdog.report.timeline import TimelineChart, draw_timeline
from mmrgbtdog.welfare.measures import SEEN, Measures

_VIEW_PIXELS = 640
_NOT_PICTURED = ("not_recorded", "left_out")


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
    projector = Projector(footage, clock)
    timeline = draw_timeline(measures, clock) if measures.duration_s else None
    write_html(
        path,
        "mmrgbtdog.report",
        "report.html",
        wording.FILTERS,
        LABELS=wording.LABELS,
        MEANINGS=wording.MEANINGS,
        REPEATS=wording.REPEATS,
        STATE_ORDER=wording.STATE_ORDER,
        SEEN=SEEN,
        SHADES=SHADES,
        MAX_CLIPS=MAX_CLIPS,
        DEPTH_LEGEND=LEGEND,
        csv_uri=lambda table: csv_uri(csv_files[table]),
        name=request.name,
        recordings=request.recordings,
        editor=request.editor,
        night=measures,
        unit="metres" if measures.unit == "m" else measures.unit,
        totals=Totals.of(measures),
        states_s=measures.states_s,
        speed=mean_speed(measures),
        clock=clock,
        night_hours=night_hours(measures.settings),
        days=[(period, Totals.of(part)) for period, part in split_days(measures, clock)],
        tables=tables,
        timeline=timeline,
        floor=FloorMap.of(measures) if measures.occupancy.seconds.any() else None,
        projector=projector,
        view=_view(measures, projector),
        stills=_stills(timeline, projector) if timeline else {},
        clips=cut_clips(measures.bouts, projector),
        scorer=scorer,
    )


def _view(measures: Measures, projector: Projector) -> tuple[float, str] | None:
    """The time and picture of the middle of the longest spell, with the dog in it if it was ever seen."""
    spells = [spell for spell in measures.timeline if spell.state not in _NOT_PICTURED]
    best = sorted(spells, key=lambda spell: (spell.state in SEEN, spell.end_s - spell.start_s))[-1:]
    shown = projector.show([(spell.start_s + spell.end_s) / 2 for spell in best], _VIEW_PIXELS)
    return next(((time_s, photo_uri(rgb, 75)) for time_s, rgb in shown), None)


def _stills(timeline: TimelineChart, projector: Projector) -> dict[str, str]:
    """By the key of a mark, the picture of its middle."""
    lanes = [lane for lane in timeline.lanes if lane.state not in (*_NOT_PICTURED, "bout")]
    middles_s = {mark.key: (mark.start_s + mark.end_s) / 2 for lane in lanes for mark in lane.marks}
    stills = projector.stills(middles_s.values())
    return {key: stills[time_s] for key, time_s in middles_s.items() if time_s in stills}
