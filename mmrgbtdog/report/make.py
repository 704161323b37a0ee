"""`mmrgbtdog report`: the report from videos, from their tracks, or again from earlier results."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.report.earlier import (
    any_in,
    cameras_results,
    earlier_timeline,
    has_other_videos,
    is_being_made,
    listing,
)
from mmrgbtdog.report.job import camera_jobs, report_job, settle_settings
from mmrgbtdog.report.request import ReportOptions, ReportRequest, read_request, refuse_several
from mmrgbtdog.report.summary import read_particulars
from mmrgbtdog.report.videos import find_sources, join_night, save_frame, videos_in
from mmrgbtdog.report.writer import SETTINGS_NAME, write_report
from mmrgbtdog.timeline.settle import settle_timeline
from mmrgbtdog.timeline.sources import track_sources, video_sources
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.floor import Floor
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.settings import Settings, read_settings
from mmrgbtdog.welfare.track import TRACK_NAME, read_track, write_track
from mmrgbtdog.welfare.video import store_video_track

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from mmrgbtdog.predict.videos import VideoTracking

_TRACKS, _FRAME = "tracks", "frame.png"
_VIDEO_FILES = [_FRAME, f"{_TRACKS}/**/*"]
_MOST_NAMED = 5
_UNREAD = "Some of the video could not be read or placed, and is left out."


@dataclass(frozen=True)
class ReportResult:
    """`by_folder` has each camera's measures. `skipped` says which videos were left out, in whole or in part.

    For one camera, it unpacks as `measures, skipped`.
    """

    by_folder: dict[Path, Measures]
    skipped: list[str]

    @property
    def measures(self) -> Measures:
        if len(self.by_folder) > 1:
            raise InputError(
                f"These are {len(self.by_folder)} cameras. Take each one's measures from by_folder."
            )
        return next(iter(self.by_folder.values()))

    def __iter__(self) -> Iterator[Any]:
        return iter((self.measures, self.skipped))


def make_report(
    inputs: Paths,
    out: str | Path,
    settings: Settings | str | Path | None = None,
    request: ReportRequest | None = None,
    floor: Floor | None = None,
    model: str | Path | None = None,
    device: str | None = None,
    overwrite: bool = False,
    tell: Callable[[str], object] | None = None,
    **report_options: "Unpack[ReportOptions]",
) -> ReportResult:
    """`mmrgbtdog report`: how a dog spent the night, from video or again from earlier results.

    Args:
        inputs: Videos or their folder; `predict_files`'s CSVs of them; or one folder of earlier
            results, which keeps its name, start and settings unless others are given.
        out: The folder for `report.html`, `summary.json`, the tables and the tracks. Several cameras get a
            folder each in it.
        settings: The thresholds, or an edited `settings.csv`.
        request: `name`, `start` and the scoring, already read.
        floor: The floor's corners in the picture, which give lengths in metres.
        model: "fast" (the default), "accurate" or a checkpoint.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA when it is there.
        overwrite: Replace earlier results, once the new ones are complete.
        tell: Is given an account of how the files were placed, before any work; `print` will do.
        name: The report's heading.
        start: When the recording began, such as "22:00" or "2026-03-14 22:00".
        scoring: A BORIS export, or a table of start, stop and behaviour, to compare with.
        scoring_names: What its codes mean, such as `{"z": "lying"}`.
        scoring_times: "elapsed" or "clock", where both would fit.
        scoring_shift: Seconds to add to its times.
        scoring_subject: Which dog, where it scores several.
        name_pattern, date_order, recorder_zone, repeated_hour, one_camera: Answers to an error that asks
            about the files' names. See `TimelineHints`.

    Returns:
        The night's `measures`, or several cameras' `by_folder`, and a line for each video that was `skipped`.

    Example:
        `mmrgbtdog.make_report("clips", "night", name="Rex").measures.postures_s`
    """
    inputs, out_dir, request = as_paths(inputs), Path(out), read_request(report_options, request)
    settings = read_settings(Path(settings)) if isinstance(settings, str | Path) else settings
    inherited, timeline, videos = None, None, list[Path]()
    if cameras := cameras_results(inputs):
        if floor or request.scoring or request.start or request.name:
            raise InputError(f"{inputs[0]} holds several cameras' results. Give one, such as {cameras[0]}.")
        again = (make_report([one], out_dir / one.name, settings, overwrite=overwrite) for one in cameras)
        return ReportResult({folder: its for result in again for folder, its in result.by_folder.items()}, [])
    if results := [path for path in inputs if (path / TRACK_NAME).is_file() and not is_being_made(path)]:
        if len(inputs) > 1:
            raise InputError(f"{results[0]} holds a whole night's results. Give it on its own.")
        folder, earlier = results[0], read_particulars(results[0])
        request = replace(request, name=request.name or earlier.name)
        if settings is None and (folder / SETTINGS_NAME).exists():
            inherited = read_settings(folder / SETTINGS_NAME)
        if not (has_other_videos(folder, earlier.footage) or (model and videos_in(folder))):
            request = replace(request, start=request.start or earlier.start, recordings=earlier.recordings)
            track = read_track(folder / TRACK_NAME)
            inputs = csv_paths = [*dict.fromkeys(reel.tracks for reel in earlier.footage if reel.tracks)]
            if floor is None:
                same_night = folder.resolve() == out_dir.resolve() or any_in(out_dir / _TRACKS, inputs)
                stale = [] if same_night else _VIDEO_FILES
                with report_job(out_dir, patterns=stale, inputs=[folder], overwrite=overwrite) as job:
                    measures = measure(track, settle_settings(job, settings) or inherited)
                    write_report(job.folder, measures, request, earlier.footage, job.homes)
                    write_track(job.folder / TRACK_NAME, track)
                    job.finish()
                return ReportResult({out_dir: measures}, [])
            if not inputs:
                raise InputError(f"{folder} is from a depth recording, and is in metres. Leave out `floor`.")
            timeline, tell = earlier_timeline(earlier, track), None

    if timeline is None:
        videos, csv_paths = find_sources(inputs)
        sources, unread = video_sources(videos) if videos else track_sources(csv_paths)
        timeline = settle_timeline(sources, request.hints, request.start, unread)
    if floor:
        refuse_several(timeline, "floor")
    tracking, result = (
        _pen_tracking(model or "fast", device) if videos else None,
        ReportResult({}, [*timeline.skipped]),
    )
    root = _root(inputs, videos) if videos else ""
    own_tracks = any(any_in(timeline.folder(one, out_dir) / _TRACKS, csv_paths) for one in timeline.cameras)
    own_tracks = own_tracks or any_in(out_dir / _TRACKS, csv_paths)
    with camera_jobs(
        timeline,
        out_dir,
        request,
        settings,
        tell,
        results=[_FRAME],
        patterns=[] if own_tracks else _VIDEO_FILES,
        job_settings=tracking.settings if tracking else None,
        inputs=inputs,
        overwrite=overwrite,
        reuse=bool(videos),
    ) as parts:
        for part in parts:
            job, camera, paths = part.job, part.camera, [place.path for place in part.camera.recordings]
            part.note = listing(videos if len(parts) == 1 else paths)
            tracks, lost = _track(job, tracking, root, paths) if tracking else ({p: p for p in paths}, [])
            result.skipped.extend(lost)
            if not tracks:
                part.empty = True
                continue
            night = join_night(camera, tracks)
            cautions = [*camera.cautions, *[_UNREAD] * bool(lost or timeline.skipped)]
            track = store_video_track(job.folder / TRACK_NAME, night.starts, floor, camera.clock_s, cautions)
            result.by_folder[job.out] = measures = measure(track, part.settings or inherited)
            save_frame(job.folder / _FRAME, night.starts[0][0])
            if not (job.folder / _FRAME).exists() and own_tracks:
                job.keep([_FRAME])  # Its video is gone.
            own = part.request if request.start else _from_first_frame(part.request, night.starts[0][1])
            own = replace(own, recordings=(*own.recordings, *_left_out([*lost, *timeline.skipped])))
            write_report(job.folder, measures, own, night.footage, job.homes)
        if not result.by_folder:
            raise InputError(result.skipped[-1])
    return result


def _left_out(lines: Sequence[str]) -> list[str]:
    """The first few for the page, which gets sent on: without their folders or remedies."""
    causes = (line.partition(": ") for line in lines[:_MOST_NAMED])
    shown = [
        f"Left out, wholly or in part: {os.path.basename(path)}: {why.partition('. ')[0]}."
        for path, _, why in causes
    ]
    return shown + [f"{len(lines) - _MOST_NAMED:,} more were left out."] * (len(lines) > _MOST_NAMED)


def _from_first_frame(request: ReportRequest, first_s: float) -> ReportRequest:
    """The names' time of day is that of the first file, which may have proved unreadable."""
    if not isinstance(request.start, time):
        return request
    return replace(
        request, start=(datetime.combine(datetime.min, request.start) + timedelta(0, first_s)).time()
    )


def _pen_tracking(model: str | Path, device: str | None) -> "VideoTracking":
    # Only videos need the networks.
    from mmrgbtdog.predict.predictor import Predictor
    from mmrgbtdog.predict.videos import VideoTracking

    return VideoTracking(Predictor(model, device), pen=True)


def _root(inputs: Sequence[Path], videos: Sequence[Path]) -> str:
    """From the folders as they were named, so that a night in a new subfolder renames no tracks."""
    folders = {os.path.abspath(path) for path in inputs if path.is_dir()} | {*map(os.path.dirname, videos)}
    try:
        return os.path.commonpath(list(folders))
    except ValueError as error:
        raise InputError("The videos are on several drives. Copy a night's videos to one.") from error


def _track(
    job: Job, tracking: "VideoTracking", root: str, videos: Sequence[Path]
) -> tuple[dict[Path, Path], list[str]]:
    """The CSV of each video that can be read, and a line for what was skipped."""
    from mmrgbtdog.predict.videos import by_csv_name

    named = by_csv_name({f"{_TRACKS}/{video.relative_to(root).as_posix()}": video for video in videos})
    steps, skipped = tracking.track_all(job, named)
    return {named[step.name]: step.folder / step.name for step in steps if step.done}, skipped
