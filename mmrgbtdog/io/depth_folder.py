"""A recording kept as 16-bit PNGs, with `camera.json` and perhaps `timestamps.csv`."""

import csv
import json
import math
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.depth_png import decode_depth_png, depth_png_size
from mmrgbtdog.io.depth_recording import EVERY_FRAME, UNIX_TIMES_S, DepthFrame, DepthRecording
from mmrgbtdog.io.depth_series import find_series
from mmrgbtdog.io.folders import natural_order
from mmrgbtdog.io.json_object import read_json_object
from mmrgbtdog.io.named_times import frame_times_s, time_in_name
from mmrgbtdog.io.tables import TableRow, read_table
from mmrgbtdog.io.written_numbers import written_number
from mmrgbtdog.io.written_times import DATE_SERIALS, clock_time, date_of_serial

MAX_PNG_BYTES = 2**26
_CAMERA_KEYS = ("fx", "fy", "cx", "cy", "metres_per_unit")
_SHORTEST_FRAME_S = 0.003  # no depth camera is faster
_SAVED_WITHIN_S = 600


def write_camera(
    path: Path, fx: float, fy: float, cx: float, cy: float, metres_per_unit: float, fps: float
) -> None:
    values = map(float, (fx, fy, cx, cy, metres_per_unit, fps))
    with atomic_path(path) as partial:
        partial.write_text(json.dumps(dict(zip((*_CAMERA_KEYS, "fps"), values, strict=True))) + "\n")


def read_camera(path: Path) -> dict[str, float]:
    """`fx`, `fy`, `cx`, `cy`, `metres_per_unit` and, where it is given, `fps`: all positive."""
    needs = f"It needs {', '.join(_CAMERA_KEYS)}"
    if not path.exists():
        raise InputError(f"{path} is missing. {needs}; write it, or name one with `camera`.")
    given = read_json_object(path, f"{needs}.")
    values = {}
    for key in _CAMERA_KEYS if given.get("fps") is None else (*_CAMERA_KEYS, "fps"):
        if key not in given:
            raise InputError(f"{path} has no {key}. {needs}.")
        values[key] = math.nan
        with suppress(ValueError):
            values[key] = written_number(str(given[key]))
        if not 1e-9 < values[key] < 1e9:
            raise InputError(f"{path}: {key} is {given[key]!r:.40}. Write a positive number.")
    return values


def write_timestamps(path: Path, file_names: Iterable[str], times_s: Iterable[float]) -> None:
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("file", "time_s"))
        writer.writerows((name, f"{time_s:.6f}") for name, time_s in zip(file_names, times_s, strict=True))


def _stamp_s(line: TableRow) -> float:
    """Seconds, or the Unix time of a date and time."""
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d?:\d\d:\d\d", line.cells["time_s"]):
        with suppress(ValueError):
            if isinstance(moment := clock_time(line.cells["time_s"]), datetime):
                return moment.timestamp()
    return line.number("time_s")


def _from_serials(path: Path, days: np.ndarray) -> np.ndarray:
    """Times too close together to be seconds are a spreadsheet's dates, or else cannot be told."""
    if not DATE_SERIALS[0] < days.min() <= days.max() < DATE_SERIALS[1]:
        raise InputError(
            f"{path}: its times are under {_SHORTEST_FRAME_S:g} apart, so they are not seconds. "
            "Convert them: multiply a spreadsheet's times of day by 86400."
        )
    if (np.diff(days) == 0).any():
        raise InputError(
            f"{path}: its spreadsheet dates are too short to tell frames apart. Save 8 decimals."
        )
    return np.array([date_of_serial(day).timestamp() for day in days])


def read_timestamps(path: Path, file_names: Sequence[str]) -> np.ndarray:
    """Each file's `time_s`. Rows are matched by a `file` column, or else taken in order."""
    by_name: dict[str, float] = {}
    for row, line in enumerate(read_table(path, ["time_s"])):
        if "file" in line.cells:
            name = line.cells["file"].replace("\\", "/").rpartition("/")[2]
        elif row < len(file_names):
            name = file_names[row]
        else:
            raise InputError(
                f"{line.place}: more times than PNGs. Add a file column that says whose each is."
            )
        if name.lower() in by_name:
            raise InputError(f"{line.place}: a second time for {name}. Keep one.")
        by_name[name.lower()] = _stamp_s(line)
    times_s = np.array([by_name.get(name.lower(), math.nan) for name in file_names])
    if np.isnan(times_s).any():
        raise InputError(f"{path} has no time for {file_names[np.isnan(times_s).argmax()]}. Add its row.")
    if (
        len(times_s) > 1
        and times_s[-1] > times_s[0]
        and np.ptp(times_s) < _SHORTEST_FRAME_S * (len(times_s) - 1)
    ):
        times_s = _from_serials(path, times_s)
    if (backwards := np.flatnonzero(np.diff(times_s) <= 0)).size:
        name = file_names[backwards[0] + 1]
        raise InputError(f"{path}: {name} is no later than the frame before it. Times must rise.")
    if (farthest_s := np.abs(times_s).max()) > UNIX_TIMES_S[1]:
        raise InputError(f"{path}: time_s reaches {farthest_s:g}, which cannot be seconds. Convert it.")
    return times_s


