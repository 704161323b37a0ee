"""Files that hold a recording a second time."""

import hashlib
import re
from collections.abc import Hashable, Sequence
from functools import lru_cache

from mmrgbtdog.timeline.entry import Entry, grouped
from mmrgbtdog.timeline.words import camera_tags

_SAMPLES, _SAMPLE_BYTES = 8, 4096
_SAME_LENGTH_S = 0.5


def find_copies(entries: Sequence[Entry]) -> dict[Entry, Entry]:
    """Each copy's original. Equal files whose names give other times, numbers or cameras are no copies."""
    originals: dict[Entry, Entry] = {}
    for same_size in grouped(entries, lambda entry: entry.sizes_bytes).values():
        if len(same_size) > 1:
            originals |= _equal_files(sorted(same_size, key=_least_like_a_copy))
    rest = (entry for entry in entries if entry not in originals)
    for namesakes in grouped(rest, lambda one: (one.folders, one.name.stem.lower())).values():
        if len(namesakes) > 1:
            best, *others = sorted(namesakes, key=_best_picture)
            originals |= {other: best for other in others if _is_conversion(other, best)}
    return originals


def _equal_files(entries: Sequence[Entry]) -> dict[Entry, Entry]:
    content, originals = lru_cache(None)(_content), dict[Entry, Entry]()
    for namesakes in grouped(entries, _identity).values():
        if len(namesakes) > 1:
            for first, *others in grouped(namesakes, content).values():
                originals |= dict.fromkeys(others, first)
    if any(map(_may_be_renamed, rest := [entry for entry in entries if entry not in originals])):
        for first, *others in grouped(rest, content).values():
            renamed = (one for one in others if _may_be_renamed(one) and _form(one) != _form(first))
            originals |= {one: first for one in renamed if _tags(one) <= _tags(first)}
    return originals


def _identity(entry: Entry) -> Hashable:
    """What a copy's name keeps."""
    name = entry.name
    if entry.source.start_s is not None:
        return _tags(entry), entry.source.start_s
    when = name.time and (tuple(name.time.dates.values()), name.time.day_s)
    return _tags(entry), when, name.fields.get("camera"), name.stem.lower()


def _may_be_renamed(entry: Entry) -> bool:
    return entry.source.unique and not (entry.name.timed or entry.name.scheme)


def _form(entry: Entry) -> str:
    return re.sub(r"\d+", "#", entry.name.stem.lower())


def _tags(entry: Entry) -> frozenset[tuple[str, str]]:
    return camera_tags("/".join((*entry.folders, entry.name.rest)))


def _is_conversion(other: Entry, best: Entry) -> bool:
    """`walk.mov` beside `walk.mp4`, or `walk - Copy.mp4` with new tags. `walk (2).mp4` may be another."""
    numbered = any(re.fullmatch(r"[ (\d)]+", one.name.copy_mark) for one in (other, best))
    lengths_s = other.duration_s, best.duration_s
    same_clock = other.source.start_s == best.source.start_s
    return same_clock and not numbered and min(lengths_s) > max(max(lengths_s) - _SAME_LENGTH_S, 0)


def _least_like_a_copy(entry: Entry) -> tuple[object, ...]:
    name = entry.name
    return (
        not (name.timed or name.scheme),
        len(name.copy_mark),
        -len(_tags(entry)),
        len(entry.folders),
        len(name.stem),
    )


def _best_picture(entry: Entry) -> tuple[int, ...]:
    width, height = entry.source.size or (0, 0)
    return -width * height, -sum(entry.sizes_bytes), len(entry.name.copy_mark)


def _content(entry: Entry) -> Hashable:
    """A hash of samples, since reading all of a night would take long."""
    hashed = hashlib.sha256()
    for path, size in zip(entry.source.content, entry.sizes_bytes, strict=True):
        try:
            with path.open("rb", buffering=0) as file:
                for sample in range(_SAMPLES):
                    file.seek(max(size - _SAMPLE_BYTES, 0) * sample // (_SAMPLES - 1))
                    hashed.update(file.read(_SAMPLE_BYTES))
        except OSError:  # Its reader will say so.
            return entry
    return (hashed.digest(), entry.source.duration_s) if entry.source.content else entry
