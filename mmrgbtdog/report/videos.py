"""Ordinary or infrared videos of one pen, as one night's track."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.depth_folder import natural_order, time_in_name
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.io.images import PHOTO_SUFFIXES
from mmrgbtdog.io.tables import read_table
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_tracks import is_overlay, is_times, read_info, tracks_files
from mmrgbtdog.predict.inputs import VIDEO_SUFFIXES
from mmrgbtdog.report.footage import Reel, overlay_footage


class VideoNight(NamedTuple):
    """`starts` pairs each CSV with the `time_s` of its first frame."""

    starts: list[tuple[Path, float]]
    clock_s: float | None
    footage: list[Reel]
    cautions: list[str]


def find_sources(inputs: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The videos that are still to be tracked, and the CSVs that `predict` has written. One list is empty."""
    videos: list[Path] = []
    tracked: list[Path] = []
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check its name.")
        if _is_depth(path):
            raise InputError(f"{path} is a depth recording. Give it to `mmrgbtdog kennel`.")
        if (path / "segments.csv").exists():
            raise InputError(
                f"{path} holds segments but no track. Run `mmrgbtdog kennel` on its recording again."
            )
        if not path.is_dir():
            if path.suffix.lower() in PHOTO_SUFFIXES:
                raise InputError(f"{path} is a photo, and a report needs video. Leave it out.")
            # A pattern such as *.mp4 also names our overlays, which would count the night twice.
            if not (is_drawn(path) or is_times(path)):
                (tracked if path.suffix.lower() == ".csv" else videos).append(path)
        elif found := videos_in(path):
            videos += found
        elif found := [file for file in find_files(path, [".csv"]) if tracks_files(file).info.exists()]:
            tracked += found
        else:
            raise InputError(f"{path} holds no videos and no results. Name the folder that does.")
    if not (videos or tracked):
        raise InputError("An overlay or a table of times makes no report. Give the folder that holds it.")
    if videos and tracked:
        raise InputError(f"{videos[0]} is not tracked, and {tracked[0]} is. Give videos or tracks, not both.")
    return _once(videos), _once(tracked)


def videos_in(folder: Path) -> list[Path]:
    return [file for file in find_files(folder, VIDEO_SUFFIXES) if not is_drawn(file)]


def _once(paths: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))


def _is_depth(path: Path) -> bool:
    with suppress(InputError):
        return bool(open_recording(path))
    return path.suffix.lower() in (".bag", ".db3")


def is_drawn(video: Path) -> bool:
    return is_overlay(video) or (video.name == "overlay.mp4" and video.with_name("segments.csv").exists())


def join_night(csv_paths: Sequence[Path]) -> VideoNight:
    """By the times in the videos' names, if all have one; otherwise one after another, in order of name."""
    videos = {path: Path(read_info(tracks_files(path).info)["video"]) for path in csv_paths}
    named_s = {path: time_in_name(video.name) for path, video in videos.items()}
    timed = all(map(math.isfinite, named_s.values()))
    order = sorted(videos, key=lambda path: (named_s[path] if timed else 0, natural_order(str(videos[path]))))
    night, start_s, end_s = VideoNight([], named_s[order[0]] if timed else None, [], []), 0.0, 0.0
    for path in order:
        files = tracks_files(path)
        times_s = np.array([row.number("time_s") for row in read_table(files.times, ["time_s"])])
        if not len(times_s):
            raise InputError(f"{files.times} has no rows. Run `mmrgbtdog predict` again.")
        # Some recorders give every part the first one's time, and a counter.
        wanted_s = named_s[path] - named_s[order[0]]
        start_s = wanted_s if timed and wanted_s >= (start_s + end_s) / 2 else end_s
        end_s = start_s + times_s[-1] + (np.median(np.diff(times_s)) if len(times_s) > 1 else 0.1)
        night.starts.append((path, float(start_s)))
        plain = [Reel(videos[path], float(start_s), float(start_s + times_s[-1]))]
        reels = overlay_footage(files.overlay, start_s + times_s) or plain
        night.footage.extend(reel._replace(tracks=path) for reel in reels)
    if len(order) > 1 and not timed:
        night.cautions.append(
            f"The names of the {len(order)} videos do not all tell the time, so each was taken to start "
            "when the one before it ends. Any breaks between them are missing from the times."
        )
    return night


def save_frame(path: Path, csv_path: Path) -> None:
    """The first frame at full size, in which to look up the floor's corners; nothing if the video is gone."""
    with suppress(InputError), atomic_path(path) as partial:
        video = Video(read_info(tracks_files(csv_path).info)["video"])
        Image.fromarray(next(video.frames()).rgb).save(partial)
