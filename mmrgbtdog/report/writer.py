"""Everything that is written about a night's measures."""

from collections.abc import Sequence
from pathlib import Path

from mmrgbtdog.io.tables import write_table
from mmrgbtdog.report.agreement import compare
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.page import Scorer, write_page
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.summary import write_summary
from mmrgbtdog.report.tables import AGREEMENT_COLUMNS, Table, agreement_tables, night_tables
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.settings import write_settings

PAGE_NAME, SETTINGS_NAME, TABLES_FOLDER = "report.html", "settings.csv", "tables"


def write_report(
    out_dir: Path,
    measures: Measures,
    request: ReportRequest | None = None,
    footage: Sequence[Reel] = (),
    homes: Sequence[Path] = (),
) -> None:
    """Write the page, the summary, the settings and the tables. Clips are cut from `footage`.

    `homes` are the folders whose files will end up beside these, as `Job.homes` gives them.
    """
    request = request or ReportRequest()
    clock, scorer = Clock.of(measures, request.start), None
    tables = night_tables(measures, clock)
    # With no scoring its tables are written empty, so that every report has the same files.
    tables |= {name: Table(columns, []) for name, columns in AGREEMENT_COLUMNS.items()}
    if person := request.scoring:
        events, times = person.place(clock, measures.end_s, footage)
        tables |= agreement_tables(compare(measures, events), events)
        scorer = Scorer(person.scoring.scorer, person.scoring.path.name, times, person.shift_s)

    csv_files = {name: out_dir / TABLES_FOLDER / f"{name}.csv" for name in tables}
    for name, table in tables.items():
        write_table(csv_files[name], *table)
    csv_files["settings"] = out_dir / SETTINGS_NAME
    write_settings(csv_files["settings"], measures.settings)
    write_page(out_dir / PAGE_NAME, measures, request, clock, footage, tables, csv_files, scorer)
    portable = [reel.stored(out_dir, *homes) for reel in footage]
    write_summary(out_dir, measures, request, clock, portable, tables)
