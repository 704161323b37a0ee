"""Which of a folder's PNGs are the recording's frames, and which are copies, pictures or other streams."""

import filecmp
import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import open_image

MAX_PNG_FRAMES = 5_000_000
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[-_\s]?[ap]m(?![a-z]))?")


def find_series(folder: Path, time_in_name: Callable[[str], float]) -> tuple[list[str], list[str]]:
    """The frames' names, and those of 16-bit PNGs that are left out though they may hold depth.

    Names are grouped by their pattern, with the numbers taken out. The commonest pattern is the recording's.
    """
    patterns = defaultdict(list)
    for name in (names := set(_png_names(folder))):
        patterns[_NUMBER.sub("#", name.lower())].append(name)
    if len(patterns) < 2:
        return list(names), []
    groups = {
        pattern: kept
        for pattern, group in patterns.items()
        if not _are_pictures(folder, group)
        and (kept := sorted(name for name in group if not _is_copy(folder, name, names)))
    }
    if not groups:
        return list(names), []
    # Infrared and confidence images are 16-bit too, and come one to a frame.
    depths = {pattern: group for pattern, group in groups.items() if "depth" in pattern}
    if depths and 2 * max(map(len, depths.values())) > max(map(len, groups.values())) > 1:
        groups = depths
    usual, *others = sorted(groups, key=lambda pattern: (-len(groups[pattern]), len(pattern), pattern))
    frames, strays = groups[usual], list[str]()
    times_s = set(map(time_in_name, frames)) if others else set()
    timed = len(times_s) == len(frames) > 1 and all(map(math.isfinite, times_s))
    numbered = "#" in usual and len(frames) > 1
    for pattern in others:
        for name in groups[pattern]:
            time_s = time_in_name(name)
            if timed:
                fits = math.isfinite(time_s) and time_s not in times_s
            else:
                fits = ("#" in pattern or not numbered) and not _original(name, names)
            (frames if fits else strays).append(name)
            times_s.add(time_s)
    return frames, strays


def _png_names(folder: Path) -> list[str]:
    with os.scandir(folder) as files:
        shown = (file.name for file in files if not (file.name.startswith(".") or file.is_dir()))
        names = list(islice((name for name in shown if name.lower().endswith(".png")), MAX_PNG_FRAMES + 1))
    if len(names) > MAX_PNG_FRAMES:
        raise InputError(f"{folder} holds over {MAX_PNG_FRAMES:,} frames. Split it into several folders.")
    return names


def _are_pictures(folder: Path, group: list[str]) -> bool:
    """Whether the first few are all in colour or 8-bit grey, as previews and a colour stream are."""
    for name in sorted(group)[:3]:
        try:
            with open_image(folder / name) as image:
                if image.mode.startswith("I"):
                    return False
        except InputError:
            return False  # It is named when its turn comes.
    return True


def _original(name: str, names: Collection[str]) -> str | None:
    """The other name to which this one adds words, as `7 - Kopie`, `7 (1)` and `Copy of 7` do to `7`."""
    stem, suffix = name[:-4], name[-4:]
    breaks = (match.start() for match in re.finditer(r"[ (]|[-_.]cop", stem, re.I))
    shorter = (part + suffix for at in breaks for part in (stem[:at], stem[at + 1 :]))
    return next(filter(names.__contains__, shorter), None)


def _is_copy(folder: Path, name: str, names: Collection[str]) -> bool:
    original = _original(name, names)
    try:
        return original is not None and filecmp.cmp(folder / name, folder / original, shallow=False)
    except OSError:
        return False
