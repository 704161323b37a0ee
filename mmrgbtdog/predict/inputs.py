"""Which photos and videos a job covers, and what each is called in its results."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FILE_NAME
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.io.images import PHOTO_SUFFIXES
from mmrgbtdog.io.labels.coco import read_boxes
from mmrgbtdog.io.labels.photo_search import match_photos
from mmrgbtdog.io.video_tracks import is_overlay
from mmrgbtdog.jobs.photo_job import ANNOTATIONS_JOB, OVERLAYS, PART_MAPS
from mmrgbtdog.jobs.workspace import work_folder

VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".3gp"),
    *(".mts", ".m2ts", ".ts", ".flv", ".asf", ".mxf", ".ogv", ".h264", ".264", ".h265", ".hevc"),
    *(".vob", ".dav", ".mjpeg", ".mjpg", ".y4m", ".m2v", ".3g2"),
)


def name_files(
    inputs: Sequence[Path], out: Path, videos: bool = True
) -> tuple[dict[str, Path], dict[str, Path]]:
    """The photos and, if wanted, the videos, by their paths under the folder that holds all the inputs."""
    inputs = [Path(os.path.abspath(path)) for path in inputs]
    kinds, suffixes = (
        ("photos or videos", PHOTO_SUFFIXES + VIDEO_SUFFIXES) if videos else ("photos", PHOTO_SUFFIXES)
    )
    files = []
    for path in inputs:
        if not path.exists():
            raise InputError(
                f"{path}: no such {'photo, video' if videos else 'photo'} or folder. Check its name."
            )
        found = [p for p in find_files(path, suffixes) if not (_is_result(p, path, out) or is_overlay(p))]
        if path.is_dir() and not found:
            raise InputError(f"{path}: no {kinds} in it. They must end in one of {' '.join(suffixes)}.")
        files += found or [path]
    try:
        root = os.path.commonpath([path if path.is_dir() else path.parent for path in inputs])
    except ValueError as error:
        raise InputError("Give one or more inputs, all on one drive. Run other drives apart.") from error
    named: tuple[dict[str, Path], dict[str, Path]] = ({}, {})
    for file in files:
        named[videos and file.suffix.lower() in VIDEO_SUFFIXES][file.relative_to(root).as_posix()] = file
    return named


def name_photos(inputs: Sequence[Path], out: Path) -> dict[str, Path]:
    return name_files(inputs, out, videos=False)[0]


def find_videos(inputs: Sequence[Path]) -> list[Path]:
    """The videos among the inputs and in their folders."""
    named = [path for path in inputs if path.is_file() and path.suffix.lower() in VIDEO_SUFFIXES]
    return named + [video for path in inputs for video in find_files(path, VIDEO_SUFFIXES)]


def video_refusals(videos: Iterable[Path]) -> list[str]:
    """The line that names each as skipped, in a job of photos."""
    return [
        f"{video}: videos are no part of a job of photos. Give it by itself, with no `boxes` or `labels`."
        for video in videos
    ]


def _is_result(photo: Path, searched: Path, out: Path) -> bool:
    """Whether this job or an earlier one drew `photo`, in an output folder inside the input."""
    if photo.name == "frame.png" and photo.with_name("track.npz").exists():  # a report's
        return True
    return any(
        folder.name in (OVERLAYS, PART_MAPS)
        and folder.parent.is_relative_to(searched)
        and (
            folder.parent.resolve() == out.resolve()
            or (folder.parent / FILE_NAME).exists()
            or work_folder(folder.parent, ANNOTATIONS_JOB).exists()
        )
        for folder in photo.parents
    )


def match_boxes(path: Path, photos: dict[str, Path]) -> tuple[dict[str, dict[int, np.ndarray]], list[str]]:
    """Each photo's boxes, as `read_boxes` gives them, and the file's names that match no photo.

    A name may be any tail of the photo's path, since the file's names may start at another folder.
    """
    by_file_name = defaultdict(list)
    for name in photos:
        by_file_name[Path(name).name].append(name)
    listing = read_boxes(path)
    claimed: dict[str, str] = {}
    unmatched = []
    for listed in listing:
        matches = (
            [listed]
            if listed in photos
            else [
                name
                for name in by_file_name[Path(listed).name]
                # A shorter name is another photo's when the file lists this one in full as well.
                if (name not in listing or len(listed) > len(name))
                and photos[name].as_posix().endswith("/" + listed.lstrip("/"))
            ]
        )
        if len(matches) > 1:
            raise InputError(
                f"{path}: {listed} could be more than one photo. Give its path under the input folder."
            )
        if not matches:
            unmatched.append(listed)
        elif claimed.setdefault(matches[0], listed) != listed:
            raise InputError(
                f"{path}: both {claimed[matches[0]]} and {listed} could be {photos[matches[0]]}. "
                "As input, give the folder that the file's names start from."
            )
    if not claimed:  # Its paths may be another computer's.
        given = {path: name for name, path in photos.items()}
        found = match_photos([Path(listed) for listed in listing], list(given))
        claimed = {given[photo]: listed.as_posix() for listed, photo in found.items()}
        unmatched = [listed for listed in listing if Path(listed) not in found]
    if not claimed:
        raise InputError(f"{path}: it names none of the photos. Make file_name relative to the input folder.")
    return {name: listing[claimed[name]] if name in claimed else {} for name in photos}, unmatched
