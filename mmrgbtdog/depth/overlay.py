"""Pictures and video of the segments over the depth image."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.io.atomic import atomic_path

# RGB, in the order of the parts. Left is green and right orange, as in the photos' overlays.
PART_COLOURS = (
    *((255, 255, 255), (255, 40, 40), (255, 80, 255)),
    *((0, 255, 90), (255, 200, 0), (0, 150, 60), (230, 100, 0)),
)
_TINT = np.array([0.45, 0.65, 1.0], np.float32)
_TICK_S = Fraction(1, 1000)
_LONGEST_PAUSE_S = 60  # nobody watches more, and MP4 garbles the times after a gap of days


def draw_overlay(depth_m: np.ndarray, seen: Observation, caption: str) -> np.ndarray:
    """(H, W, 3) RGB of the working image: nearer is lighter, the dog is blue, and each part ends in a dot."""
    shades = cv2.convertScaleAbs(depth_m, alpha=-32, beta=215)
    picture = cv2.cvtColor(shades * (depth_m > 0), cv2.COLOR_GRAY2RGB)
    if seen.blob:
        x, y = seen.blob.pixels.T
        picture[y, x] = np.maximum(picture[y, x], 60) * _TINT
    for segment, colour in zip(seen.segments, PART_COLOURS, strict=True):
        if np.isfinite(segment).all():
            start, end = (16 * segment.clip(-1e4, 1e4)).astype(int).tolist()
            cv2.line(picture, start, end, colour, 1, cv2.LINE_AA, shift=4)
            cv2.circle(picture, end, 32, colour, cv2.FILLED, cv2.LINE_AA, shift=4)
    cv2.putText(picture, caption, (4, 12), cv2.FONT_HERSHEY_PLAIN, 0.8, (255, 255, 0))
    if seen.person or seen.second_dog:
        cv2.putText(picture, seen.status.replace("_", " "), (4, 26), cv2.FONT_HERSHEY_PLAIN, 1, (255, 60, 60))
    return picture


def write_clip(path: Path, pictures: Iterable[np.ndarray], width: int, height: int) -> None:
    """Encode pictures for `join_clips`. This preset has no B-frames, so packets can be retimed in order."""
    with atomic_path(path) as partial, av.open(str(partial), "w") as container:
        stream = container.add_stream(
            "libx264", rate=10, options={"preset": "ultrafast", "crf": "26", "g": "50"}
        )
        stream.width, stream.height, stream.pix_fmt = width // 2 * 2, height // 2 * 2, "yuv420p"
        stream.codec_context.thread_count = 1
        for picture in pictures:
            planes = cv2.cvtColor(cv2.resize(picture, (stream.width, stream.height)), cv2.COLOR_RGB2YUV_I420)
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(np.asarray(planes, np.uint8), format="yuv420p"))
            )
        container.mux(stream.encode())


def join_clips(path: Path, clips: Iterable[tuple[Path, np.ndarray]]) -> None:
    """Copy clips into one video, each frame at its time from the first, with long pauses cut short."""
    with atomic_path(path) as partial, av.open(str(partial), "w") as video:
        tick = -1
        for clip, times_s in clips:
            with av.open(str(clip)) as source:
                if not video.streams:
                    stream = video.add_stream_from_template(source.streams.video[0])
                    origin_s = last_s = times_s[0]
                for time_s, packet in zip(times_s, source.demux(), strict=False):
                    origin_s, last_s = origin_s + max(0, time_s - last_s - _LONGEST_PAUSE_S), time_s
                    tick = max(tick + 1, round((time_s - origin_s) / _TICK_S))
                    packet.stream, packet.time_base = stream, _TICK_S
                    packet.pts = packet.dts = tick
                    packet.duration = 100
                    video.mux(packet)
