"""A short clip of each bout, small enough that the whole page can be sent by e-mail."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.pages.data_uris import data_uri, photo_uri
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.welfare.measures import ACTIVITIES, Bout, Measures

MAX_CLIPS = 500
ALL_CLIPS_BYTES = 9_000_000
_CLIP_BYTES = 250_000
_CLIP_S = (6.0, 12.0)  # for many bouts, and for few
_CLIP_BYTES_PER_S = 6000
_CLIP_PIXELS, _POSTER_PIXELS, _STILL_PIXELS = 400, 200, 640  # the longer side
_FRAME_STEP_S = 0.06
_CRF = (27, 51)  # x264's scale of quality: 6 more halves the size


class Clip(NamedTuple):
    video: str
    poster: str
    length_s: float


@dataclass
class Clips:
    """`by_bout` is keyed by the bout's index. `still` shows the pen; `problems` name unreadable videos."""

    by_bout: dict[int, Clip] = field(default_factory=dict)
    still: tuple[float, str] | None = None
    problems: set[str] = field(default_factory=set)


def cut_clips(measures: Measures, footage: Sequence[Reel]) -> Clips:
    """The start of each bout, or of the `MAX_CLIPS` longest, as `data:` addresses."""
    clips, open_video = Clips(), lru_cache(maxsize=1)(Video)

    def frames(start_s: float, end_s: float, pixels: int) -> Iterator[tuple[float, np.ndarray]]:
        last_s = -math.inf
        for reel in (reel for reel in footage if reel.start_s <= end_s and reel.end_s >= start_s):
            shift_s = reel.start_s - reel.played_s
            span_s = max(start_s, reel.start_s) - shift_s - 1e-3, min(end_s, reel.end_s) - shift_s + 1e-3
            try:
                for played_s, rgb in open_video(reel.path).between(*span_s):
                    if played_s + shift_s >= last_s + _FRAME_STEP_S:
                        last_s = played_s + shift_s
                        yield last_s, _shrink(rgb, pixels)
            except InputError:
                clips.problems.add(reel.path.name)

    if measures.timeline:
        spell = max(measures.timeline, key=lambda s: (s.state in ACTIVITIES, s.end_s - s.start_s))
        middle_s = max(spell.start_s, (spell.start_s + spell.end_s) / 2 - 1)
        if still := next(frames(middle_s, middle_s + 5, _STILL_PIXELS), None):
            clips.still = still[0], photo_uri(still[1], 75)

    chosen = _longest(measures.bouts) if footage else []
    most_bytes = min(_CLIP_BYTES, ALL_CLIPS_BYTES // max(len(chosen), 1))
    length_s, crf = float(np.clip(most_bytes / _CLIP_BYTES_PER_S, *_CLIP_S)), _CRF[0]
    for index in tqdm(chosen, desc="clips", unit="clip", disable=None, delay=2):
        bout = measures.bouts[index]
        if shown := list(frames(bout.start_s, min(bout.end_s, bout.start_s + length_s), _CLIP_PIXELS)):
            video, crf = _encode(shown, most_bytes, crf)
            poster = photo_uri(_shrink(shown[len(shown) // 2][1], _POSTER_PIXELS), 50)
            clips.by_bout[index] = Clip(data_uri("video/mp4", video), poster, shown[-1][0] - shown[0][0])
    return clips


def _longest(bouts: Sequence[Bout]) -> list[int]:
    return sorted(sorted(range(len(bouts)), key=lambda i: bouts[i].start_s - bouts[i].end_s)[:MAX_CLIPS])


def _shrink(rgb: np.ndarray, pixels: int) -> np.ndarray:
    scale = min(1, pixels / max(rgb.shape))
    size = [max(2, round(scale * side)) for side in rgb.shape[1::-1]]
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def _encode(frames: Sequence[tuple[float, np.ndarray]], most_bytes: int, crf: int) -> tuple[bytes, int]:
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
