"""The steps of a report from video: tracking each video's pens, and drawing their overlays."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video import UnreadableVideoError, Video
from mmrgbtdog.io.video_tracks import tracks_files
from mmrgbtdog.jobs.digest import fingerprint
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.step import Step
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.videos import by_csv_name
from mmrgbtdog.report.videos import SEAM_S
from mmrgbtdog.timeline.result import CameraTimeline
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.pens import PenLayout
from mmrgbtdog.welfare.tracking import passes
from mmrgbtdog.welfare.tracking.change import PenView, watched_box
from mmrgbtdog.welfare.tracking.occupants import Occupants, TrackedVideo, read_occupants
from mmrgbtdog.welfare.tracking.overlay import captions, draw_overlay, undrawn_path
from mmrgbtdog.welfare.tracking.sightings import SUFFIX

TRACKS_FOLDER = "tracks"
_FORGETTING_S = 6 * 3600  # after so long a break, the tracker starts afresh


def common_folder(inputs: Sequence[Path], videos: Sequence[Path]) -> str:
    """From the folders as they were named, so that a night in a new subfolder renames no tracks."""
    folders = {os.path.abspath(path) for path in inputs if path.is_dir()} | {*map(os.path.dirname, videos)}
    try:
        return os.path.commonpath(list(folders))
    except ValueError as error:
        raise InputError("The videos are on several drives. Copy a night's videos to one.") from error


def track_camera(
    camera: CameraTimeline, pens: Sequence[tuple[Job, PenLayout]], predictor: Predictor, root: str
) -> tuple[list[dict[Path, Path]], list[str]]:
    """For each pen, the sightings of each video that can be read; and a line for what was skipped."""
    videos = {
        f"{TRACKS_FOLDER}/{one.path.relative_to(root).as_posix()}": one.path for one in camera.recordings
    }
    names = {video: name.removesuffix(".csv") + SUFFIX for name, video in by_csv_name(videos).items()}
    tracks, skipped, end_s = [dict[Path, Path]() for _ in pens], list[str](), 0.0
    before: list[Step | None] = [None] * len(pens)
    watched = [watched_box(pen.outline_px, [other.outline_px for _, other in pens]) for _, pen in pens]
    for video, start_s, duration_s, follows in camera.recordings:
        if start_s > end_s + _FORGETTING_S:
            before = [None] * len(pens)
        adjoins = follows or abs(start_s - end_s) < SEAM_S
        end_s = max(end_s, start_s + (duration_s or 0))
        steps = [
            passes.PenStep(
                # The tracks record where their video is.
                job.step(names[video], video, str(video.resolve()), pen.outline_px, box, last and last.key),
                pen.outline_px,
                box,
                last.folder / last.name if last else None,
            )
            for (job, pen), box, last in zip(pens, watched, before, strict=True)
        ]
        if undone := [one for one in steps if not one.step.done]:
            try:
                opened = Video(video)
            except InputError as error:
                skipped.append(str(error))
                continue
            try:
                passes.track_pens(opened, undone, predictor, adjoins)
            except UnreadableVideoError as error:
                skipped.append(str(error))
                continue
        before = [one.step for one in steps]
        skipped += [f"part of {steps[0].step.value}"] * bool(steps[0].step.value)
        for own, (step, *_) in zip(tracks, steps, strict=True):
            own[video] = step.folder / step.name
    return tracks, skipped


def draw_overlays(
    job: Job, videos: Sequence[TrackedVideo], pen: PenLayout, measures: Measures
) -> dict[Path, Path]:
    """The overlay of each file of sightings. One that would come out the same is not drawn again."""

    def by_video() -> Iterator[tuple[TrackedVideo, Iterable[Occupants]]]:
        return groupby(read_occupants(videos), lambda chunk: chunk.video)

    def drawn(chunk: Occupants) -> str:
        words = np.array(captions(measures, chunk.times_s[chunk.looks["filmed"]]))
        return fingerprint(chunk.kinds, chunk.dog, words, chunk.sightings["box_xyxy"])

    steps = {
        video.path: job.step(_overlay_name(video.path), undrawn.stat().st_size, [*map(drawn, chunks)])
        for video, chunks in by_video()
        if (undrawn := undrawn_path(video.path)).is_file()
    }
    if not all(step.done for step in steps.values()):
        view = PenView(pen.outline_px, pen.picture_size or (1, 1))
        for video, chunks in by_video():
            if (step := steps.get(video.path)) and not step.done:
                draw_overlay(step.folder / step.name, chunks, measures, view)
                step.finish()
    return {path: step.folder / step.name for path, step in steps.items()}


def _overlay_name(sightings: Path) -> str:
    """Under `tracks/`, in the subfolders that the sightings have there."""
    parts = tracks_files(sightings).overlay.parts
    first = max((place + 1 for place, part in enumerate(parts) if part == TRACKS_FOLDER), default=-1)
    return PurePosixPath(TRACKS_FOLDER, *parts[first:]).as_posix()
