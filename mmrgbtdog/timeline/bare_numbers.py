"""Whether a number in a name, such as `1773525600` or `221500`, is a time or a serial number."""

import re
from collections.abc import Sequence
from datetime import datetime, time
from itertools import pairwise
from statistics import median

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.named_times import find_date, read_dates
from mmrgbtdog.timeline.entry import SLACK_S, Entry, grouped, written_then

_HOUR_S, _DAY_S = 3600, 86400


def settle_bare_numbers(entries: Sequence[Entry]) -> None:
    """Keep the time of those names that other evidence bears out, and ask where there is none either way."""
    if not any(entry.name.bare for entry in entries):
        return
    for alike in grouped(entries, lambda entry: re.sub(r"\d", "#", entry.name.stem.lower())).values():
        bare = [entry for entry in alike if entry.name.bare and entry.source.start_s is None]
        if bare and not (all(entry.name.timed for entry in alike) and _are_times(bare, alike)):
            for entry in bare:
                entry.name.forget_time()


def _are_times(bare: Sequence[Entry], alike: Sequence[Entry]) -> bool:
    if len(bare) < len(alike) and not any(entry.source.start_s for entry in alike):
        return True  # 22-10-26 could be a date, but 22-10-56 beside it could not.
    name, spacings = bare[0].name, _spacings(bare)
    steps_s = [step_s for step_s, _ in spacings]
    joined = sum(abs(step_s - length_s) <= SLACK_S for step_s, length_s in spacings)
    if name.time is None and _are_unix_times(bare):
        return True
    if 2 * sum(step_s < length_s / 2 for step_s, length_s in spacings) > len(spacings) or _count_up(bare):
        return False
    if name.time and name.time.dates and (name.time.step_s == 1 or not name.date_from_folder):
        return True
    if name.time and (name.time.dates or spacings) and _only_hours_and_minutes(bare):
        return True
    if not spacings or (name.time is None and median(steps_s) > _DAY_S / 2):
        return False
    could_be_dates = name.time and _could_be_date(name.stem[name.time.first : name.time.stop])
    on_the_minute = not could_be_dates and all(step_s % 60 == 0 for step_s in steps_s)
    if name.time and name.time.step_s > 1:
        return 2 * joined >= len(spacings)
    if 2 * joined >= len(spacings) or on_the_minute:
        return True
    raise _question(bare[0])


def _value_s(entry: Entry) -> float:
    if (named := entry.name.time) is None:
        return entry.name.unix_s or 0.0
    return named.day_s + _DAY_S * min((day.toordinal() for day in named.dates.values()), default=0)


def _spacings(entries: Sequence[Entry]) -> list[tuple[float, float]]:
    """From each file to the next in its folder: the time between their numbers, and its own length."""
    spacings = []
    for series in grouped(entries, lambda entry: (entry.folders, entry.name.before)).values():
        series.sort(key=_value_s)
        steps = [(_value_s(b) - _value_s(a), a.duration_s) for a, b in pairwise(series)]
        if steps and (named := series[0].name.time) and not named.dates:  # It may run over midnight.
            steps.append((_DAY_S - sum(step_s for step_s, _ in steps), series[-1].duration_s))
            steps.remove(max(steps))
        spacings += [step for step in steps if step[0]]
    return spacings


def _count_up(entries: Sequence[Entry]) -> bool:
    """As 0001, 0002 and 0003 do."""
    if not all(times := [entry.name.time for entry in entries]):
        return False
    counts = sorted({int(one.day_s % _HOUR_S) // one.step_s for one in times if one})
    early = all(one.day_s < 3 * _HOUR_S for one in times if one)
    return early and (counts == [1] or (len(counts) > 1 and counts[-1] - counts[0] == len(counts) - 1))


def _are_unix_times(entries: Sequence[Entry]) -> bool:
    """Whether the files were written then, or a date in the path agrees."""

    def agrees(entry: Entry) -> bool:
        found = find_date("/".join(entry.source.named.parts[-4:]))
        own = datetime.fromtimestamp(_value_s(entry)).date()
        return found is not None and any(abs((day - own).days) <= 1 for day in found.dates.values())

    return written_then(entries, [*map(_value_s, entries)], 2 * _DAY_S) or all(map(agrees, entries))


def _only_hours_and_minutes(entries: Sequence[Entry]) -> bool:
    """As `23-59` and `00-01` are. `12-03` and `14-03` could be days."""
    pairs = [re.fullmatch(r"(\d\d)[-_.](\d\d)", entry.name.stem) for entry in entries]
    return all(pairs) and not all(
        pair and read_dates(("2024", *pair.groups()), ("ymd", "ydm")) for pair in pairs
    )


def _could_be_date(text: str) -> bool:
    parts = tuple(re.findall(r"\d+", text))
    return len(parts) == 3 and bool(read_dates(parts, ("ymd", "dmy", "mdy")))


def _question(entry: Entry) -> InputError:
    name = entry.name
    if name.time is None:
        reading, pattern = f"{datetime.fromtimestamp(_value_s(entry)):%Y-%m-%d %H:%M:%S} in Unix time", "%s"
    else:
        minutes, second = divmod(int(name.time.day_s), 60)
        mark = re.sub(r"\d", "", name.stem[name.time.first : name.time.stop])[:1]
        reading, pattern = f"the time {time(*divmod(minutes, 60), second)}", mark.join(("%H", "%M", "%S"))
    return InputError(
        f"{entry.source.named}: its number could be {reading}, or no time at all. "
        f"Add `name_pattern='{pattern}'` or `name_pattern='none'`."
    )
