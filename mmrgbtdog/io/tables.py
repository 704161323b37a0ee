"""Tables, read as spreadsheets save them."""

import csv
import math
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.text_files import open_text
from mmrgbtdog.io.workbooks import read_sheets
from mmrgbtdog.io.written_numbers import decimal_marks, plain_text, without_grouping, written_number

MAX_LINE_CHARACTERS = 1_000_000
_LINES_ABOVE_HEADER = 100
_ROWS_SAMPLED = 500  # for the decimal mark
_BLANKS = " \t\r\n\0\x1a\xa0\u200b\u202f\u3000\ufeff"
_TOTAL, _WORD = re.compile(r"(grand )?(totals?|sum):?", re.I), re.compile(r"[^\W\d]")
# A row of units, a rule or a code fence
_NO_DATA = re.compile(r"[-\u2013#]*|```\w*|[(\[]?(s|secs?|seconds|px|pixels|m|h+:mm(:ss)?|mm:ss)[)\]]?", re.I)
_COORDS_ROW = re.compile(
    r'coords[" ]*([,;\t|])[",;\t| ]*(?:x|y|likelihood)\b|\b[xy][" ]*([,;\t|])[",;\t| ]*coords', re.I
)
_LARGEST_NUMBER = 1e19  # Unix time in nanoseconds fits, and so does its square in float32
_PlacedCells = Iterator[tuple[str, list[str]]]


@dataclass(frozen=True)
class TableRow:
    """Cells by lower-case column name. `place` names the file and the line, for messages.

    `title` holds the cells of the lines above the header, and `headings` the columns' names as written.
    """

    place: str
    cells: dict[str, str]
    title: Sequence[Sequence[str]] = ()
    headings: Mapping[str, str] = field(default_factory=dict)

    def number(self, column: str) -> float:
        """The cell's value, with a decimal point or comma; NaN for an empty one."""
        text = self.cells[column]
        try:
            value = written_number(text)
        except ValueError:
            value = math.inf
        if abs(value) > _LARGEST_NUMBER:
            raise InputError(f"{self.place}: {column} is {text!r}. Write a plain number.")
        return value


def read_table(path: Path, columns: Sequence[str], rename: Callable[[str], str] = str) -> Iterator[TableRow]:
    """The rows, other than empty ones, under the first line that names all `columns`.

    The file is delimited text or an `.xlsx`. `rename` turns other spellings of a column's name into ours.
    """
    try:
        with closing(_readings(path)) as readings:
            for separator, rows in readings:
                title: list[list[str]] = []
                for _, cells in islice(rows, _LINES_ABOVE_HEADER):
                    header = [rename("_".join(plain_text(cell).lower().split())) for cell in cells]
                    if all(header.count(column) == 1 for column in columns):
                        headings = dict(zip(header, cells, strict=True))
                        yield from _rows_below(header, tidy_rows(rows, separator), title, headings)
                        return
                    title.append(cells)
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file. It needs the columns {','.join(columns)}.") from error
    except csv.Error as error:
        raise InputError(f"{path}: not a text table. Save it as CSV.") from error
    raise InputError(f"{path}: no header names each of the columns {','.join(columns)} once. Add one.")


def _readings(path: Path) -> Generator[tuple[str, _PlacedCells], None, None]:
    """The rows of each sheet, or of the text when it is split at each separator in turn."""
    if path.suffix.lower() == ".xlsx":
        for sheet in read_sheets(path):
            yield "", ((f"{path}, row {number}", cells) for number, cells in enumerate(sheet, 1))
        return
    with open_text(path) as file:
        for separator in ",;\t|":
            file.seek(0)
            yield separator, split_lines(path, bounded_lines(path, file), separator)


def bounded_lines(path: Path, file: TextIO) -> Iterator[str]:
    """Iterating over `file` itself would read all of one that is no text into memory, as one line."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{path}: line {number} has over {MAX_LINE_CHARACTERS:,} characters. Give a table."
            )
        yield line


def coords_layout(text: str) -> tuple[str, int] | None:
    """The separator of a table with DeepLabCut's `coords` row, and 1, or -1 if its columns are reversed."""
    if not (found := _COORDS_ROW.search(text)):
        return None
    return (found[1], 1) if found[1] else (found[2], -1)


def split_lines(path: Path, lines: Iterable[str], separator: str) -> _PlacedCells:
    """Each row's cells, with its place for messages."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield f"{path}, line {reader.line_num}", cells


def tidy_rows(rows: _PlacedCells, separator: str) -> _PlacedCells:
    """The rows below a header that hold data, with no spaces around cells and no marks between thousands."""
    stripped = ((place, [cell.strip(_BLANKS) for cell in cells]) for place, cells in rows)
    filled = ((place, cells) for place, cells in stripped if _holds_data(cells))
    first = list(islice(filled, _ROWS_SAMPLED))
    marks = decimal_marks(cell for _, cells in first for cell in cells)
    for place, cells in chain(first, filled):
        yield place, [without_grouping(cell, marks, separator) for cell in cells]


def _holds_data(cells: Sequence[str]) -> bool:
    first = next(filter(None, cells), "")
    if _TOTAL.fullmatch(first):
        return any(_WORD.search(cell) for cell in cells if cell != first)
    return not all(map(_NO_DATA.fullmatch, cells))


def _rows_below(
    header: list[str], rows: _PlacedCells, title: list[list[str]], headings: dict[str, str]
) -> Iterator[TableRow]:
    written = [cell.strip(_BLANKS) for cell in headings.values()]
    for place, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(f"{place}: more cells than the header has. Check the separators.")
        cells += [""] * (len(header) - len(cells))
        if cells != written:  # Tables that were joined repeat their header.
            yield TableRow(place, dict(zip(header, cells, strict=False)), title, headings)


def as_text(name: str) -> str:
    """A name as a CSV cell that no spreadsheet takes for a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV in which text stays text, numbers have three decimals, and None and NaN are empty."""
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([_cell(value) for value in row] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return None if math.isnan(value) else f"{round(value, 3) + 0:.15g}"
    return as_text(" ".join(value.splitlines())) if isinstance(value, str) else value
