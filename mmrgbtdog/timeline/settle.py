"""From a heap of recordings to cameras on a clock, before anything is detected."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from itertools import takewhile
from pathlib import PurePath

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import natural_order
from mmrgbtdog.timeline.bare_numbers import settle_bare_numbers
from mmrgbtdog.timeline.cameras import Words, by_name, by_overlap, own_folders
from mmrgbtdog.timeline.clocks import cross_midnight, set_starts
from mmrgbtdog.timeline.copies import find_copies
from mmrgbtdog.timeline.entry import Entry, counted, grouped
from mmrgbtdog.timeline.hints import TimelineHints
from mmrgbtdog.timeline.names import read_name
from mmrgbtdog.timeline.overlaps import chain_parts, count_once, one_stream
from mmrgbtdog.timeline.placing import is_clock_unset, place
from mmrgbtdog.timeline.repeated_hour import settle_repeated_hours
from mmrgbtdog.timeline.result import CameraTimeline, Timeline
from mmrgbtdog.timeline.sources import Source
from mmrgbtdog.timeline.words import camera_tags, take_stream

# The results' own folders, and the names that Windows keeps for devices.
_RESERVED = re.compile(r"tables|tracks|con|prn|aux|nul|com\d|lpt\d", re.I)
_LONGEST_NAME = 60


def settle_timeline(
    sources: Sequence[Source],
    hints: TimelineHints | None = None,
    start: datetime | time | None = None,
    skipped: Sequence[str] = (),
) -> Timeline:
    """Settle which recordings are one camera's, which are copies, and their order, clock and gaps.

    Args:
        sources: from `timeline.sources`. Those with no time stay in this order.
        start: when the user says that the recording began. It only settles doubts, and moves no clock.
        skipped: a line for each file that did not open.

    Returns:
        The cameras, in order of name. A time that fits two readings raises `InputError`, which names both.

    Example:
        >>> sources, skipped = video_sources(sorted(Path("cctv").rglob("*.mp4")))
        >>> for camera in settle_timeline(sources, skipped=skipped).cameras:
        ...     print(camera.name, camera.start, len(camera.recordings), camera.gaps_s)
    """
    hints = hints or TimelineHints()
    if not sources:
        raise InputError(skipped[0] if skipped else "There is no recording. Name one.")
    entries = _entries(sources, hints)
    originals = find_copies(entries)
    entries = [entry for entry in entries if entry not in originals]
    settle_bare_numbers(entries)
    date_orders = set_starts(entries, hints, start)
    groups: dict[Words, list[Entry]] = {(): entries} if hints.one_camera else by_name(entries)
    strays = _take_strays(groups)

    cameras = []
    for words, files, notes in _cameras(groups, hints, start):
        own = set(files)
        if copies := [copy for copy, original in originals.items() if original in own]:
            notes.append(f"Passed over as a copy of {originals[copies[0]]}: {counted(copies)}.")
        notes += [f"Dates were read {order}." for order in {date_orders.get(one) for one in files} if order]
        cameras.append((words, place(files, hints, notes)))
    if not cameras:
        raise InputError("Every file is from the repeated hour. Leave out `repeated_hour`, or say which.")
    lines = [
        f"{entry.source.path}: its name does not tell the date and time, as the others' do. "
        "Rename it, give it on its own, or add `name_pattern='none'`."
        for entry in strays
    ]
    return Timeline(_named(cameras), (*skipped, *lines))


def _entries(sources: Sequence[Source], hints: TimelineHints) -> list[Entry]:
    parents = [source.named.parts[:-1] for source in sources]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*set(parents), strict=False))))
    entries = []
    for source, parent in zip(sources, parents, strict=True):
        entries.append(entry := Entry(source, read_name(source.named, hints), parent[shared:]))
        streams = (entry.name.stream, *(take_stream(folder)[1] for folder in own_folders(entry)))
        entry.stream = next((stream for stream in streams if stream is not None), None)
    given = hints.scheme
    if given and not any(one.name.scheme == given or one.name.fields.get("camera") for one in entries):
        example = PurePath(*sources[0].named.parts[-1 - str(hints.name_pattern).count("/") :])
        raise InputError(
            f"`name_pattern` {hints.name_pattern!r} fits no name, such as {example}. Correct it."
        )
    return entries


def _certainty(entry: Entry) -> int:
    return entry.placed + (entry.dated and not is_clock_unset(entry)) * 2 + is_clock_unset(entry)


def _take_strays(groups: dict[Words, list[Entry]]) -> list[Entry]:
    """Remove the few files whose names tell less than their neighbours'. Many make a camera of their own."""
    dated = [one for files in groups.values() for one in files if one.placed and one.source.start_s is None]
    best = {folders: max(map(_certainty, files)) for folders, files in grouped(dated, own_folders).items()}
    strays = []
    for words, files in list(groups.items()):
        by_names = any(one.placed and one.source.start_s is None for one in files)
        own = max(map(_certainty, files)) if by_names else 0
        odd = [one for one in files if _certainty(one) < (own or (not words and best.get(one.folders, 0)))]
        if not odd or (len(odd) == len(files) and len(odd) > len(dated)):
            continue
        leaving = set(odd)
        groups[words] = [one for one in files if one not in leaving]
        if len(odd) <= len(dated):
            strays += odd
        else:
            groups[(*words, "undated")] = odd
        if not groups[words]:
            del groups[words]
    return strays


