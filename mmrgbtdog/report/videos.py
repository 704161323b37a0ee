"""Ordinary or infrared videos of one pen, as one night's track."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.folders import find_files, natural_order
from mmrgbtdog.io.images import PHOTO_SUFFIXES
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_tracks import is_overlay, is_times, read_info, tracks_files
from mmrgbtdog.predict.inputs import VIDEO_SUFFIXES
from mmrgbtdog.report.footage import Reel, overlay_footage
from mmrgbtdog.timeline.result import CameraTimeline
from mmrgbtdog.timeline.sources import frame_times_s, played_s
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.tracking.sightings import SUFFIX

SEAM_S = 1.0  # Names tell whole seconds, so files that meet so nearly were cut from one stream.
_TRACKS = ".csv", SUFFIX


class VideoNight(NamedTuple):
    """`starts` pairs each file of tracks with the `time_s` of its first frame."""

    starts: list[tuple[Path, float]]
    footage: list[Reel]


def find_sources(inputs: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The videos that are still to be tracked, and the tracks that have been written. One list is empty."""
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
            if not (is_overlay(path) or is_times(path)):
                (tracked if path.suffix.lower() in _TRACKS else videos).append(path)
        elif found := videos_in(path):
            videos += found
        elif found := [file for file in find_files(path, _TRACKS) if tracks_files(file).info.exists()]:
            tracked += found
        else:
            raise InputError(f"{path} holds no videos and no results. Name the folder that does.")
    if not (videos or tracked):
        raise InputError("An overlay or a table of times makes no report. Give the folder that holds it.")
    if videos and tracked:
        raise InputError(f"{videos[0]} is not tracked, and {tracked[0]} is. Give videos or tracks, not both.")
    if len({path.suffix.lower() for path in tracked}) > 1:
        raise InputError(f"{tracked[0].parent} holds tracks of both `predict` and `report`. Give one kind.")
    return _once(videos), _once(tracked)


def videos_in(folder: Path) -> list[Path]:
    return [file for file in find_files(folder, VIDEO_SUFFIXES) if not is_overlay(file)]


def _once(paths: Sequence[Path]) -> list[Path]:
    return [
        Path(name) for name in sorted({*map(os.path.abspath, paths)}, key=lambda n: (natural_order(n), n))
    ]


def _is_depth(path: Path) -> bool:
    with suppress(InputError):
        return bool(open_recording(path))
    return path.suffix.lower() in (".bag", ".db3")


def join_night(camera: CameraTimeline, csv_paths: Mapping[Path, Path]) -> VideoNight:
    """The tracks of those of a camera's recordings that have some, each at its place."""
    night, end_s = VideoNight([], []), 0.0
    for place in camera.recordings:
        if (path := csv_paths.get(place.path)) is None:
            continue
        files, start_s = tracks_files(path), end_s if place.follows else place.start_s
        start_s = end_s if night.starts and abs(start_s - end_s) < SEAM_S else start_s
        info = read_info(files.info)
        if path.suffix == SUFFIX:
            last_s, duration_s, drawn = info["last_s"], info["duration_s"], []
        else:
            times_s = frame_times_s(files.times)
            last_s, duration_s = times_s[-1], played_s(times_s)
            drawn = overlay_footage(files.overlay, start_s + np.array(times_s))
        end_s = max(end_s, start_s + duration_s)
        night.starts.append((path, start_s))
        reels = drawn or [Reel(Path(info["video"]), start_s, start_s + last_s)]
        night.footage.extend(reel._replace(tracks=path) for reel in reels)
    return night


def save_frame(path: Path, starts: Sequence[tuple[Path, float]], measures: Measures) -> None:
    """The first frame that is not left out, for looking up the floor's corners, if its video is there."""
    spells = [spell for spell in measures.timeline if spell.state not in ("not_recorded", "left_out")]
    if not spells:
        return
    first = spells[0]
    # The frame on show when the hours left out end is still one of theirs.
    time_s = first.start_s if first == measures.timeline[0] else (first.start_s + first.end_s) / 2
    tracks, start_s = [starts[0], *(one for one in starts if one[1] <= time_s)][-1]
    with suppress(InputError):
        for frame in Video(read_info(tracks_files(tracks).info)["video"]).at([time_s - start_s]):
            with atomic_path(path) as partial:
                Image.fromarray(frame.rgb).save(partial)
