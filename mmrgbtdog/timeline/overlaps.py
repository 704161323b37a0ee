"""One camera's files that claim the same time: sub-streams, numbered parts and second exports."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from mmrgbtdog.errors import InputError
from mmrgbtdog.timeline.entry import SLACK_S, Entry, by_start, clashes, counted, grouped

_NEARLY_ALL = 0.9
_MOST_CLASHES = 2  # exports overlap now and then; more are two cameras, or two hours under one name
_PART = re.compile(r"(.*?)(part|pt|seg(?:ment)?|chunk|clip|)[-_ .]?(\d*)", re.I)


def one_stream(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """The main stream, unless it was recorded for clearly less time than a lesser one."""
    streams = grouped(entries, lambda entry: bool(entry.stream))
    if len(streams) < 2:
        return entries, []
    main_s, lesser_s = (sum(entry.duration_s or 1 for entry in streams[lesser]) for lesser in (False, True))
    if main_s >= _NEARLY_ALL * lesser_s:
        return streams[False], [f"Passed over as a sub-stream of the same camera: {counted(streams[True])}."]
    share = f"{main_s / lesser_s:.0%}"
    return streams[True], [
        f"The sub-stream was used, since the main stream covers only {share} as much time. "
        f"Passed over: {counted(streams[False])}."
    ]


def chain_parts(entries: Sequence[Entry], named: bool) -> list[str]:
    """Some recorders give every part the first one's time, and a number. Each is moved to its own start."""
    timed = [entry for entry in entries if entry.placed and entry.source.start_s is None]
    starts_s, chains = sorted({entry.start_s for entry in timed}), []
    if len(starts_s) == len(timed):
        return []
    for parts in grouped(
        timed, lambda one: (one.start_s, one.folders, one.name.before, _part(one)[1])
    ).values():
        numbers = [int(_part(entry)[3] or -1) for entry in parts]
        # Two alike in the hour that repeats may be an hour apart.
        if len(set(numbers)) == len(parts) > (2 if parts[0].or_start_s else 1):
            chains.append([entry for _, entry in sorted(zip(numbers, parts, strict=True))])
    for chain in chains:
        later_s = starts_s[bisect_right(starts_s, chain[0].start_s) :][:1]
        if later_s and chain[0].start_s + sum(entry.duration_s for entry in chain) > later_s[0] + 5 * SLACK_S:
            return []  # They do not fit one after another, so they ran side by side.
    for chain in chains:
        word, digits = _part(chain[0]).group(2, 3)
        if not (named or word or len(digits) not in (1, 2)):
            raise InputError(
                f"{chain[0].source.named} and {chain[1].source.named.name} could be parts of one recording, "
                f"or two cameras. Add `one_camera=True`, or `name_pattern='*{_mark(chain[0])}{{camera}}'`."
            )
        for before, entry in pairwise(chain):
            entry.start_s, entry.follows = (
                before.end_s + 1e-3 * (not before.duration_s),
                not before.duration_s,
            )
            entry.or_start_s = before.or_start_s and before.or_start_s + before.duration_s
    if not (later := [entry for chain in chains for entry in chain[1:]]):
        return []
    return [f"Taken as further parts of the recording whose time they bear: {counted(later)}."]


def _part(entry: Entry) -> re.Match[str]:
    match = _PART.fullmatch(entry.name.after.replace("\n", " "))
    assert match
    return match


def _mark(entry: Entry) -> str:
    return entry.name.stem.rstrip("0123456789")[-1:]


def count_once(entries: list[Entry], named: bool, sure: bool) -> tuple[list[Entry], list[str]]:
    """Leave out second exports of the same time. Ask unless the camera is `named`, or the user is `sure`."""
    if not (pairs := clashes(entries)):
        return entries, []
    whole, excerpts, again = list[Entry](), list[Entry](), list[Entry]()
    # Of two that are equally long, the smaller may be a download that broke off.
    for entry in by_start(sorted(entries, key=lambda one: (-sum(one.sizes_bytes), len(one.name.copy_mark)))):
        if not (whole and _covers(whole[-1], entry)):
            whole.append(entry)
        elif entry.source.size and entry.start_s > whole[-1].start_s + SLACK_S:
            excerpts.append(entry)  # A video's header can claim too much, so its frames will decide.
        else:
            again.append(entry)
    if named:
        pairs = clashes(whole)
    if not sure and len(pairs) > (_MOST_CLASHES if named else 0):
        first, second = pairs[0]
        raise InputError(
            f"{first.source.named} and {second} cover the same time, so they could be two cameras or one "
            "camera exported twice. Put each camera in a folder of its own, or add `one_camera=True`."
            + " If its clock went back that night, add `recorder_zone`."
            * named
        )
    notes = [f"Passed over, since another file covers the same time: {counted(again)}."] if again else []
    return whole + excerpts, notes


def _covers(earlier: Entry, entry: Entry) -> bool:
    if not entry.duration_s:
        return entry.start_s == earlier.start_s
    return entry.end_s <= earlier.end_s + min(SLACK_S, entry.duration_s / 10)