def _named_times_s(folder: Path, names: Sequence[str]) -> np.ndarray:
    """The Unix time in each name, or NaN. When clocks go back, the time of saving tells the hour."""
    times_s = np.array([frame_times_s(name) for name in names])
    if np.isfinite(times_s).all():
        for index in np.flatnonzero(times_s[:, 0] < times_s[:, 1]):
            near = abs(times_s[index] - (folder / names[index]).stat().st_mtime) < _SAVED_WITHIN_S
            if not near.any():
                raise InputError(
                    f"{folder / names[index]}: the clocks went back, so its time came twice: in summer time "
                    "and an hour later. Add a timestamps.csv, or copy the frames with their times of change."
                )
            times_s[index] = times_s[index, near.argmax()]
    return times_s[:, 0]


def _in_any_case(folder: Path, name: str) -> Path:
    return max((file for file in folder.iterdir() if file.name.lower() == name), default=folder / name)


class PngRecording(DepthRecording):
    """A folder of PNGs in natural name order, or one PNG. `camera_file` replaces its `camera.json`."""

    def __init__(self, path: Path, camera_file: Path | None = None) -> None:
        super().__init__(path)
        self._folder = path if path.is_dir() else path.parent
        self._names, self._strays = find_series(path, time_in_name) if path.is_dir() else ([path.name], [])
        self._names.sort(key=natural_order)
        if not self._names:
            raise InputError(f"{path} holds no PNG. Name the folder that holds the depth frames.")
        width, height = self._first_size()
        camera_file = camera_file or _in_any_case(self._folder, "camera.json")
        settings = read_camera(camera_file)
        self.camera = Camera(width, height, settings["fx"], settings["fy"], settings["cx"], settings["cy"])
        self.metres_per_unit = settings["metres_per_unit"]
        self.frame_count = len(self._names)
        self._times_s = self._find_times(settings.get("fps"))
        steps_s = np.diff(self._times_s)
        self.duration_s = float(steps_s.sum() + np.median(steps_s)) if len(steps_s) else None
        frames = (self._folder / name for name in self._names)
        self.files = [camera_file, _in_any_case(self._folder, "timestamps.csv"), *frames]
        if self._times_s[0] > UNIX_TIMES_S[0]:
            self.clock_s = float(self._times_s[0])
            self._times_s -= self.clock_s
        self.first_s = float(self._times_s[0])

    def _first_size(self) -> tuple[int, int]:
        errors = []
        for name in self._names[:20]:
            try:
                return depth_png_size(self._folder / name)
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def _find_times(self, fps: float | None) -> np.ndarray:
        if self.path.is_dir() and (table := _in_any_case(self._folder, "timestamps.csv")).exists():
            if self._strays:  # They are frames after all if the table times them.
                with suppress(InputError):
                    times_s = read_timestamps(
                        table, names := sorted(self._names + self._strays, key=natural_order)
                    )
                    self._names, self._strays, self.frame_count = names, [], len(names)
                    return times_s
            return read_timestamps(table, self._names)
        named_s = _named_times_s(self._folder, self._names)
        # Natural order would put .5 before .25.
        order = np.argsort(named_s)
        gaps_s = np.diff(named_s[order])
        # A counter after the recording's start time reads as tiny fractions of a second.
        counted = gaps_s.size > 0 and np.median(gaps_s) < _SHORTEST_FRAME_S
        if np.isfinite(named_s).all() and (gaps_s > 0).all() and not counted:
            self._names = [self._names[index] for index in order]
            return named_s[order]
        if fps is None and len(self._names) > 1:
            raise InputError(
                f"{self.path}: the frames have no times. Add fps to camera.json, "
                "or a timestamps.csv with the columns file,time_s."
            )
        return np.arange(len(self._names)) / (fps or 1)

    def frames(self, wanted: Container[int] = EVERY_FRAME) -> Iterator[DepthFrame]:
        if 0 in wanted:
            self.problems += [
                f"{self._folder / name}: its name is unlike the frames'. Rename it, or move it out."
                for name in self._strays
            ]
        for number in filter(wanted.__contains__, range(len(self._names))):
            time_s = float(self._times_s[number])
            try:
                depth = self._read(self._folder / self._names[number])
            except InputError as error:
                self.problems.append(f"frame {number} ({time_s:.2f} s): {error}")
            else:
                yield DepthFrame(number, time_s, depth)

    def _read(self, path: Path) -> np.ndarray:
        try:
            if path.stat().st_size > MAX_PNG_BYTES:
                raise InputError(f"{path} is over {MAX_PNG_BYTES >> 20} MiB, so no depth frame. Move it out.")
            stored = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}). Copy it again.") from error
        if (depth := decode_depth_png(stored, self.camera.width, self.camera.height)) is not None:
            return depth
        if (size := depth_png_size(path)) != (self.camera.width, self.camera.height):
            raise InputError(f"{path} is {size[0]} x {size[1]}, unlike the first frame. Move it out.")
        raise InputError(f"{path} is cut short or damaged. Copy it again.")
