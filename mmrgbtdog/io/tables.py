"""Delimited text tables, read as spreadsheets save them."""

import csv
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mmrgbtdog.errors import InputError

_LINES_ABOVE_HEADER = 20


@dataclass(frozen=True)
class TableRow:
    """Cells by lower-case column name. `place` names the file and the line, for messages."""

    place: str
    cells: dict[str, str]

    def number(self, column: str) -> float:
        """The cell's value, with a decimal point or comma; NaN for an empty one."""
        text = self.cells[column]
        if text.lower() in ("", "na", "n/a", "#n/a", "null", "none"):
            return math.nan
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.inf
        if math.isinf(value):
            raise InputError(f"{self.place}: {column} is {text!r}. Write a plain number.")
        return value


def read_table(path: Path, columns: Sequence[str]) -> Iterator[TableRow]:
    """The rows, other than empty ones, under the first line that names all `columns`."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            header_line, delimiter, header = _find_header(path, lines, columns)
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            for row in reader:
                cells = [cell.strip() for cell in row]
                if not any(cells):
                    continue
                place = f"{path}, line {header_line + reader.line_num}"
                if any(cells[len(header) :]):
                    raise InputError(f"{place}: more cells than the header has. Check the separators.")
                cells += [""] * (len(header) - len(cells))
                yield TableRow(place, dict(zip(header, cells, strict=False)))
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file. It needs the columns {','.join(columns)}.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: not a UTF-8 text table. Save it as CSV UTF-8.") from error


def _find_header(path: Path, lines: Iterator[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, _LINES_ABOVE_HEADER), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip().lower().replace(" ", "_") for cell in cells]
            if all(names.count(column) == 1 for column in columns):
                return number, delimiter, names
    raise InputError(f"{path}: no header names each of the columns {','.join(columns)} once. Add one.")


def as_text(name: str) -> str:
    """A name as a CSV cell that no spreadsheet takes for a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
