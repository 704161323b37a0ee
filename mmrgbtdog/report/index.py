"""`index.html`, which leads to the reports of several pens or cameras."""

from collections.abc import Mapping
from pathlib import Path

from mmrgbtdog.pages.writer import write_html
from mmrgbtdog.report import wording
from mmrgbtdog.report.summary import read_particulars, read_summary
from mmrgbtdog.report.writer import PAGE_NAME


def write_index(path: Path, folders: Mapping[str, Path]) -> None:
    """`folders` hold the results, by the names that they will have beside `path`."""
    pens = [
        {**read_summary(folder), "folder": name, "start": read_particulars(folder).start}
        for name, folder in folders.items()
    ]
    write_html(path, "mmrgbtdog.report", "index.html", wording.FILTERS, pens=pens, PAGE_NAME=PAGE_NAME)
