"""A few frames from all over a video, in a time that does not grow with a long video's length."""

from collections.abc import Iterator

import numpy as np

from mmrgbtdog.io.video import Video

_SEEK_FROM_S = 600  # in a shorter video, decoding every frame costs less than seeking to hundreds
_ROUNDING_S = 1e-4


def length_s(video: Video) -> float:
    """A bare stream does not state it, and is decoded to find out."""
    return video.header.duration_s or max(frame.time_s for frame in video.frames())


def frames_at(video: Video, times_s: np.ndarray) -> Iterator[tuple[int, float, np.ndarray]]:
    """The index, time and pixels of a frame at each of the rising times, once each.

    In a long video the index is reckoned from the time, at the mean rate.
    """
    duration_s, last_s = video.header.duration_s or 0, -1.0
    if duration_s >= _SEEK_FROM_S and video.expected_frames:
        for frame in video.at(times_s):
            if frame.time_s > last_s:
                yield round(frame.time_s * video.expected_frames / duration_s), frame.time_s, frame.rgb
            last_s = frame.time_s
        return
    passed = 0
    for frame in video.frames():
        if (reached := np.searchsorted(times_s, frame.time_s + _ROUNDING_S, "right")) > passed:
            yield frame.index, frame.time_s, frame.rgb
        passed = int(reached)
