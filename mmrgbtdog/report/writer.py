"""Everything that is written about a night's measures."""

from collections.abc import Sequence
from pathlib import Path

from mmrgbtdog.io.tables import write_table
from mmrgbtdog.report.agreement import compare
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.page import Scorer, write_page
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.summary import SUMMARY_NAME, write_summary
from mmrgbtdog.report.tables import AGREEMENT_COLUMNS, Table, agreement_tables, night_tables
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.settings import write_settings

REPORT_FILES = ("report.html", SUMMARY_NAME, "settings.csv", "tables")


def write_report(
    out_dir: Path,
    measures: Measures,
    request: ReportRequest | None = None,
    footage: Sequence[Reel] = (),
    home: Path | None = None,
) -> None:
    """Write `REPORT_FILES`, replacing any that are there. Clips are cut from `footage`.

    `home` is the folder to which the files will be moved, if they will be.
    """
    request = request or ReportRequest()
    clock, scorer = Clock.of(measures, request.start), None
    tables = night_tables(measures, clock)
    # With no scoring its tables are written empty, so that an earlier report's do not linger.
    tables |= {name: Table(columns, []) for name, columns in AGREEMENT_COLUMNS.items()}
    if person := request.scoring:
        events, times = person.place(clock, measures.end_s, footage)
        tables |= agreement_tables(compare(measures, events), events)
        scorer = Scorer(person.scoring.scorer, person.scoring.path.name, times, person.shift_s)

    csv_files = {name: out_dir / "tables" / f"{name}.csv" for name in tables}
    for name, table in tables.items():
        write_table(csv_files[name], *table)
    csv_files["settings"] = out_dir / "settings.csv"
    write_settings(csv_files["settings"], measures.settings)
    write_page(out_dir / "report.html", measures, request.name, clock, footage, tables, csv_files, scorer)
    portable = [reel.stored(out_dir, home or out_dir) for reel in footage]
    write_summary(out_dir, measures, request.name, clock, portable, tables)
