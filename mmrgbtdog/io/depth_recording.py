"""What every kind of depth recording offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError

MAX_DEPTH_SIDE = 4096
EVERY_FRAME = range(2**62)
UNIX_TIMES_S = (9e8, 4e9)  # 1998 to 2096


class DepthFrame(NamedTuple):
    """`depth` is (H, W) uint16 in the recording's units, along the optical axis; 0 is no reading."""

    number: int
    time_s: float
    depth: np.ndarray


class DepthRecording(ABC):
    """A stream of depth frames with its own calibration.

    `distortion` holds OpenCV's eight coefficients. `clock_s` is the Unix time at which `time_s` is
    0, `serial` the camera's serial number, and `frame_count` and `duration_s` the length, where the
    recording tells them. Reading adds to `problems` a line for each frame left out and for an early end.
    """

    camera: Camera
    metres_per_unit: float

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = [path]  # all that it is read from
        self.distortion: np.ndarray = np.zeros(8)
        self.clock_s: float | None = None
        self.first_s = 0.0  # the first frame's time_s
        self.serial: str | None = None
        self.frame_count: int | None = None
        self.duration_s: float | None = None
        self.problems: list[str] = []

    @property
    def start(self) -> datetime | None:
        """`clock_s` as a date and time in UTC."""
        return None if self.clock_s is None else datetime.fromtimestamp(self.clock_s, timezone.utc)

    @abstractmethod
    def frames(self, wanted: Container[int] = EVERY_FRAME) -> Iterator[DepthFrame]:
        """The readable frames whose numbers are `wanted`, one at a time."""


class StoredFrame(NamedTuple):
    """A frame as a file holds it. Decoding waits until it is wanted, and gives None for damage."""

    stamp_s: float
    decode: Callable[[], np.ndarray | None]


class FileRecording(DepthRecording):
    """A recording in one file, whose frames are numbered as they are read, from the first one's time."""

    @abstractmethod
    def _stored_frames(self) -> Iterator[StoredFrame | None]:
        """The file's frames, with None where some are damaged or the file ends early."""

    def frames(self, wanted: Container[int] = EVERY_FRAME) -> Iterator[DepthFrame]:
        count, first_s, time_s, lost = 0, 0.0, 0.0, False
        for frame in _in_time_order(self._stored_frames()):
            if frame is None:
                lost = True
                continue
            first_s = first_s if count else frame.stamp_s
            time_s = frame.stamp_s - first_s
            if count in wanted:
                if lost:
                    self.problems.append(
                        f"damaged frames of {self.path}, just before frame {count} ({time_s:.2f} s)."
                    )
                if (depth := frame.decode()) is None:
                    self.problems.append(
                        f"frame {count} ({time_s:.2f} s) of {self.path}: it is damaged, "
                        "or not 16-bit depth of the stream's size."
                    )
                else:
                    yield DepthFrame(count, time_s, depth)
            count, lost = count + 1, False
        if not count:
            raise InputError(f"{self.path}: cut short or damaged before its first frame. Copy it again.")
        if lost:
            self.problems.append(
                f"the rest of {self.path}: it is cut short or damaged after frame {count - 1} "
                f"({time_s:.2f} s). The frames up to there are kept."
            )


def _in_time_order(frames: Iterator[StoredFrame | None]) -> Iterator[StoredFrame | None]:
    """Put None for a frame whose stamp is damaged. One is held back, since the next may show that it is."""
    held: StoredFrame | None = None
    given_s, lost = -np.inf, False
    for frame in frames:
        if frame is None or not given_s < frame.stamp_s < np.inf:
            lost = True
            continue
        if held and held.stamp_s < frame.stamp_s:
            yield held
            given_s = held.stamp_s
        elif held:
            lost = True
        if lost:
            yield None
        held, lost = frame, False
    if held:
        yield held
    if lost:
        yield None


def check_frame_size(path: Path, width: int, height: int) -> None:
    if not 0 < width * height <= MAX_DEPTH_SIDE**2:
        raise InputError(
            f"{path}: its frames are {width} x {height}; up to {MAX_DEPTH_SIDE} x {MAX_DEPTH_SIDE} pixels "
            "are read. Give the sensor's own frames."
        )
