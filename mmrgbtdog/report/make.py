"""`mmrgbtdog report`: the report from videos, from their tracks, or again from earlier results."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.jobs.digest import fingerprint
from mmrgbtdog.jobs.job import Job, finished_note, unfinished_settings
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.job import REPORT_JOB, report_job, settle_settings
from mmrgbtdog.report.request import ReportOptions, ReportRequest, read_request
from mmrgbtdog.report.summary import read_particulars
from mmrgbtdog.report.videos import find_sources, is_drawn, join_night, save_frame, videos_in
from mmrgbtdog.report.writer import SETTINGS_NAME, write_report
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
_UNREAD = "Some of the video could not be read, and is left out."


class ReportResult(NamedTuple):
    """`skipped` says which videos could not be read, in whole or in part."""

    measures: Measures
    skipped: list[str]


def make_report(
    inputs: Paths,
    out: str | Path,
    settings: Settings | str | Path | None = None,
    request: ReportRequest | None = None,
    floor: Floor | None = None,
    model: str | Path | None = None,
    device: str | None = None,
    overwrite: bool = False,
    **report_options: "Unpack[ReportOptions]",
) -> ReportResult:
    """`mmrgbtdog report`: how a dog spent the night, from video or again from earlier results.

    Args:
        inputs: One camera's videos or their folder; `predict_files`'s CSVs of them; or one folder of earlier
            results, which keeps its name, start and settings unless others are given.
        out: The folder for `report.html`, `summary.json`, the tables and the tracks.
        settings: The thresholds, or an edited `settings.csv`.
        request: `name`, `start` and the scoring, already read.
        floor: The floor's corners in the picture, which give lengths in metres.
        model: "fast" (the default), "accurate" or a checkpoint.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA when it is there.
        overwrite: Replace earlier results, once the new ones are complete.
        name: The report's heading.
        start: When the recording began, such as "22:00" or "2026-03-14 22:00".
        scoring: A BORIS export, or a table of start, stop and behaviour, to compare with.
        scoring_names: What its codes mean, such as `{"z": "lying"}`.
        scoring_times: "elapsed" or "clock", where both would fit.
        scoring_shift: Seconds to add to its times.
        scoring_subject: Which dog, where it scores several.

    Returns:
        The night's `measures`, and a line for each video that was `skipped`.

    Example:
        `mmrgbtdog.make_report("clips", "night", name="Rex").measures.postures_s`
    """
    inputs, out_dir, request = as_paths(inputs), Path(out), read_request(report_options, request)
    settings = read_settings(Path(settings)) if isinstance(settings, str | Path) else settings
    inherited, unread = None, False
    if results := [path for path in inputs if (path / TRACK_NAME).is_file() and not _is_being_made(path)]:
        if len(inputs) > 1:
            raise InputError(f"{results[0]} holds a whole night's results. Give it on its own.")
        folder, earlier = results[0], read_particulars(results[0])
        request = replace(request, name=request.name or earlier.name)
        if settings is None and (folder / SETTINGS_NAME).exists():
            inherited = read_settings(folder / SETTINGS_NAME)
        if not (_has_other_videos(folder, earlier.footage) or (model and videos_in(folder))):
            request = replace(request, start=request.start or earlier.start)
            track = read_track(folder / TRACK_NAME)
            inputs, unread = (
                [reel.tracks for reel in earlier.footage if reel.tracks],
                _UNREAD in track.cautions,
            )
            if floor is None:
                same_night = folder.resolve() == out_dir.resolve() or _any_in(out_dir / _TRACKS, inputs)
                stale = [] if same_night else _VIDEO_FILES
                with report_job(out_dir, patterns=stale, inputs=[folder], overwrite=overwrite) as job:
                    measures = measure(track, settle_settings(job, settings) or inherited)
                    write_report(job.folder, measures, request, earlier.footage, job.homes)
                    write_track(job.folder / TRACK_NAME, track)
                    job.finish()
                return ReportResult(measures, [])
            if not inputs:
                raise InputError(f"{folder} is from a depth recording, and is in metres. Leave out `floor`.")

    videos, csv_paths = find_sources(inputs)
    tracking, listing = _pen_tracking(model or "fast", device) if videos else None, _listing(videos)
    with report_job(
        out_dir,
        [_FRAME],
        [] if _any_in(out_dir / _TRACKS, csv_paths) else _VIDEO_FILES,
        settings=tracking and tracking.settings,
        inputs=inputs,
        overwrite=overwrite,
        reuse=bool(videos),
    ) as job:
        settings = settle_settings(job, settings) or inherited
        csv_paths, skipped = _track(job, tracking, inputs, videos) if tracking else (csv_paths, [])
        night = join_night(csv_paths)
        cautions = [*night.cautions, *[_UNREAD] * (unread or bool(skipped))]
        track = store_video_track(job.folder / TRACK_NAME, night.starts, floor, night.clock_s, cautions)
        measures = measure(track, settings)
        save_frame(job.folder / _FRAME, night.starts[0][0])
        if not (job.folder / _FRAME).exists() and _any_in(out_dir / _TRACKS, csv_paths):
            job.keep([_FRAME])  # Its video is gone.
        write_report(job.folder, measures, request, night.footage, job.homes)
        job.finish(listing)
    return ReportResult(measures, skipped)


def _pen_tracking(model: str | Path, device: str | None) -> "VideoTracking":
    # Only videos need the networks.
    from mmrgbtdog.predict.predictor import Predictor
    from mmrgbtdog.predict.videos import VideoTracking

    return VideoTracking(Predictor(model, device), pen=True)


def _track(
    job: Job, tracking: "VideoTracking", inputs: Sequence[Path], videos: Sequence[Path]
) -> tuple[list[Path], list[str]]:
    """The CSVs of the videos that can be read, and a line for what was skipped."""
    from mmrgbtdog.predict.videos import by_csv_name

    try:
        # From the folders as they were named, so that a night in a new subfolder renames no tracks.
        folders = [os.path.abspath(path) for path in inputs if path.is_dir()]
        root = os.path.commonpath([*folders, *(str(video.parent) for video in videos)])
    except ValueError as error:
        raise InputError("The videos are on several drives. Copy a night's videos to one.") from error
    named = {f"{_TRACKS}/{video.relative_to(root).as_posix()}": video for video in videos}
    steps, skipped = tracking.track_all(job, by_csv_name(named))
    if not any(step.done for step in steps):
        raise InputError(skipped[0])
    return [step.folder / step.name for step in steps if step.done], skipped


def _is_being_made(folder: Path) -> bool:
    """Whether a report of the folder's own videos was interrupted, perhaps with half of it in place."""
    return "pen" in (unfinished_settings(folder, REPORT_JOB) or {}) and bool(videos_in(folder))


def _has_other_videos(folder: Path, footage: Sequence[Reel]) -> bool:
    """Whether a report was written among its videos, and those are no longer the ones that it covers."""
    covered = {reel.path.resolve() for reel in footage if reel.tracks and not is_drawn(reel.path)}
    if not (_any_in(folder, covered) and (videos := videos_in(folder))):
        return False
    if listing := finished_note(folder, REPORT_JOB):
        return listing != _listing(videos)
    return covered != {video.resolve() for video in videos}


def _listing(videos: Sequence[Path]) -> str:
    return fingerprint(sorted(fingerprint(video.name, video) for video in videos))


def _any_in(folder: Path, paths: Iterable[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for path in paths)
