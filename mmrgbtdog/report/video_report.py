"""The report of each pen or camera, from its videos or from their tracks."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video_tracks import read_info, tracks_files
from mmrgbtdog.predict import predictor as predictors
from mmrgbtdog.report.earlier import any_in, listing
from mmrgbtdog.report.editor.page import sample_frames, write_editor
from mmrgbtdog.report.job import CameraJob, camera_jobs
from mmrgbtdog.report.pens import LAYOUT_NAME, PlacedPens, heading, tracked_pen
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.summary import DRAW_PENS_NAME
from mmrgbtdog.report.tracking import TRACKS_FOLDER, common_folder, draw_overlays, track_camera
from mmrgbtdog.report.videos import join_night, save_frame
from mmrgbtdog.report.writer import write_report
from mmrgbtdog.schema import JOINTS
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.keypoint_net import FEWEST_JOINTS
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.pens import PenLayout, write_pens
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.track import TRACK_NAME
from mmrgbtdog.welfare.tracking.floor_track import store_pen_track
from mmrgbtdog.welfare.tracking.occupants import TrackedVideo
from mmrgbtdog.welfare.tracking.sightings import SUFFIX
from mmrgbtdog.welfare.video import store_video_track

FRAME_NAME = "frame.png"
VIDEO_FILES = [FRAME_NAME, LAYOUT_NAME, DRAW_PENS_NAME, f"{TRACKS_FOLDER}/**/*"]
_MOST_NAMED = 5
_UNREAD = "Some of the video could not be read or placed, and is left out."


class VideoWork(NamedTuple):
    """What `make_report` was asked. The recordings are either `videos` or `tracks`.

    `inherited` are an earlier report's settings, which apply if no others do.
    """

    inputs: Sequence[Path]
    videos: Sequence[Path]
    tracks: Sequence[Path]
    request: ReportRequest
    settings: Settings | None
    inherited: Settings | None
    model: str | Path
    device: str | None
    overwrite: bool


def report_pens(
    placed: PlacedPens, out: Path, work: VideoWork, tell: Callable[[], object]
) -> tuple[dict[Path, Measures], list[str]]:
    """Each folder's measures, and a line for each video that was left out. `tell` comes before any work."""
    timeline, videos = placed.timeline, work.videos
    predictor = _predictor(work.model, work.device) if videos else None
    root = common_folder(work.inputs, videos) if videos else ""
    homes = [out, *(timeline.folder(one, out) for one in timeline.cameras)]
    own_tracks = any(any_in(home / TRACKS_FOLDER, work.tracks) for home in homes)
    by_folder, skipped = {}, [*timeline.skipped]
    with camera_jobs(
        timeline,
        out,
        work.request,
        work.settings,
        None,
        results=[FRAME_NAME],
        patterns=[LAYOUT_NAME] if own_tracks else VIDEO_FILES,
        job_settings={"weights": predictor.fingerprint, "pen": True} if predictor else None,
        inputs=work.inputs,
        overwrite=work.overwrite,
        reuse=bool(videos),
    ) as parts:
        tell()
        if videos and not any(pen.name for pen in placed.pens):
            _offer_editor(parts)
        pairs = zip(parts, placed.pens, strict=True)
        for recordings, group in groupby(pairs, lambda pair: pair[0].camera.recordings):
            pens, paths = list(group), [place.path for place in recordings]
            tracks, lost = [{path: path for path in paths}] * len(pens), list[str]()
            if predictor:
                jobs = [(part.job, pen) for part, pen in pens]
                tracks, lost = track_camera(pens[0][0].camera, jobs, predictor, root)
            skipped += lost
            for (part, pen), own in zip(pens, tracks, strict=True):
                part.note, part.empty = listing(videos if len(parts) == 1 else paths), not own
                if own:
                    name = heading(part.request.name, work.request.name, pen, len(parts) == 1)
                    part.request = replace(part.request, name=name, dog=pen.dog)
                    by_folder[part.job.out] = _report_pen(part, pen, own, work, [*lost, *timeline.skipped])
                    if own_tracks and not (part.job.folder / FRAME_NAME).exists():
                        part.job.keep([FRAME_NAME])  # Its video is gone.
        if not by_folder:
            raise InputError(skipped[-1])
    return by_folder, skipped


def _offer_editor(parts: Sequence[CameraJob]) -> None:
    """Write the page on which to draw the pens, and link each report to it."""
    frames = {
        one.camera.name: sample_frames([place.path for place in one.camera.recordings]) for one in parts
    }
    if readable := {name: its for name, its in frames.items() if its}:
        write_editor(parts[0].top.folder / DRAW_PENS_NAME, readable)
        for part in parts:
            part.request = replace(part.request, editor="../" * (part.top is not part.job) + DRAW_PENS_NAME)


def _predictor(model: str | Path, device: str | None) -> predictors.Predictor:
    predictor = predictors.Predictor(model, device)
    if (count := len(predictor.network.trained_keypoints & set(JOINTS))) < FEWEST_JOINTS:
        raise InputError(
            f"{model}: a report needs {FEWEST_JOINTS} of the standard joints, and it gives {count}. "
            "Leave out `model`."
        )
    return predictor


def _report_pen(
    part: CameraJob, pen: PenLayout, tracks: Mapping[Path, Path], work: VideoWork, left_out: Sequence[str]
) -> Measures:
    job, camera = part.job, part.camera
    starts, footage = join_night(camera, tracks)
    (first, first_s), path = starts[0], job.folder / TRACK_NAME
    request = part.request if work.request.start else _from_first_frame(part.request, first_s)
    request = replace(request, recordings=(*request.recordings, *_named(left_out)))
    cautions, settings = [*camera.cautions, *[_UNREAD] * bool(left_out)], part.settings or work.inherited
    if first.suffix == SUFFIX:
        pen = tracked_pen(pen, first)
        videos = [
            TrackedVideo(*one, bool(read_info(tracks_files(one[0]).info).get("continues"))) for one in starts
        ]
        track = store_pen_track(
            path, videos, pen, camera.clock_s, request.start or camera.at(first_s), cautions
        )
        overlays = draw_overlays(job, videos, pen, measures := measure(track, settings))
        footage = [reel._replace(overlay=overlays.get(reel.tracks or first)) for reel in footage]
        if pen.name or pen.floor or pen.zones or pen.leave_out:
            write_pens(job.folder / LAYOUT_NAME, [pen])
    else:
        measures = measure(store_video_track(path, starts, pen.floor, camera.clock_s, cautions), settings)
    save_frame(job.folder / FRAME_NAME, starts, measures)
    write_report(job.folder, measures, request, footage, job.homes)
    return measures


def _named(left_out: Sequence[str]) -> list[str]:
    """The first few for the page, which gets sent on: without their folders or remedies."""
    causes = (line.partition(": ") for line in left_out[:_MOST_NAMED])
    shown = [
        f"Left out, wholly or in part: {os.path.basename(path)}: {why.partition('. ')[0]}."
        for path, _, why in causes
    ]
    return shown + [f"{len(left_out) - _MOST_NAMED:,} more were left out."] * (len(left_out) > _MOST_NAMED)


def _from_first_frame(request: ReportRequest, first_s: float) -> ReportRequest:
    """The names' time of day is that of the first file, which may have proved unreadable."""
    if not isinstance(request.start, time):
        return request
    return replace(
        request, start=(datetime.combine(datetime.min, request.start) + timedelta(0, first_s)).time()
    )
