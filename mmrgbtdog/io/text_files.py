"""Text in whichever encoding an editor or a spreadsheet saved it."""

import locale
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

_SAMPLE_BYTES = 2**20
# Excel's plain CSV is in its computer's code page. A few accents fit many pages about as well, so each
# encoding has a head start on the library's measure of mess. Valid UTF-8 is never anything else.
_HEAD_STARTS = {"cp1252": 0.1, "cp1251": 0.0, "cp932": 0.0, "utf_16": 0.0}
_HEAD_STARTS |= {locale.getpreferredencoding(False): 0.2, "utf_8": 200.0}


def open_text(path: Path) -> TextIO:
    """Open for reading, with line ends as they are. A byte that fits no character becomes U+FFFD."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample[: (sample.rfind(b"\n") + 1) // 2 * 2]  # not in the middle of a character
    matches = from_bytes(sample, cp_isolation=list(_HEAD_STARTS), threshold=100)
    fitting = [(match.chaos, name) for match in matches for name in match.could_be_from_charset]
    _, encoding = min(
        ((mess - _HEAD_STARTS.get(name, 0), name) for mess, name in fitting), default=(0, "utf_8")
    )
    return path.open(encoding="utf-8-sig" if encoding == "utf_8" else encoding, errors="replace", newline="")


def read_text(path: Path) -> str:
    """The whole of a file, as `open_text` reads it."""
    with open_text(path) as file:
        return file.read()
