"""`pens.json`: where each pen lies in a camera's picture, and what is known of it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import time
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.json_object import read_json_object
from mmrgbtdog.io.written_times import written_moment
from mmrgbtdog.welfare.floor import Floor

FORMAT, FORMAT_VERSION = "mmrgbtdog.pens", 1
MAX_PENS, MAX_ZONES, MAX_OUTLINE_POINTS = 200, 16, 200
SMALLEST_PEN_PX = 32
SAME_SHAPE = 0.02  # of two pictures' aspect ratios
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")  # control characters, and halves of others

Outline = tuple[tuple[float, float], ...]


class Zone(NamedTuple):
    name: str
    outline_px: Outline


@dataclass(frozen=True)
class PenLayout:
    """One pen, in the pixels of an upright picture of `picture_size`, or of any size if that is None.

    `camera` is the name of the camera that shows it, where there are several. `leave_out` holds the start
    and end of each spell of the day that is not scored; one may run past midnight.
    """

    name: str
    outline_px: Outline
    dog: str = ""
    camera: str | None = None
    floor: Floor | None = None
    zones: tuple[Zone, ...] = ()
    leave_out: tuple[tuple[time, time], ...] = ()
    picture_size: tuple[int, int] | None = None

    @classmethod
    def whole(cls, size: tuple[int, int]) -> "PenLayout":
        """A pen that fills a picture of this width and height."""
        return cls("", ((0, 0), (size[0], 0), size, (0, size[1])), picture_size=size)

    def in_picture(self, size: tuple[int, int]) -> "PenLayout":
        """The pen in a video of this width and height. An `InputError` says why it cannot be there."""
        drawn = self.picture_size or size
        zoom = np.divide(size, drawn)
        if abs(zoom[0] / zoom[1] - 1) > SAME_SHAPE:
            raise InputError(
                f"{self.name} was drawn on a picture of {drawn[0]} x {drawn[1]}, and the video is "
                f"{size[0]} x {size[1]}. Draw it again on a frame of this video."
            )

        def scaled(points: Sequence[Sequence[float]]) -> Outline:
            return tuple(map(tuple, (np.array(points) * zoom).tolist()))

        pen = replace(
            self,
            outline_px=scaled(self.outline_px),
            floor=self.floor and replace(self.floor, corners_px=scaled(self.floor.corners_px)),
            zones=tuple(Zone(name, scaled(outline)) for name, outline in self.zones),
            picture_size=size,
        )
        if pen.floor:
            pen.floor.check_inside(size)
        if self.name and np.ptp(np.clip(pen.outline_px, 0, size), axis=0).min() < SMALLEST_PEN_PX:
            raise InputError(
                f"{self.name} is outside the {size[0]} x {size[1]} picture, or under {SMALLEST_PEN_PX} "
                "pixels across. Give its outline in pixels."
            )
        return pen


def inside(outline_px: Outline, points_px: np.ndarray) -> np.ndarray:
    """(N,) whether each of (N, 2) points is within the outline, or on it. NaN is outside."""
    polygon = np.array(outline_px, np.float32)
    places, which = np.unique(np.nan_to_num(points_px, nan=-1e6), axis=0, return_inverse=True)
    within = [cv2.pointPolygonTest(polygon, place, False) >= 0 for place in places.tolist()]
    return np.array(within, bool)[which]


def read_pens(path: str | Path) -> list[PenLayout]:
    """Read a `pens.json`.

    Args:
        path: The file, as the drawing page saves it or as typed by hand.

    Returns:
        Its pens, in order. One with no name is called "Pen 1", "Pen 2" and so on.

    Example:
        `[pen.dog for pen in read_pens("pens.json")]`
    """
    stored = read_json_object(Path(path), 'It needs "pens": a list, each with an "outline" of [x, y] pixels.')
    with _within(path):
        entries = _entries(stored, "format", "version", "picture_size", "pens")
        if str(entries.get("format", FORMAT)).lower() != FORMAT:
            raise InputError(f'its "format" is not "{FORMAT}". Give a file of pens.')
    check_format(path, "a file of pens", str(entries.get("version", 1)).removesuffix(".0"), FORMAT_VERSION)
    with _within(path):
        size = None
        if "picture_size" in entries:
            width, height = _numbers(entries["picture_size"], "picture_size", "[width, height]", (2,))
            if min(width, height) < 1:
                raise InputError('"picture_size" is empty. Give [width, height] in pixels.')
            size = round(width), round(height)
        if not (listed := _list(entries, "pens", MAX_PENS)):
            raise InputError('it has no "pens". Give a list, each with an "outline" of [x, y] pixels.')
        pens = [_read_pen(entry, number, size) for number, entry in enumerate(listed, 1)]
        _check_distinct([f"{pen.name} of {pen.camera}" if pen.camera else pen.name for pen in pens], "pens")
    return pens


def write_pens(path: Path, pens: Sequence[PenLayout]) -> None:
    """The file that `read_pens` reads."""
    with atomic_path(path) as partial:
        partial.write_text(json.dumps(as_stored(pens), indent=1) + "\n")


def as_stored(pens: Sequence[PenLayout]) -> dict[str, Any]:
    """What the file holds. The pens share a picture."""
    entries = [
        {
            "name": pen.name,
            "dog": pen.dog,
            "camera": pen.camera,
            "outline": pen.outline_px,
            "floor": pen.floor
            and {"corners": pen.floor.corners_px, "size_m": [pen.floor.width_m, pen.floor.length_m]},
            "zones": [{"name": name, "outline": outline} for name, outline in pen.zones],
            "leave_out": [[moment.isoformat() for moment in spell] for spell in pen.leave_out],
        }
        for pen in pens
    ]
    head = {"format": FORMAT, "version": FORMAT_VERSION, "picture_size": pens[0].picture_size}
    return head | {"pens": entries}


def _read_pen(stored: object, number: int, size: tuple[int, int] | None) -> PenLayout:
    with _within(f"pen {number}"):
        entries = _entries(stored, "name", "dog", "camera", "outline", "floor", "zones", "leave_out")
        zones = tuple(_read_zone(zone, n) for n, zone in enumerate(_list(entries, "zones", MAX_ZONES), 1))
        _check_distinct([zone.name for zone in zones], "zones")
        hours = _list(entries, "leave_out", 48)
        if len(hours) == 2 and all(isinstance(text, str) and "-" not in text for text in hours):
            hours = [hours]
        pen = PenLayout(
            _text(entries, "name") or f"Pen {number}",
            _outline(entries),
            _text(entries, "dog"),
            _text(entries, "camera") or None,
            _read_floor(entries["floor"]) if "floor" in entries else None,
            zones,
            tuple(map(_read_hours, hours)),
            size,
        )
        return pen.in_picture(size) if size else pen


def _read_zone(stored: object, number: int) -> Zone:
    with _within(f"zone {number}"):
        entries = _entries(stored, "name", "outline")
        return Zone(_text(entries, "name") or f"zone {number}", _outline(entries))


def _read_floor(stored: object) -> Floor:
    entries = _entries(stored, "corners", "size_m")
    corners = _numbers(entries.get("corners"), "corners", "four [x, y] pixels", (4, 2))
    return Floor(
        tuple(map(tuple, corners)), *_numbers(entries.get("size_m"), "size_m", "[width, length]", (2,))
    )


def _read_hours(stored: object) -> tuple[time, time]:
    try:
        texts: Any = stored.split("-") if isinstance(stored, str) else stored
        start, end = (written_moment(re.sub(r"^(\d\d?)\.(\d\d)$", r"\1:\2", text.strip())) for text in texts)
        if isinstance(start, time) and isinstance(end, time) and not (start.tzinfo or end.tzinfo):
            if start == end:
                raise InputError(f'"leave_out" starts and ends at {start:%H:%M}. Give two different times.')
            return start, end
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError):
        pass
    raise InputError(f'"leave_out" holds {json.dumps(stored)[:60]}. Write spells as ["08:00", "09:30"].')


def _outline(entries: Mapping[str, Any]) -> Outline:
    points = _numbers(entries.get("outline"), "outline", "three or more [x, y] pixels", (-1, 2))
    if not 3 <= len(points) <= MAX_OUTLINE_POINTS:
        raise InputError(f'"outline" has {len(points)} points. Give 3 to {MAX_OUTLINE_POINTS}.')
    polygon = np.array(points, np.float32)
    # The halves of a bow tie cancel.
    if cv2.contourArea(polygon) <= 0.05 * cv2.contourArea(cv2.convexHull(polygon)) or _crosses(points):
        raise InputError('"outline" crosses itself, or is a line. Give its points in order round the edge.')
    return tuple(map(tuple, points))


def _crosses(points: Sequence[Sequence[float]]) -> bool:
    starts = np.array(points) @ (1, 1j)
    ends = np.roll(starts, -1)
    first, second = (((ends - starts).conj() * (tips[:, None] - starts)).imag for tips in (starts, ends))
    straddles = first * second < -1e-6
    return bool((straddles & straddles.T).any())


def _numbers(stored: object, key: str, form: str, shape: tuple[int, ...]) -> Any:
    try:
        values = np.array(stored, float)
        if (np.abs(values) < 1e6).all() and values.shape == values.reshape(shape).shape:
            return values.tolist()
    except (ValueError, TypeError, OverflowError):
        pass
    raise InputError(f'"{key}" is {"missing" if stored is None else "not as expected"}. Give {form}.')


def _entries(stored: object, *known: str) -> dict[str, Any]:
    """Without the null ones. A misspelt key would otherwise be passed over in silence."""
    if not isinstance(stored, dict):
        raise InputError(f"expected braces with {', '.join(known)}. Check the file's brackets.")
    entries = {re.sub(r"[ -]", "_", key.strip().lower()): value for key, value in stored.items()}
    if unknown := entries.keys() - {*known, "note", "notes", "comment"}:
        raise InputError(f"nothing is called {min(unknown)!r}. Use {', '.join(known)}.")
    return {key: value for key, value in entries.items() if value is not None}


def _list(entries: Mapping[str, Any], key: str, most: int) -> list[Any]:
    items = entries.get(key, [])
    items = items if isinstance(items, list) else [items]
    if len(items) > most:
        raise InputError(f'"{key}" lists {len(items)}. Give at most {most}.')
    return items


def _text(entries: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := entries.get(key, ""), str | int):
        raise InputError(f'"{key}" is not text. Put it in quotes.')
    return " ".join(_UNWRITABLE.sub(" ", str(value)).split())


def _check_distinct(names: Sequence[str], kind: str) -> None:
    folded = [name.casefold() for name in names]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise InputError(f"two {kind} are called {twice[0]!r}. Give each a name of its own.")


@contextmanager
def _within(place: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
