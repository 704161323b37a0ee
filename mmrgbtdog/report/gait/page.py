"""`gait.html`: one file, with no scripts and nothing to fetch."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mmrgbtdog.gait.curves import FRONT_JOINTS, REAR_JOINTS
from mmrgbtdog.gait.measures import VIEW_MARGIN
from mmrgbtdog.pages.data_uris import data_uri
from mmrgbtdog.pages.writer import write_html
from mmrgbtdog.report.gait import charts, wording
from mmrgbtdog.report.gait.summary import PAGE_NAME
from mmrgbtdog.report.gait.tables import TABLE_FILES


def write_page(
    folder: Path, clips: Sequence[dict[str, Any]], filmstrips: Sequence[list], skipped: Sequence[str]
) -> None:
    """The tables must be in `folder` already, since the page carries them."""
    measured = [clip for clip in clips if not clip["reason"]]
    write_html(
        folder / PAGE_NAME,
        "mmrgbtdog.report.gait",
        "gait.html",
        filters=[wording.findings, wording.leg_words, charts.footfall_diagrams],
        clips=clips,
        measured=measured,
        filmstrips=filmstrips,
        skipped=skipped,
        cautions=wording.unlike_clips(measured),
        in_metres=all(clip["speed_m_s"] is not None for clip in measured),
        curve_chart=partial(charts.curve_chart, measured),
        csv_uri=lambda name: data_uri("text/csv;charset=utf-8", (folder / TABLE_FILES[name]).read_bytes()),
        JOINTS={"front": FRONT_JOINTS, "rear": REAR_JOINTS},
        VIEW_MARGIN=VIEW_MARGIN,
        MOST_STRETCHES=charts.MOST_STRETCHES,
    )
