"""A clip of each whole bout, small enough that the page can be sent by e-mail."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.pages.data_uris import data_uri, photo_uri
from mmrgbtdog.report.pictures import Projector
from mmrgbtdog.welfare.measures import Bout

MAX_CLIPS = 500
ALL_CLIPS_BYTES = 7_000_000
_CLIP_S = (5.0, 12.0)  # for many bouts, and for few
_SHORTEST_REPEAT_S = 0.6  # quicker laps cannot be counted, so a long bout gets a longer clip,
_MOST_STRETCH = 4  # up to this many times the usual
_BYTES_PER_S = (6000, 20_000)  # watchable, and good
_CLIP_PIXELS, _POSTER_PIXELS = 400, 200  # the longer side
_FRAME_STEP_S = 1 / 12
_CRF = (27, 51)  # x264's scale of quality: 6 more halves the size


class Clip(NamedTuple):
    """It plays `speed` times as fast as life."""

    video: str
    poster: str
    speed: int


def cut_clips(bouts: Sequence[Bout], projector: Projector) -> dict[int, Clip]:
    """By the bout's index: all bouts, or the `MAX_CLIPS` longest, as `data:` addresses."""
    lengths_s = [bout.end_s - bout.start_s for bout in bouts]
    chosen = sorted(sorted(range(len(bouts)), key=lambda i: -lengths_s[i])[:MAX_CLIPS])
    if not (chosen and projector.footage):
        return {}
    usual_s = float(np.clip(ALL_CLIPS_BYTES / len(chosen) / _BYTES_PER_S[0], *_CLIP_S))
    speeds = {}
    for i in chosen:
        played_s = np.clip(bouts[i].repeats * _SHORTEST_REPEAT_S, usual_s, _MOST_STRETCH * usual_s)
        speeds[i] = math.ceil(lengths_s[i] / played_s)
    bytes_per_s = min(_BYTES_PER_S[1], ALL_CLIPS_BYTES / sum(lengths_s[i] / speeds[i] for i in chosen))
    clips, crf = {}, _CRF[0]
    for i, speed in tqdm(speeds.items(), desc="clips", unit="clip", disable=None, delay=2):
        steps = math.ceil(lengths_s[i] / speed / _FRAME_STEP_S)
        times_s = np.linspace(bouts[i].start_s, bouts[i].end_s, steps, endpoint=False).tolist()
        if frames := [(time_s / speed, rgb) for time_s, rgb in projector.show(times_s, _CLIP_PIXELS)]:
            video, crf = _encode(frames, bytes_per_s * lengths_s[i] / speed, crf)
            poster = photo_uri(frames[len(frames) // 2][1], 50, _POSTER_PIXELS)
            clips[i] = Clip(data_uri("video/mp4", video), poster, speed)
    return clips


def _encode(frames: Sequence[tuple[float, np.ndarray]], most_bytes: float, crf: int) -> tuple[bytes, int]:
    """An MP4 that fits, if any quality does, and the quality to try first for the next."""
    with tempfile.TemporaryDirectory() as folder:
        while True:
            write_video(
                path := Path(folder, "clip.mp4"), frames, {"preset": "veryfast", "crf": str(crf), "g": "300"}
            )
            size, tried = path.stat().st_size, crf
            crf = int(np.clip(crf + round(6 * math.log2(size / (0.8 * most_bytes))), *_CRF))
            if size <= most_bytes or tried == _CRF[1]:
                return path.read_bytes(), crf
