"""What one file's path says: its time, and the words that are left to name its camera."""

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath

from mmrgbtdog.io.named_times import (
    NamedTime,
    find_date,
    find_date_and_time,
    find_time_of_day,
    find_unix_time,
    read_dates,
    read_day_s,
)
from mmrgbtdog.timeline.hints import NO_TIMES, TimelineHints
from mmrgbtdog.timeline.schemes import SCHEMES, Scheme, compiled
from mmrgbtdog.timeline.words import camera_tags, plain_words, take_stream, without_copy_mark

_SUFFIX = re.compile(r"\.(?:[a-z][a-z0-9]{1,4}|264|265|3gp|3g2)$", re.I)
_DATE_FOLDERS_UP = 5


@dataclass(slots=True)
class FileName:
    """`stem` lacks the suffix and any `copy_mark`. `before` and `after` are what stands round the time.

    The time is `time` or else `unix_s`; a `bare` one might be any number. `folders` counts those of the path
    that a `scheme` has read. `stream` is 0 for a main stream and 1 for a lesser one, where it is named.
    """

    stem: str
    copy_mark: str = ""
    before: str = ""
    after: str = ""
    time: NamedTime | None = None
    unix_s: float | None = None
    bare: bool = False
    date_from_folder: bool = False
    scheme: Scheme | None = None
    fields: dict[str, str | None] = field(default_factory=dict)
    folders: int = 0
    stream: int | None = None

    @property
    def timed(self) -> bool:
        return self.time is not None or self.unix_s is not None

    @property
    def rest(self) -> str:
        return f"{self.before} {self.after}"

    def forget_time(self) -> None:
        self.before, self.after, self.time, self.unix_s, self.bare = self.stem, "", None, None, False


def read_name(path: PurePath, hints: TimelineHints) -> FileName:
    """By the user's pattern, else by a recorder's scheme, else from whatever date and time it holds."""
    stem, copy_mark = without_copy_mark(_SUFFIX.sub("", path.name))
    name, folders = FileName(stem, copy_mark, before=stem), path.parts[:-1]
    camera = None
    if hints.scheme and _read_scheme(name, folders, hints.scheme) and not name.timed:
        name, camera = FileName(stem, copy_mark, before=stem), name.fields["camera"]
    if not (name.scheme or any(_read_scheme(name, folders, scheme) for scheme in SCHEMES)):
        _read_freely(name, folders)
    if hints.name_pattern == NO_TIMES:
        name.forget_time()
    if camera:
        name.scheme, name.fields["camera"] = name.scheme or hints.scheme, camera
    if stream := name.fields.get("stream"):
        name.stream = int(stream.upper() != "M")
    else:
        (name.before, first), (name.after, second) = take_stream(name.before), take_stream(name.after)
        name.stream = first if second is None else second
    return name


def _read_scheme(name: FileName, folders: tuple[str, ...], scheme: Scheme) -> bool:
    pattern, depth = compiled(scheme)
    text = "/".join((*folders[-depth:], name.stem)) if depth else name.stem
    if not (match := pattern.search(text)):
        return False
    fields = match.groupdict()
    if unix := fields.get("unix"):
        name.unix_s = float(f"{unix}.{fields.get('fraction') or 0}")
    elif "hour" in fields:
        if "year" in fields:
            dates = read_dates(match.group("year", "month", "day"), ("ymd",))
        else:
            dates = found.dates if (found := find_date(name.stem) or _folders_date(folders)) else {}
        if math.isnan(day_s := read_day_s(fields)) or ("year" in fields and not dates):
            return False
        zone, step_s = fields.get("zone") or scheme.zone, 1 if fields.get("second") else 60
        name.time = NamedTime(0, 0, dates, day_s, zone, step_s)
    name.before, name.after = text[: match.start()], text[match.end() :]
    name.scheme, name.fields, name.folders = scheme, fields, depth
    return True


def _read_freely(name: FileName, folders: tuple[str, ...]) -> None:
    text = name.stem
    if not (found := find_date_and_time(text)):
        if day := find_date(text):
            text = name.before = _blanked(text, day)
        if unix := find_unix_time(text):
            name.unix_s, name.bare = unix[1], True
            name.before, name.after = text[: unix[0].start()], text[unix[0].end() :]
        elif folders and (own := _folders_time(folders[-1])) and not _tells_time(text):
            name.time, name.before, name.after = own, "", text
        elif found := find_time_of_day(text):
            name.date_from_folder = not day
            day = day or _folders_date(folders)
            found = found._replace(dates=day.dates, first=found.first) if day else found
    if found:
        name.time, name.bare = found, found.bare
        name.before, name.after = text[: found.first], text[found.stop :]
        if end := find_date_and_time(name.after):
            name.after = _blanked(name.after, end)


def _tells_time(text: str) -> bool:
    return bool((found := find_time_of_day(text)) and not found.bare)


def _blanked(text: str, found: NamedTime) -> str:
    return f"{text[: found.first]} {text[found.stop :]}"


@lru_cache(1024)
def _folders_date(folders: tuple[str, ...]) -> NamedTime | None:
    """The nearest date above a file. It may be spread over folders, as in 2026/03/14."""
    tails = ("/".join(folders[-count:]) for count in range(1, _DATE_FOLDERS_UP + 1))
    return next(filter(None, (find_date_and_time(tail) or find_date(tail) for tail in tails)), None)


@lru_cache(1024)
def _folders_time(folder: str) -> NamedTime | None:
    """A folder's time is its files' only if it says no more than the camera: others are times of export."""
    found = find_date_and_time(folder)
    if found and not found.bare:
        rest = _blanked(folder, found)
        if not plain_words(rest) or (camera_tags(rest) and len(plain_words(rest)) <= 2):
            return found
    return None
