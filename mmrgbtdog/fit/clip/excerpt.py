"""The part of a video that is fitted, at the speed of real life."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, takewhile
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video import Frame, UnreadableVideoError, Video

MAX_SLOW_MOTION = 64


class Excerpt(Video):
    """The frames from `start_s` to `end_s` as the file plays, counted from 0.

    Their times are the file's, divided by `slow_motion`. Once one has been read, `first_frame` is the
    number in the file of the excerpt's first.
    """

    def __init__(
        self, path: Path | str, start_s: float = 0, end_s: float | None = None, slow_motion: float = 1
    ) -> None:
        check_range(start_s, end_s, slow_motion)
        super().__init__(path)
        self.start_s, self.end_s = start_s, math.inf if end_s is None else end_s
        self.slow_motion, self.first_frame = slow_motion, 0
        if (length_s := self.header.duration_s) and self.expected_frames:
            if start_s >= length_s:
                raise self._empty()
            self.expected_frames = round(
                self.expected_frames * (min(self.end_s, length_s) - start_s) / length_s
            )

    def frames(self, start: int = 0) -> Iterator[Frame]:
        later = dropwhile(lambda frame: frame.time_s < self.start_s - 1e-6, super().frames())
        index = -1
        for index, frame in enumerate(takewhile(lambda frame: frame.time_s <= self.end_s + 1e-6, later)):
            self.first_frame = frame.index - index
            if index >= start:
                yield replace(frame, index=index, time_s=frame.time_s / self.slow_motion)
        if index < 0:
            raise self._empty()

    def _empty(self) -> InputError:
        return UnreadableVideoError(
            f"{self.path}: it has no frame in the time range from {self.start_s:g} s. Give another."
        )


def check_range(start_s: float, end_s: float | None, slow_motion: float) -> None:
    if not 0 <= start_s < (math.inf if end_s is None else end_s):
        raise InputError("The time range is empty. Give a `start_s` of 0 or more, and an `end_s` after it.")
    if not 1 <= slow_motion <= MAX_SLOW_MOTION:
        raise InputError(
            f"`slow_motion` is {slow_motion:g}. Give how many times slower than life the video plays, "
            f"from 1 to {MAX_SLOW_MOTION}: 8 for 240 frames a second played at 30."
        )