def _cameras(
    groups: dict[Words, list[Entry]], hints: TimelineHints, start: datetime | time | None
) -> Iterator[tuple[Words, list[Entry], list[str]]]:
    """The words that name each camera, its files, and what was decided about them."""
    for words, files in groups.items():
        sure = hints.one_camera
        tagged = sure or any(map(camera_tags, words)) or all(map(_names_its_camera, files))
        files, stream_notes = one_stream(files)
        cross_midnight(files, hints, start)
        sizes = grouped(files, lambda entry: entry.source.size)
        for size, alike in sizes.items():
            size_words = (f"{size[0]}x{size[1]}",) if size and len(sizes) > 1 else ()
            size_notes = ["Pictures of other sizes are measured apart."] * bool(size_words)
            part_notes = chain_parts(alike, tagged)
            for more, own in ({(): alike} if sure else by_overlap(alike, tagged)).items():
                own, hour_notes = settle_repeated_hours(own, hints)
                if all(entry.placed for entry in own):
                    own, notes = count_once(own, tagged or bool(words), sure)
                    hour_notes += notes
                if own:
                    yield (
                        (*words, *more, *size_words),
                        own,
                        stream_notes + size_notes + part_notes + hour_notes,
                    )


def _names_its_camera(entry: Entry) -> bool:
    return bool(entry.source.serial or entry.name.fields.get("camera"))


def _named(cameras: Sequence[tuple[Words, CameraTimeline]]) -> tuple[CameraTimeline, ...]:
    wanted = []
    for words, _ in cameras:
        numbered = {re.sub(r"\d", "", word) for word in words if re.search(r"\d", word)}
        wanted.append("_".join(word for word in dict.fromkeys(words) if word not in numbered))
    named = (replace(one, name=name) for (_, one), name in zip(cameras, folder_names(wanted), strict=True))
    return tuple(sorted(named, key=lambda camera: natural_order(camera.name)))


def folder_names(wanted: Sequence[str], kind: str = "camera") -> list[str]:
    """A name for each that is fit for a folder, and unlike the others. A lone one may be empty."""
    named: dict[str, str] = {}
    for text in wanted:
        name = re.sub(r"[^\w-]+", "_", text)[:_LONGEST_NAME].strip("_-")
        if len(wanted) > 1 and (not name or _RESERVED.fullmatch(name)):
            name = f"{kind}_{name}".strip("_")
        names = (f"{name}_{count}" if count > 1 else name for count in range(1, len(wanted) + 1))
        name = next(one for one in names if one.casefold() not in named)  # Many file systems ignore case.
        named[name.casefold()] = name
    return list(named.values())
