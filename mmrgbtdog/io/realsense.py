"""What the RealSense SDK's `.bag` and `.db3` have in common: topics, units and the frames' clock."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth_recording import UNIX_TIMES_S, FileRecording, StoredFrame, check_frame_size

MAX_RECORD_BYTES = 2**28
_TOPICS = {
    "image": r"/device_0/sensor_\d+/Depth_0/image/data(/compressedDepth)?",
    "metadata": r"/device_0/sensor_\d+/Depth_0/image/metadata",
    "lens": r"/device_0/sensor_\d+/Depth_0/(info/)?camera_info",
    "unit": r"/device_0/sensor_\d+/option/Depth[ _]Units/value",
    "device": r"/device_0/info",
}
_ENCODINGS = ("mono16", "16UC1")
_AGREEMENT_S = 1.0  # two clocks that differ by less tell the same time
_LONGEST_PAUSE_S = 30 * 86400


def topic_kind(topic: str) -> str | None:
    """`image`, `metadata`, `lens`, `unit` or `device`; None for a topic that is not read."""
    return next((kind for kind, pattern in _TOPICS.items() if re.fullmatch(pattern, topic)), None)


class RecordedFrame(NamedTuple):
    """`file_s` is the recorder's count, which stands still in a pause, and `stamp_s` the frame's own time.

    `metres_per_unit` is 0 where the frame does not state it. `metadata` has the SDK's keys.
    """

    file_s: float
    stamp_s: float
    metres_per_unit: float
    metadata: Mapping[str, str]
    decode: Callable[[], np.ndarray | None]

    @property
    def arrival_s(self) -> float:
        """The Unix time at which the computer got the frame, or NaN."""
        given = (self.metadata.get(key, "") for key in ("system_time", "Time Of Arrival"))
        return next((float(text[:13]) / 1e3 for text in given if re.match(r"\d{13}\b", text)), math.nan)


class FrameClock:
    """Gives frames their own timestamps, carried on where these wrap, jump or stand still.

    A camera's hardware clock wraps every 72 minutes, and the SDK may change from it to the computer's.
    """

    def __init__(self, first: RecordedFrame) -> None:
        self._last, self._last_s, self._shift_s = first, 0.0, -first.stamp_s

    def time_s(self, frame: RecordedFrame) -> float:
        """Seconds since the first frame. Call it for each frame in turn."""
        time_s = frame.stamp_s + self._shift_s
        step_s, file_step_s = time_s - self._last_s, frame.file_s - self._last.file_s
        arrival_step_s = frame.arrival_s - self._last.arrival_s
        # Where the arrival is unknown, nothing speaks against the stamp.
        disputed = abs(step_s - file_step_s) > _AGREEMENT_S and abs(step_s - arrival_step_s) > _AGREEMENT_S
        if disputed or not 0 < step_s < _LONGEST_PAUSE_S:
            paused = file_step_s + _AGREEMENT_S < arrival_step_s < _LONGEST_PAUSE_S
            stamped_s, time_s = time_s, self._last_s + (arrival_step_s if paused else file_step_s)
            if not abs(stamped_s - time_s) < _AGREEMENT_S:
                self._shift_s = time_s - frame.stamp_s
        self._last, self._last_s = frame, time_s
        return time_s


class RealSenseRecording(FileRecording):
    """The first device's depth stream. Reading fills in `_lens`, `_option_unit` and `serial` on the way."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._lens: tuple[Camera, list[float]] | None = None
        self._option_unit = 0.001  # cameras whose unit is fixed at a millimetre do not store it
        first, damaged = None, False
        for frame in self._recorded_frames():
            first, damaged = first or frame, damaged or frame is None
            if first and self._lens:
                break
        if not (first and self._lens):
            raise InputError(
                f"{path}: cut short or damaged before its first frame. Copy it again."
                if damaged
                else f"{path} has no RealSense depth stream. Record with the SDK, with depth switched on."
            )
        self.camera, coefficients = self._lens
        check_frame_size(path, self.camera.width, self.camera.height)
        self.distortion[:5] = np.pad(coefficients, (0, 5))[:5]
        self._first_unit: float = round(first.metres_per_unit or self._option_unit, 9)
        self.metres_per_unit = self._first_unit
        if not 0 < self._first_unit < 1:
            raise InputError(f"{path}: its depth unit is damaged. Copy it again.")
        # A hardware clock counts from when the camera was plugged in.
        times_s = (first.stamp_s, first.arrival_s)
        self.clock_s = next(
            (time_s for time_s in times_s if UNIX_TIMES_S[0] < time_s < UNIX_TIMES_S[1]), None
        )

    @abstractmethod
    def _recorded_frames(self) -> Iterator[RecordedFrame | None]:
        """The file's depth frames, with None where some are damaged or the file ends early."""

    def _stored_frames(self) -> Iterator[StoredFrame | None]:
        clock = None
        for frame in self._recorded_frames():
            if frame is None:
                yield None
                continue
            time_s = clock.time_s(frame) if clock else 0.0
            clock = clock or FrameClock(frame)
            yield StoredFrame(time_s, partial(self._in_first_unit, frame))

    def _in_first_unit(self, frame: RecordedFrame) -> np.ndarray | None:
        """The unit is an option that can be changed while the camera records."""
        depth, scale = frame.decode(), round(frame.metres_per_unit, 9) / self._first_unit
        if depth is None or scale in (0, 1):
            return depth
        if not 1e-5 < scale < 1e5:
            return None
        scaled = np.rint(depth * scale)
        return np.where(scaled <= 65535, scaled, 0).astype(np.uint16)

    def _pixels(self, image: Any) -> np.ndarray | None:
        """The depth in a ROS `Image` message, unless it is damaged or of another size than the lens."""
        if image.encoding not in _ENCODINGS:
            return None
        width, height = self.camera.width, self.camera.height
        whole = image.step >= 2 * width and image.step % 2 == 0 and len(image.data) == height * image.step
        if not whole or (image.width, image.height) != (width, height):
            return None
        stored = np.frombuffer(image.data, ">u2" if image.is_bigendian else "<u2")
        return stored.reshape(height, -1)[:, :width].astype(np.uint16)
