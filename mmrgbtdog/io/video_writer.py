"""Writing H.264 MP4 that ordinary players and browsers show, with each frame at its own time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.stream import Stream

from mmrgbtdog.io.atomic import atomic_path

_TICK_S = Fraction(1, 30_000)
LONGEST_PAUSE_S = 60  # nobody watches more, and MP4 garbles the times after a gap of days
# The last two say how OpenCV made the colours.
_ENCODING = {"preset": "ultrafast", "crf": "26", "g": "100", "colorspace": "smpte170m", "color_range": "tv"}


class _Timeline:
    """Puts packets into a file at their times from the first, with long pauses cut short."""

    def __init__(self, container: OutputContainer) -> None:
        self.container = container
        self._tick, self._last_s, self._elapsed_s = -1, float("nan"), 0.0

    def add(self, packet: av.Packet, stream: Stream, time_s: float) -> None:
        step_s = min(max(time_s - self._last_s, 0), LONGEST_PAUSE_S) if self._tick >= 0 else 0
        self._last_s, self._elapsed_s = time_s, self._elapsed_s + step_s
        self._tick = max(self._tick + 1, round(self._elapsed_s / _TICK_S))
        packet.stream, packet.time_base = stream, _TICK_S
        packet.pts = packet.dts = self._tick
        packet.duration = round((step_s or 0.1) / _TICK_S)  # Only the last frame's counts.
        self.container.mux(packet)


@contextmanager
def _timeline(path: Path) -> Iterator[_Timeline]:
    options = {"movflags": "+faststart", "video_track_timescale": str(_TICK_S.denominator)}
    with (
        atomic_path(path) as partial,
        av.open(str(partial.absolute()), "w", format="mp4", container_options=options) as container,
    ):
        yield _Timeline(container)


def write_video(
    path: Path, frames: Iterable[tuple[float, np.ndarray]], x264_options: Mapping[str, str] | None = None
) -> None:
    """Encode one or more (time_s, rgb) pairs, at the first picture's size rounded to even sides."""
    with video_writer(path, x264_options) as add:
        for time_s, rgb in frames:
            add(time_s, rgb)


@contextmanager
def video_writer(
    path: Path, x264_options: Mapping[str, str] | None = None
) -> Iterator[Callable[[float, np.ndarray], None]]:
    """`write_video` a frame at a time: it gives a function of `time_s` and `rgb`."""
    with _timeline(path) as timeline:
        # With no latency there are no B-frames: each picture gives its packet at once, to be timed in order.
        options = {**_ENCODING, **(x264_options or {}), "tune": "zerolatency"}
        stream = timeline.container.add_stream("libx264", rate=30, options=options)
        stream.pix_fmt, stream.codec_context.thread_count = "yuv420p", 1

        def add(time_s: float, rgb: np.ndarray) -> None:
            if not stream.codec_context.is_open:
                stream.height, stream.width = (max(side // 2 * 2, 2) for side in rgb.shape[:2])
            planes = cv2.cvtColor(cv2.resize(rgb, (stream.width, stream.height)), cv2.COLOR_RGB2YUV_I420)
            (packet,) = stream.encode(av.VideoFrame.from_ndarray(np.asarray(planes, np.uint8), "yuv420p"))
            timeline.add(packet, stream, time_s)

        yield add


def join_videos(path: Path, clips: Iterable[tuple[Path, np.ndarray]]) -> None:
    """Copy clips of one size from `write_video` into one video. Each comes with its frames' times."""
    with _timeline(path) as timeline:
        for clip, times_s in clips:
            with av.open(str(clip.absolute())) as source:
                if not timeline.container.streams:
                    stream = timeline.container.add_stream_from_template(source.streams.video[0])
                for time_s, packet in zip(times_s, source.demux(), strict=False):
                    timeline.add(packet, stream, time_s)
