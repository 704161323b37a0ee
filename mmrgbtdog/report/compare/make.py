"""`mmrgbtdog compare`: one page and one table of dogs by nights."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import time
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from tqdm import tqdm

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.tables import write_table
from mmrgbtdog.io.written_times import written_moment
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.pages.data_uris import csv_uri
from mmrgbtdog.pages.writer import write_html
from mmrgbtdog.report import wording
from mmrgbtdog.report.clock import day_seconds
from mmrgbtdog.report.compare.dogs import TRENDS, DogNights, rank_dogs, rests_least
from mmrgbtdog.report.compare.nights import UNDATED, gather_nights
from mmrgbtdog.report.compare.results import Result, by_dog, find_results
from mmrgbtdog.report.compare.trend import FEWEST_NIGHTS
from mmrgbtdog.report.days import night_hours
from mmrgbtdog.report.tables import TOTALS_COLUMNS, Table, totals_row
from mmrgbtdog.report.writer import PAGE_NAME
from mmrgbtdog.welfare.settings import Settings, read_settings

COMPARE_PAGE, COMPARE_TABLE = "compare.html", "compare.csv"
_PERIODS = ("night", "day", UNDATED)


class CompareResult(NamedTuple):
    """`rows` are those of `compare.csv`. `notes` are the page's cautions; `skipped` is what is left out."""

    rows: list[dict[str, Any]]
    notes: list[str]
    skipped: list[str]


def compare_results(
    results: Paths,
    out: str | Path,
    *,
    name: str = "",
    night: str | None = None,
    settings: Settings | str | Path | None = None,
    overwrite: bool = False,
) -> CompareResult:
    """`mmrgbtdog compare`: which dog rests least, and whether that is changing.

    Args:
        results: Folders that `make_report` or `analyse_night` wrote, or folders that hold such.
        out: The folder for `compare.html` and `compare.csv`.
        name: The dog of those results that name none. Without it, each is a dog of its own.
        night: Its hours, such as "22:00-06:00", in place of those in the settings.
        settings: The thresholds, or a `settings.csv`. By default those that all the results share.
        overwrite: Replace an earlier comparison. Only new and changed results are measured again.

    Returns:
        The table's `rows`, the page's `notes`, and a line for each folder that was `skipped`.

    Example:
        `mmrgbtdog.compare_results(["monday", "tuesday"], "week").rows[0]["rest_percent_of_seen"]`
    """
    paths, out_dir = as_paths(results), Path(out)
    found, skipped = find_results(paths)
    if not found:
        raise InputError(skipped[0] if skipped else "No results were given. Name a folder of them.")
    dogs, notes = by_dog(found, " ".join(name.split()))
    shared = {result.settings for result in found}
    if settings is None and len(shared) > 1:
        notes.append("The reports used different settings, so all are measured here with the default ones.")
    settings = read_settings(Path(settings)) if isinstance(settings, str | Path) else settings
    settings = _with_night(settings or (shared.pop() if len(shared) == 1 else Settings()), night)
    files = [COMPARE_PAGE, COMPARE_TABLE]
    with Job(out_dir, "compare", results=files, inputs=paths, overwrite=overwrite, reuse=True) as job:
        nights, cautions = {}, dict[str, list[str]]()
        for dog, own in tqdm(dogs.items(), unit="dog", disable=None, delay=2):
            gathered = gather_nights(job, own, settings)
            nights[dog], cautions = gathered.nights, cautions | gathered.cautions
            notes += gathered.notes
            skipped += gathered.skipped
        every = [night for its in nights.values() for night in its]
        if not every:
            raise InputError(
                skipped[-1] if skipped else f"{paths[0]} holds no recorded time. Give other results."
            )
        metres = not np.isnan([night.distance_m for night in every]).any()
        ranked = {period: its for period in _PERIODS if (its := rank_dogs(nights, period, metres))}
        table = _table(ranked)
        write_table(job.folder / COMPARE_TABLE, *table)
        write_html(
            job.folder / COMPARE_PAGE,
            "mmrgbtdog.report",
            "compare.html",
            wording.FILTERS,
            FEWEST_NIGHTS=FEWEST_NIGHTS,
            ranked=ranked,
            rests_least=rests_least,
            dates=sorted({night.day for night in every if night.day}),
            rough=any(night.rough for night in every),
            metres=metres,
            notes=notes,
            left_out=len(skipped),
            cautions=cautions,
            settings=settings,
            night_hours=night_hours(settings),
            link=lambda result: _link(result, out_dir),
            csv_uri=lambda _: csv_uri(job.folder / COMPARE_TABLE),
        )
        job.finish()
    return CompareResult(table.records(), notes, skipped)


def _with_night(settings: Settings, night: str | None) -> Settings:
    if night is None:
        return settings
    with suppress(ValueError):
        texts = (text.strip() for text in re.split(r"-|\N{EN DASH}| to ", night))
        start, end = (written_moment(text + ":00" * text.isdigit()) for text in texts)
        if isinstance(start, time) and isinstance(end, time):
            return replace(
                settings, night_starts_h=day_seconds(start) / 3600, night_ends_h=day_seconds(end) / 3600
            )
    raise InputError(f"`night` {night!r} is not two times of day. Write 22:00-06:00 or 10pm-6am.")


def _table(ranked: Mapping[str, Sequence[DogNights]]) -> Table:
    trends = [f"{name}_trend{part}" for name in TRENDS for part in ("", "_per_day", "_low", "_high")]
    columns = ("dog", "date", "period", *TOTALS_COLUMNS, "not_compared_because", *trends, "pen", "results")
    rows = [
        (
            *(dog.name, night.day and night.day.isoformat(), period),
            *totals_row(night.totals, night.distance_m, night.totals.distance),
            night.doubt,
            *(part for one in dog.trends.values() for part in (one.verdict, one.slope, one.low, one.high)),
            "; ".join(dict.fromkeys(result.pen for result in night.results if result.pen)),
            "; ".join(result.label for result in night.results),
        )
        for period, dogs in ranked.items()
        for dog in dogs
        for night in dog.nights
    ]
    return Table(columns, rows)


def _link(result: Result, out_dir: Path) -> str:
    page = (result.folder / PAGE_NAME).resolve()
    with suppress(ValueError):  # on another drive
        return quote(os.fsencode(Path(os.path.relpath(page, out_dir.resolve())).as_posix()))
    return page.as_uri()
