"""What every kind of depth recording offers."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog.camera import Camera

EVERY_FRAME = range(2**62)


class DepthFrame(NamedTuple):
    """`depth` is (H, W) uint16 in the recording's units, along the optical axis; 0 is no reading."""

    number: int
    time_s: float
    depth: np.ndarray


class DepthRecording(ABC):
    """A stream of depth frames with its own calibration.

    `distortion` holds OpenCV's eight coefficients. `clock_s` is the Unix time at which `time_s` is
    0, and `frame_count` the length, where the recording tells them. Reading adds to `problems`
    a line for each frame that was left out and for an early end.
    """

    camera: Camera
    metres_per_unit: float

    def __init__(self, path: Path) -> None:
        self.path = path
        self.distortion: np.ndarray = np.zeros(8)
        self.clock_s: float | None = None
        self.frame_count: int | None = None
        self.problems: list[str] = []

    @abstractmethod
    def frames(self, wanted: Container[int] = EVERY_FRAME) -> Iterator[DepthFrame]:
        """The readable frames whose numbers are `wanted`, one at a time."""

    def _report_early_end(self, frames_read: int, time_s: float) -> None:
        self.problems.append(
            f"the rest of {self.path}: it is cut short or damaged after frame {frames_read - 1} "
            f"({time_s:.2f} s). The frames up to there are kept."
        )
