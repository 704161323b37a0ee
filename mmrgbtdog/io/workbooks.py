"""Excel workbooks, read as rows of text."""

import warnings
import zipfile
import zlib
from collections.abc import Sequence
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError

MAX_WORKBOOK_BYTES = 100_000_000  # unpacked
_ROWS = 1_048_576  # all that Excel has
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, SyntaxError, TypeError, ValueError, OSError)


def read_sheets(path: Path) -> list[list[list[str]]]:
    """The rows of each sheet of an `.xlsx`. A formula gives its stored result."""
    import openpyxl  # slow to import, and seldom needed

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions that it does not keep
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) <= MAX_WORKBOOK_BYTES:
                sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
                for sheet in sheets:
                    sheet.reset_dimensions()  # some programs state a wrong size
                return [[_row_text(row) for row in islice(sheet.rows, _ROWS)] for sheet in sheets]
        except _DAMAGE as error:
            raise InputError(f"{path}: not a readable .xlsx workbook. Save it again, or as CSV.") from error
    raise InputError(f"{path}: unpacks to over {MAX_WORKBOOK_BYTES / 1e6:g} MB. Save the table as CSV.")


def _row_text(cells: Sequence[Any]) -> list[str]:
    filled = max((index + 1 for index, cell in enumerate(cells) if cell.value is not None), default=0)
    return [_cell_text(cell) for cell in cells[:filled]]


def _cell_text(cell: Any) -> str:
    value = cell.value
    # A typed 1:30 is stored as an hour and a half, whichever was meant, so it is given as it was typed.
    if isinstance(value, time) and cell.number_format in ("h:mm", "hh:mm") and not value.second:
        return f"{value.hour}:{value.minute:02}"
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return "" if value is None else str(value)
