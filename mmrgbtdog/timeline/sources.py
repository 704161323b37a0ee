"""What a recording's container says, whether it holds video or depth."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timezone
from itertools import pairwise
from pathlib import Path

from dateutil.parser import isoparse
from tqdm import tqdm

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth_recording import UNIX_TIMES_S, DepthRecording
from mmrgbtdog.io.tables import read_table
from mmrgbtdog.io.video import read_header
from mmrgbtdog.io.video_tracks import read_info, tracks_files

# A few videos can be a phone's, some of them held upright. Many are a recorder's.
_MOST_DECODED = 200
_LONE_FRAME_S = 0.1


@dataclass(frozen=True, slots=True)
class Source:
    """A recording, before its name is read.

    Args:
        path: what is to be read.
        named: the path under which it was recorded; for tracks, their video's.
        duration_s: None where only reading all of it would tell.
        size: the picture's, if recordings of other sizes cannot be joined to it.
        start_s: the Unix time of its first frame, where the container is sure of it.
        written_s: its creation tag and time of change. Copying can alter them, so they only settle doubts.
        content: files that a copy has too, byte for byte.
        unique: equal content alone proves a copy. Two empty pens, however, give equal tracks.
    """

    path: Path
    named: Path
    duration_s: float | None = None
    size: tuple[int, int] | None = None
    start_s: float | None = None
    serial: str | None = None
    written_s: tuple[float | None, float | None] = (None, None)
    content: tuple[Path, ...] = ()
    unique: bool = True


def video_sources(paths: Sequence[Path]) -> tuple[list[Source], list[str]]:
    """The videos that open, and a line on each that does not."""
    sources, skipped = [], []
    for path in tqdm(paths, "opening", unit="file", disable=None, delay=2):
        try:
            duration_s, size, tags = read_header(path, decode=len(paths) <= _MOST_DECODED)
        except InputError as error:
            skipped.append(str(error))
            continue
        # An iPhone's own tag is the start. `creation_time` may be the start, the end or that of an export.
        start_s = _tag_s(tags.get("com.apple.quicktime.creationdate"))
        written_s = _tag_s(tags.get("creation_time")), path.stat().st_mtime
        sources.append(Source(path, path, duration_s, size, start_s, None, written_s, (path,)))
    return sources, skipped


def track_sources(csv_paths: Sequence[Path]) -> tuple[list[Source], list[str]]:
    """The same for the tracks that `predict` or `report` wrote. Their videos may be gone."""
    sources, skipped = [], []
    for path in csv_paths:
        files = tracks_files(path)
        try:
            info = read_info(files.info)
            duration_s = info.get("duration_s") or played_s(frame_times_s(files.times))
        except InputError as error:
            skipped.append(str(error))
            continue
        video, start_s, changed_s = Path(info["video"].replace("\\", "/")), None, None
        with suppress(InputError, OSError):
            changed_s = video.stat().st_mtime
            start_s = _tag_s(read_header(video, decode=False).tags.get("com.apple.quicktime.creationdate"))
        size, written_s = (info["width"], info["height"]), (_tag_s(info.get("created")), changed_s)
        sources.append(Source(path, video, duration_s, size, start_s, None, written_s, (path,), unique=False))
    return sources, skipped


def depth_source(recording: DepthRecording) -> Source:
    path, in_one_file = recording.path, len(recording.files) == 1
    return Source(
        path,
        path.absolute(),
        recording.duration_s,
        start_s=recording.clock_s,
        serial=recording.serial,
        written_s=(None, recording.files[-1].stat().st_mtime),
        content=tuple(recording.files[2:3] + recording.files[-1:]),
        unique=in_one_file,
    )


def frame_times_s(path: Path) -> list[float]:
    """The times in a video's `.times.csv`."""
    times_s = [row.number("time_s") for row in read_table(path, ["time_s"])]
    if not times_s or any(map(math.isnan, times_s)):
        raise InputError(f"{path} lacks the time of a frame, or of all. Run `mmrgbtdog predict` again.")
    return times_s


def played_s(times_s: Sequence[float]) -> float:
    """Until the end of the last frame."""
    steps_s = sorted(later - earlier for earlier, later in pairwise(times_s))
    return times_s[-1] + (steps_s[len(steps_s) // 2] if steps_s else _LONE_FRAME_S)


def _tag_s(text: str | None) -> float | None:
    try:
        moment = isoparse(text or "")
        time_s = (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
    except (ValueError, OverflowError):
        return None
    return time_s if UNIX_TIMES_S[0] < time_s < UNIX_TIMES_S[1] else None
