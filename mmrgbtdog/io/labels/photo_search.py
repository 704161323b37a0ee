"""Finding the photos that a label file names, though its paths may be another computer's."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote

from mmrgbtdog.io.images import PHOTO_SUFFIXES, find_photos

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")  # Label Studio's


def locate_photos(listed: Collection[Path], folders: Sequence[Path]) -> dict[Path, Path]:
    """Each listed path's photo: under the first of `folders` that has any, or else found by its name there.

    A photo that is not found gets its path under the first folder, for a later message.
    """
    for folder in folders:
        if any(os.path.isfile(folder / name) for name in listed):
            return {name: folder / name for name in listed}
    matches = (match_photos(listed, find_photos(folder)) for folder in folders if listed)
    found = next(filter(None, matches), {})
    return {name: found.get(name, folders[0] / name) for name in listed}


def match_photos(listed: Iterable[Path], photos: Sequence[Path]) -> dict[Path, Path]:
    """Pair paths by their file names, and among equal names by their last folders. Doubtful ones stay out."""
    found: dict[Path, Path] = {}
    for key in _exact_name, _loose_name:
        taken, waiting = set(found.values()), [name for name in listed if name not in found]
        theirs, ours = _by_key(waiting, key), _by_key((path for path in photos if path not in taken), key)
        for name in theirs.keys() & ours.keys():
            found |= _by_folders(theirs[name], ours[name])
    return found


def _by_key(paths: Iterable[Path], key: Callable[[Path], str]) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups


def _by_folders(theirs: list[Path], ours: list[Path], level: int = 2) -> dict[Path, Path]:
    if len(theirs) == len(ours) == 1:
        return {theirs[0]: ours[0]}

    def folder(path: Path) -> str:
        return path.parts[-level].casefold() if len(path.parts) >= level else ""

    found, their_folders, our_folders = dict[Path, Path](), _by_key(theirs, folder), _by_key(ours, folder)
    for name in their_folders.keys() & our_folders.keys() - {""}:
        found |= _by_folders(their_folders[name], our_folders[name], level + 1)
    return found


def _exact_name(path: Path) -> str:
    return unicodedata.normalize("NFC", path.name)


def _loose_name(path: Path) -> str:
    """The name as it was before an upload, in any case and format."""
    name = re.split(r"[/\\]|\?d=", unquote(path.name))[-1].partition("?")[0].casefold()
    stem = Path(name).stem if Path(name).suffix in PHOTO_SUFFIXES else name
    return re.sub(
        r"[^\w.-]", "", _UPLOAD_PREFIX.sub("", unicodedata.normalize("NFC", stem)).replace(" ", "_")
    )
