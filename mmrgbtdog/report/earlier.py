"""What a folder of earlier results holds, when it is given as the input."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video_tracks import is_overlay, read_info, tracks_files
from mmrgbtdog.jobs.digest import fingerprint
from mmrgbtdog.jobs.job import finished_note, unfinished_settings
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.job import REPORT_JOB
from mmrgbtdog.report.pens import LAYOUT_NAME
from mmrgbtdog.report.summary import Particulars
from mmrgbtdog.report.videos import videos_in
from mmrgbtdog.timeline.result import CameraTimeline, PlacedRecording, Timeline
from mmrgbtdog.welfare.pens import PenLayout, read_pens
from mmrgbtdog.welfare.track import TRACK_NAME, Track

_ON_RECORDINGS = re.compile("could not be read|tell the time|clock was not set")


def cameras_results(inputs: Sequence[Path]) -> list[Path]:
    """The folders of results that several cameras left, if the input is just what holds them."""
    if len(inputs) != 1 or (inputs[0] / TRACK_NAME).exists():
        return []
    folders = sorted(track.parent for track in inputs[0].glob(f"[!.]*/{TRACK_NAME}"))
    return folders if len(folders) > 1 and not videos_in(inputs[0]) else []


def earlier_pens(folder: Path) -> list[PenLayout]:
    """The results' own pen, if more is known of it than its outline."""
    pens = read_pens(folder / LAYOUT_NAME) if (folder / LAYOUT_NAME).is_file() else []
    return [replace(pen, camera=None, name="") for pen in pens]


def earlier_timeline(earlier: Particulars, track: Track, of_videos: bool = False) -> Timeline:
    """The tracks, or their videos, keep their places, so that nothing is asked twice."""
    starts_s = {reel.tracks: reel.start_s for reel in reversed(earlier.footage) if reel.tracks}
    places = []
    for path, start_s in reversed(starts_s.items()):
        info = read_info(tracks_files(path).info)
        if of_videos and not (path := Path(info["video"])).is_file():
            raise InputError(
                f"{path} is gone, and `pens` needs the videos. Give the folder that holds them now."
            )
        places.append(PlacedRecording(path, start_s, info.get("duration_s"), False))
    start = track.clock_s and datetime.fromtimestamp(track.clock_s).astimezone()
    cautions = tuple(filter(_ON_RECORDINGS.search, track.cautions))
    size = info["width"], info["height"]
    return Timeline((CameraTimeline("", tuple(places), start or None, size, earlier.recordings, cautions),))


def is_being_made(folder: Path) -> bool:
    """Whether a report of the folder's own videos was interrupted, perhaps with half of it in place."""
    return "pen" in (unfinished_settings(folder, REPORT_JOB) or {}) and bool(videos_in(folder))


def has_other_videos(folder: Path, footage: Sequence[Reel]) -> bool:
    """Whether a report was written among its videos, and those are no longer the ones that it covers."""
    covered = {reel.path.resolve() for reel in footage if reel.tracks and not is_overlay(reel.path)}
    if not (any_in(folder, covered) and (videos := videos_in(folder))):
        return False
    if noted := finished_note(folder, REPORT_JOB):
        return noted != listing(videos)
    return covered != {video.resolve() for video in videos}


def listing(videos: Sequence[Path]) -> str:
    return fingerprint(sorted(fingerprint(video.name, video) for video in videos))


def any_in(folder: Path, paths: Iterable[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for path in paths)
