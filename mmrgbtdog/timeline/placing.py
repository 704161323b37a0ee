"""One camera's settled files as a `CameraTimeline`, with the account of how they were placed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

from mmrgbtdog.io.named_times import find_date, find_unix_time
from mmrgbtdog.timeline.entry import SLACK_S, Entry, by_start, step_s
from mmrgbtdog.timeline.hints import DATE_ORDERS, NO_TIMES, TimelineHints
from mmrgbtdog.timeline.result import CameraTimeline, PlacedRecording


def is_clock_unset(entry: Entry) -> bool:
    """A recorder that has lost its clock counts from 1970, 1980 or 2000."""
    return entry.day is not None and (entry.day.year <= 1980 or f"{entry.day:%Y%m}" == "200001")


def place(entries: Sequence[Entry], hints: TimelineHints, notes: Sequence[str]) -> CameraTimeline:
    """By their starts if all have one, and otherwise one after another."""
    camera = _by_clock(entries, hints) if all(one.placed for one in entries) else _in_turn(entries, hints)
    count, last = len(camera.recordings), camera.recordings[-1]
    extent = f"{count:,} file{'s' * (count > 1)}"
    if isinstance(camera.start, datetime):
        extent += f", from {camera.start:%Y-%m-%d %H:%M:%S %Z}"
        if last.duration_s:
            extent += f" to {camera.at(camera.ends_s[-1]):%Y-%m-%d %H:%M:%S %Z}"
    elif camera.start:
        extent += f", from {camera.start:%H:%M:%S} on an unknown date"
    if gaps_s := camera.gaps_s:
        total = timedelta(seconds=round(sum(end_s - start_s for start_s, end_s in gaps_s)))
        extent += f", with {len(gaps_s):,} gap{'s' * (len(gaps_s) > 1)} of {total} in all"
    heading = [f"{extent}."] if count > 1 or camera.start else []
    return replace(camera, size=entries[0].source.size, notes=(*heading, *camera.notes, *notes))


def _by_clock(entries: Sequence[Entry], hints: TimelineHints) -> CameraTimeline:
    entries = by_start(entries)
    first, recordings, end_s, shared_s = entries[0], [], 0.0, 0.0
    for entry in entries:
        start_s = entry.start_s - first.start_s
        # A name with no seconds only tells the minute in which its file starts.
        start_s = end_s if step_s(entry) > 1 and 0 < end_s - start_s < step_s(entry) else start_s
        shared_s += min(end_s - start_s, entry.duration_s) if end_s - start_s > SLACK_S else 0
        recordings.append(PlacedRecording(entry.source.path, start_s, entry.source.duration_s, entry.follows))
        end_s = max(end_s, start_s + entry.duration_s)
    origins = Counter(_origin(entry, hints) for entry in entries)
    notes = [f"Times are from {' and '.join(origin for origin, _ in origins.most_common(3))}."]
    notes += [f"Files overlap by {timedelta(seconds=round(shared_s))} in all, which counts once."] * (
        shared_s > 0
    )
    start: datetime | time | None = (datetime.min + timedelta(seconds=first.start_s % 86400)).time()
    cautions = []
    if is_clock_unset(first):
        start, cautions = None, [f"The recorder's clock was not set: {first} is dated {first.day:%Y}."]
    elif first.dated:
        start = datetime.fromtimestamp(first.start_s).astimezone()
    return CameraTimeline("", tuple(recordings), start, None, tuple(notes), tuple(cautions))


def _origin(entry: Entry, hints: TimelineHints) -> str:
    name = entry.name
    if entry.source.start_s is not None:
        return "the recordings' own clock"
    where = f"the names ({name.scheme.recorder})" if name.scheme else "the names"
    if name.time is None:
        return f"{where}, as Unix time"
    if not entry.day:
        return where
    where += " and their folders' dates" * name.date_from_folder
    zone = name.time.zone.replace("Z", "UTC") if len(name.time.zone) == 1 else name.time.zone
    return f"{where}, read in {zone or hints.recorder_zone or 'local time'}"


def _in_turn(entries: Sequence[Entry], hints: TimelineHints) -> CameraTimeline:
    chaptered = all("take" in entry.name.fields for entry in entries)
    if chaptered:
        folders = {
            folder: place for place, folder in enumerate(dict.fromkeys(one.folders for one in entries))
        }
        entries = sorted(entries, key=lambda one: (folders[one.folders], *_take(one)))
    elif entries[0].source.size:
        entries = _by_date(entries)
    recordings, start_s = [], 0.0
    for entry in entries:
        recordings.append(PlacedRecording(entry.source.path, start_s, entry.source.duration_s, True))
        start_s += entry.duration_s
    first, count = entries[0], len(entries)
    notes = []
    if (scheme := first.name.scheme) and scheme.no_clock:
        notes.append(f"{scheme.no_clock}, so its name gives no clock.")
    if not first.placed and find_unix_time(first.name.stem) and hints.name_pattern != NO_TIMES:
        notes.append(
            f"Nothing shows that the number in {first} is a time. If it is, give the name pattern %s."
        )
    if count > 1:
        order = "of GoPro's chapters" if chaptered else "of their names" if first.source.size else "given"
        shown = ", ".join(map(str, entries if count < 5 else [first, entries[1], "...", entries[-1]]))
        notes.append(f"They are in the order {order}: {shown}.")
    cautions = []
    if count > 1 and not (chaptered and len({_take(entry)[0] for entry in entries}) == 1):
        which = f"names of the {count:,} videos" if first.source.size else f"{count:,} recordings"
        cautions.append(
            f"The {which} do not all tell the time, so each was taken to start when the one before it ends. "
            "Any breaks between them are missing from the times."
        )
    return CameraTimeline("", tuple(recordings), None, None, tuple(notes), tuple(cautions))


def _by_date(entries: Sequence[Entry]) -> Sequence[Entry]:
    """12-31-2025 comes before 01-01-2026. They stay as they are unless their dates have just one reading."""
    dates = {one: found.dates if (found := find_date(one.name.stem)) else {} for one in entries}
    orders = [order for order in DATE_ORDERS if all(order in its for its in dates.values())]
    return sorted(entries, key=lambda entry: dates[entry][orders[0]]) if len(orders) == 1 else entries


def _take(entry: Entry) -> tuple[int, int]:
    return int(entry.name.fields["take"] or 0), int(entry.name.fields.get("chapter") or 0)
