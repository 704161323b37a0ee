"""A recording while its place is being settled, and what several steps ask about it."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from mmrgbtdog.timeline.names import FileName
from mmrgbtdog.timeline.sources import Source

SLACK_S = 2.0  # names and headers round
_WRITTEN_WITHIN_S = 120
_CLASH_SHARE = 0.4
Key = TypeVar("Key", bound=Hashable)


@dataclass(slots=True, eq=False)
class Entry:
    """`folders` are those under the one that holds all the recordings.

    `start_s` is Unix time, or seconds from a midnight if there is no `day`. `or_start_s` is its second
    reading in the hour that repeats. One that `follows` starts when the one before it ends.
    """

    source: Source
    name: FileName
    folders: tuple[str, ...]
    day: date | None = None
    start_s: float = math.nan
    or_start_s: float | None = None
    follows: bool = False
    stream: int | None = None

    def __str__(self) -> str:
        return "/".join((*self.folders, self.source.named.name))

    @property
    def placed(self) -> bool:
        return not math.isnan(self.start_s)

    @property
    def dated(self) -> bool:
        return self.day is not None or self.name.unix_s is not None or self.source.start_s is not None

    @property
    def duration_s(self) -> float:
        return self.source.duration_s or 0.0

    @property
    def sizes_bytes(self) -> tuple[int, ...]:
        return tuple(path.stat().st_size if path.is_file() else 0 for path in self.source.content)

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s


def grouped(entries: Iterable[Entry], key: Callable[[Entry], Key]) -> dict[Key, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return dict(groups)


def by_start(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.start_s, -entry.duration_s))


def clashes(entries: Iterable[Entry]) -> list[tuple[Entry, Entry]]:
    """Pairs that share more time than one camera's consecutive files do, as with a pre-recording buffer."""
    pairs, longest = [], None
    for entry in by_start(one for one in entries if one.placed and one.or_start_s is None):
        if longest:
            shared_s = min(longest.end_s, entry.end_s) - entry.start_s
            much_s = max(_CLASH_SHARE * min(longest.duration_s, entry.duration_s), step_s(entry) + 0.5)
            if entry.start_s == longest.start_s or shared_s > much_s:
                pairs.append((longest, entry))
        if not longest or entry.end_s > longest.end_s:
            longest = entry
    return pairs


def step_s(entry: Entry) -> int:
    """How coarse its time is."""
    return entry.name.time.step_s if entry.name.time and entry.source.start_s is None else 1


def written_then(entries: Sequence[Entry], starts_s: Sequence[float], within_s: float = 0) -> bool:
    """Whether all the creation tags, or all the times of change, lie inside recordings that start so."""
    within_s = within_s or _WRITTEN_WITHIN_S
    return any(
        all(
            (written_s := entry.source.written_s[kind]) is not None
            and -within_s < written_s - start_s < entry.duration_s + within_s
            for entry, start_s in zip(entries, starts_s, strict=True)
        )
        for kind in range(2)
    )


def counted(entries: Sequence[Entry]) -> str:
    """`a.mp4`, or `a.mp4 and 3 more`."""
    return str(entries[0]) + f" and {len(entries) - 1:,} more" * (len(entries) > 1)
