"""Numbers as people and spreadsheets write them, in any country."""

import math
import re
import unicodedata
from collections.abc import Iterable

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014")
_UNIT = re.compile(r"(?<=\d) ?(s|secs?|px)$", re.I)
_SIGNS = str.maketrans({"\u2212": "-", "\u2013": "-", ",": "."})
_GROUPED = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([,. '\u2019\xa0\u202f])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?")
_DECIMAL = re.compile(r"[-+\u2212]?[\d.,]*([.,])\d+")


def plain_text(text: str) -> str:
    """Texts that look the same become the same: no odd spaces, widths or invisible characters."""
    if not (text.isascii() and text.isprintable()):
        shown = (c for c in unicodedata.normalize("NFKC", text) if c.isprintable() or c.isspace())
        text = "".join(shown)
    return " ".join(text.split())


def written_number(text: str) -> float:
    """The value, with a decimal point or comma; NaN where it is marked as missing. Otherwise ValueError."""
    try:
        return float(text)
    except ValueError:
        text = _UNIT.sub("", plain_text(text).removeprefix("'"))
        return math.nan if text.lower() in _MISSING else float(text.translate(_SIGNS))


def _could_be_a_decimal(grouped: re.Match[str]) -> bool:
    return grouped[1] in ".," and not (grouped[2] or grouped[3])


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell uses for decimals beyond doubt, as `1,234` does not."""
    marks = set()
    for cell in cells:
        if grouped := _GROUPED.fullmatch(cell):
            marks |= {grouped[3][0]} if grouped[3] else set()
        elif decimal := _DECIMAL.fullmatch(cell):
            marks.add(decimal[1])
    return marks


def without_grouping(cell: str, marks: set[str], separator: str) -> str:
    """A cell with no marks between its thousands. The table's decimal `marks` tell what `1,234` is.

    Where they do not, the cell becomes a question, which whoever needs its number shows in an error.
    """
    if not (grouped := _GROUPED.fullmatch(cell)):
        return cell
    whole = cell.replace(grouped[1], "")
    other_mark = "." if grouped[1] == "," else ","
    if not _could_be_a_decimal(grouped) or (marks == {other_mark} and separator != other_mark):
        return whole
    if grouped[1] == separator and separator not in marks:
        return f"{cell} ({whole} or {cell.replace(',', '.')}?)"
    return cell
