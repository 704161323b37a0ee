"""The hour that comes twice when clocks go back: which of a camera's files are from the second time."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise

from mmrgbtdog.errors import InputError
from mmrgbtdog.timeline.entry import SLACK_S, Entry, by_start, clashes, grouped, written_then
from mmrgbtdog.timeline.hints import TimelineHints

_NEAR_S = 3 * 3600


def settle_repeated_hours(entries: Sequence[Entry], hints: TimelineHints) -> tuple[list[Entry], list[str]]:
    """The files that are kept, each with its one start, and what was decided."""
    notes, omitted = [], set[Entry]()
    for unsure in grouped((one for one in by_start(entries) if one.or_start_s), lambda one: one.day).values():
        near = by_start(one for one in entries if abs(one.start_s - unsure[0].start_s) < _NEAR_S)
        night = f"The clocks went back on {unsure[0].day:%d %B %Y}."
        if hints.repeated_hour == "omit":
            omitted.update(unsure)
            notes.append(f"{night} The {len(unsure):,} files of the repeated hour were left out, as asked.")
            continue
        readings = {one: (one.start_s, one.or_start_s or 0.0) for one in unsure}
        for evidence, later in _readings(unsure, [one for one in near if not one.or_start_s], hints):
            for entry, starts_s in readings.items():
                entry.start_s, entry.or_start_s = starts_s[entry in later], None
            if hints.repeated_hour or not any(a in readings or b in readings for a, b in clashes(near)):
                notes.append(
                    f"{night} Of the repeated hour's files, {len(unsure) - len(later):,} are from before the "
                    f"change and {len(later):,} from after it, {evidence}."
                )
                break
            for entry, starts_s in readings.items():
                entry.start_s, entry.or_start_s = starts_s
        else:
            raise _question(unsure[0])
    return [entry for entry in entries if entry not in omitted], notes


def _readings(
    unsure: Sequence[Entry], sure: Sequence[Entry], hints: TimelineHints
) -> Iterator[tuple[str, set[Entry]]]:
    """Each kind of evidence, the strongest first, and the files that it puts in the second hour."""
    if hints.repeated_hour:
        yield "as given", set(unsure) if hints.repeated_hour == "second" else set()
    if len({bool(entry.name.fields.get("summer")) for entry in (*unsure, *sure)}) > 1:
        yield "by the DST in their names", {entry for entry in unsure if not entry.name.fields.get("summer")}
    later = {entry for entry in unsure if written_then([entry], [entry.or_start_s or 0.0])}
    starts_s = [entry.or_start_s or 0.0 if entry in later else entry.start_s for entry in (*unsure, *sure)]
    if written_then([*unsure, *sure], starts_s):
        yield "by when they were written", later
    if later := _after_the_step_back(unsure):
        yield "by the numbers in their names", later
    if (joined := _unbroken_run(unsure, sure)) is not None:
        yield "by how they join up", joined


def _after_the_step_back(entries: Sequence[Entry]) -> set[Entry]:
    """In the order of a counter, times rise, fall once and rise again."""
    numbers = {entry: [int(digits) for digits in re.findall(r"\d+", entry.name.rest)] for entry in entries}
    order = sorted(entries, key=numbers.__getitem__)
    steps = [
        [b - a for a, b in zip(numbers[x], numbers[y], strict=False) if a != b] for x, y in pairwise(order)
    ]
    falls = [place for place, (a, b) in enumerate(pairwise(order), 1) if b.start_s <= a.start_s]
    return set(order[falls[0] :]) if len(falls) == 1 and all(step == [1] for step in steps) else set()


def _unbroken_run(unsure: Sequence[Entry], sure: Sequence[Entry]) -> set[Entry] | None:
    """The files that are left once the recording has been followed, with no gap, into the first hour."""
    before = [entry for entry in sure if entry.start_s < unsure[0].start_s]
    if not before:
        return None
    left, end_s = list(unsure), before[-1].end_s
    while joining := [entry for entry in left if abs(entry.start_s - end_s) <= SLACK_S]:
        # A recorder that finds a name taken adds a number to it.
        joining.sort(key=_name_length)
        if len(joining) > 1 and _name_length(joining[0]) == _name_length(joining[1]):
            return None
        left.remove(joining[0])
        end_s = joining[0].end_s
    if len(left) == len(unsure):
        return None
    if not left:  # If more follows, a recorder may have written the second hour over the first.
        return set() if len(before) == len(sure) else None
    return set(left) if abs((left[0].or_start_s or 0.0) - end_s) <= SLACK_S else None


def _name_length(entry: Entry) -> int:
    return len(entry.source.named.name)


def _question(entry: Entry) -> InputError:
    first, second = (datetime.fromtimestamp(s or 0).astimezone() for s in (entry.start_s, entry.or_start_s))
    return InputError(
        f"{entry.source.named}: the clocks went back that night, so it could start at {first:%H:%M %Z} or an "
        f"hour later, at {second:%H:%M %Z}. Add `repeated_hour='first'` or `repeated_hour='second'`; "
        "if there are files of both hours, `repeated_hour='omit'`."
    )
