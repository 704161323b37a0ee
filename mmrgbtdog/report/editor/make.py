"""`mmrgbtdog pens`: the editor for some videos."""

from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.images import PHOTO_SUFFIXES, read_photo
from mmrgbtdog.io.video_tracks import read_info, tracks_files
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.report.editor.page import EDITOR_NAME, sample_frames, write_editor
from mmrgbtdog.report.videos import find_sources
from mmrgbtdog.timeline.hints import TimelineHints
from mmrgbtdog.timeline.settle import settle_timeline
from mmrgbtdog.timeline.sources import video_sources
from mmrgbtdog.welfare.pens import read_pens


def write_pens_editor(
    inputs: Paths, out: str | Path, *, pens: str | Path | None = None, overwrite: bool = False, **hints: Any
) -> list[str]:
    """`mmrgbtdog pens`: write `pens.html`, on which a person draws the pens and saves `pens.json`.

    Args:
        inputs: Videos, their folder or their results; or one picture from the camera.
        out: The folder for the page.
        pens: An earlier `pens.json` to start from.
        overwrite: Replace an earlier page.
        name_pattern, date_order, recorder_zone, repeated_hour, one_camera: As for `make_report`.

    Returns:
        A line for each video that was skipped.

    Example:
        `mmrgbtdog.write_pens_editor("clips", "drawing")`
    """
    paths, earlier = as_paths(inputs), read_pens(pens) if pens else []
    frames, skipped = _camera_frames(paths, TimelineHints(**hints))
    for name, (rgb, *_) in frames.items():
        for pen in (
            pen for pen in earlier if (pen.camera or next(iter(frames))).casefold() == name.casefold()
        ):
            pen.in_picture((rgb.shape[1], rgb.shape[0]))  # It refuses a pen from another picture.
    with Job(Path(out), "pens", results=[EDITOR_NAME], inputs=paths, overwrite=overwrite) as job:
        write_editor(job.folder / EDITOR_NAME, frames, earlier)
        job.finish()
    return skipped


def _camera_frames(paths: list[Path], hints: TimelineHints) -> tuple[dict[str, list[np.ndarray]], list[str]]:
    if len(paths) == 1 and paths[0].suffix.lower() in PHOTO_SUFFIXES:
        return {"": [read_photo(paths[0])]}, []
    videos, tracked = find_sources(paths)
    videos += dict.fromkeys(Path(read_info(tracks_files(path).info)["video"]) for path in tracked)
    sources, unread = video_sources(videos)
    timeline = settle_timeline(sources, hints, None, unread)
    frames, skipped = {}, [*timeline.skipped]
    for camera in timeline.cameras:
        own = [place.path for place in camera.recordings]
        if found := sample_frames(own):
            frames[camera.name] = found
        else:
            skipped.append(f"{own[0]}: no frame of it can be decoded. Copy or export it again.")
    if not frames:
        raise InputError(skipped[-1])
    return frames, skipped
