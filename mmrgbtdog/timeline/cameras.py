"""Which recordings are one camera's.

Words in folders and beside a name's time, tags such as `ch01`, and serial numbers tell cameras apart. Other
numbers are taken for counters, unless they explain why two files cover the same time.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import accumulate

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.named_times import find_date, find_date_and_time
from mmrgbtdog.timeline.entry import Entry, clashes, grouped
from mmrgbtdog.timeline.words import camera_tags, plain_words, tag_words, take_stream

Words = tuple[str, ...]
MAX_CAMERAS = 256
_COUNTER_SHARE = 0.75
_FEW = 8


def by_name(entries: Sequence[Entry]) -> dict[Words, list[Entry]]:
    """The cameras that names, folders and serial numbers tell apart, under the words that do so."""
    in_folders = _folder_words(entries)
    # A folder names a camera only beside another that does.
    if len(set(filter(None, in_folders.values()))) < 2:
        in_folders = {one: tuple(filter(camera_tags, words)) for one, words in in_folders.items()}
    in_names = _name_words(entries)
    labels = _without_counters({one: (*in_folders[one], *in_names[one]) for one in entries})
    serials = {entry.source.serial for entry in entries} - {None}
    for entry in entries:
        if serial := entry.source.serial:
            labels[entry] = tuple(filter(camera_tags, labels[entry])) + (serial,) * (len(serials) > 1)
    cameras = grouped(entries, lambda entry: _key(labels[entry]))
    if len(cameras) > MAX_CAMERAS:
        first, second, *_ = (files[0] for files in cameras.values())
        raise InputError(
            f"{first} and {second} seem to be from two of {len(cameras):,} cameras. Give at most "
            f"{MAX_CAMERAS}, or say which part of a name is the camera with `name_pattern`."
        )
    return {tuple(dict.fromkeys(labels[files[0]])): files for files in cameras.values()}


@lru_cache(4096)
def _key(words: Words) -> Hashable:
    """`Pen 4` is `pen04`, and `pen4/pen4_...` is too."""
    return tuple(dict.fromkeys(camera_tags(word) or word.casefold() for word in words))


@lru_cache(4096)
def _undated(folder: str) -> str:
    found = find_date_and_time(folder) or find_date(folder)
    rest = _undated(f"{folder[: found.first]} {folder[found.stop :]}") if found else folder
    return take_stream(re.sub(r"(?<!\d)20\d\d[-_]?[01]\d(?:\d{4})?(?!\d)", " ", rest))[0]


def own_folders(entry: Entry) -> tuple[str, ...]:
    """Less those that a recorder's scheme has read."""
    return entry.folders[: max(len(entry.folders) - entry.name.folders, 0)]


def _folder_words(entries: Sequence[Entry]) -> dict[Entry, Words]:
    words: dict[Entry, Words] = {}
    for folders, files in grouped(entries, own_folders).items():
        kept: list[str] = []
        for folder in folders:
            its = plain_words(_undated(folder))
            if not all(map(str.isdecimal, its)) or not all(_is_time(word, files) for word in its):
                kept += its
        words |= dict.fromkeys(files, tuple(kept))
    return words


def _is_time(number: str, entries: Sequence[Entry]) -> bool:
    """Whether a folder's number can be the year, month, day or hour of all its files."""

    def fits(entry: Entry) -> bool:
        if not entry.placed:
            return True
        if entry.name.time and int(number) == entry.name.time.day_s // 3600:
            return True
        when = datetime.fromtimestamp(max(entry.start_s, 2 * 86400))
        day = entry.day or when.date()
        return int(number) in (day.year, day.month, day.day, (day - timedelta(days=1)).day, when.hour)

    return all(map(fits, entries))


def _name_words(entries: Sequence[Entry]) -> dict[Entry, Words]:
    """Only a recorder's names are sure to hold the camera's. Those that people give may say anything."""
    words: dict[Entry, Words] = {}
    tags = {camera_tags(entry.name.rest) for entry in entries}
    # `pen4_walk` beside `sleep` makes no second camera.
    tags_count = all(tags) or len(tags) > 2
    for alike in grouped(entries, lambda entry: entry.name.before).values():
        endings = [[word for word in plain_words(one.name.after) if not word.isdecimal()] for one in alike]
        with_ids = sum(any(map(_is_id, ending)) for ending in endings)
        for entry, ending in zip(alike, endings, strict=True):
            name = entry.name
            if camera := name.fields.get("camera"):
                words[entry] = (camera,)
            elif name.timed and entry.source.start_s is None:
                ids = 2 * with_ids >= len(alike)
                kept = (word for word in ending if camera_tags(word) or not (ids or _is_id(word)))
                words[entry] = (*plain_words(name.before), *kept)
            else:
                words[entry] = tag_words(name.rest) if tags_count else ()
    return words


def _is_id(word: str) -> bool:
    return not camera_tags(word) and any(map(str.isdecimal, word))


def _without_counters(labels: dict[Entry, Words]) -> dict[Entry, Words]:
    """A number that is new in nearly every file counts files, not cameras."""

    def is_number(entry: Entry, word: str) -> bool:
        channel = re.fullmatch(r"[A-Z]\d\d?", word)  # as Hikvision's D01 is
        return _is_id(word) and not channel and word != entry.name.fields.get("camera")

    def form(entry: Entry) -> Words:
        return tuple(re.sub(r"\d+", "#", word) if is_number(entry, word) else word for word in labels[entry])

    kept = {}
    for its_form, alike in grouped(labels, form).items():
        counters = set()
        for place in (place for place, word in enumerate(its_form) if "#" in word):
            values = {labels[entry][place] for entry in alike}
            padded = len(values) > _FEW and all(re.search(r"\d{3}", value) for value in values)
            if len(values) > 1 and (len(values) > _COUNTER_SHARE * len(alike) or padded):
                counters.add(place)
        for entry in alike:
            words = (
                re.sub(r"\d", "", w) if place in counters else w for place, w in enumerate(labels[entry])
            )
            kept[entry] = tuple(filter(None, words))
    return kept


def by_overlap(entries: list[Entry], named: bool) -> dict[Words, list[Entry]]:
    """The fewest cameras in which no two files cover the same time, if some part of their paths gives them.

    If the camera is `named` beyond doubt, only folders can split it.
    """
    if not (before := len(clashes(entries))):
        return {(): entries}
    steps = sorted(
        step for one in entries if one.placed for step in ((one.start_s, 1), (one.end_s + 1e-3, -1))
    )
    most = min(max(*accumulate(step for _, step in steps), len(entries) // 2), MAX_CAMERAS)
    splits = (grouped(entries, part) for part in _parts(entries, named))
    fitting = (
        split
        for split in splits
        if 1 < len(split) <= most and sum(len(clashes(files)) for files in split.values()) <= before // 10
    )
    return min(fitting, key=len, default={(): entries})


def _parts(entries: Sequence[Entry], named: bool) -> Iterator[Callable[[Entry], Words]]:
    def pieces(entry: Entry) -> Words:
        return () if named else tuple(re.findall(r"[^\W_]+", entry.name.rest))

    def folders(entry: Entry) -> Words:
        return tuple(filter(None, (_undated(folder).strip() for folder in own_folders(entry))))

    for parts in folders, pieces:
        for place in range(max(len(parts(entry)) for entry in entries)):
            yield lambda entry, parts=parts, place=place: parts(entry)[place : place + 1]  # type: ignore[misc]
    yield folders
    yield lambda entry: (*folders(entry), *(re.sub(r"\d+$", "", piece) for piece in pieces(entry)))
    yield lambda entry: (*folders(entry), *pieces(entry))
