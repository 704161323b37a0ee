"""`mmrgbtdog report`: the report from videos, from their tracks, or again from earlier results."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.report.earlier import (
    any_in,
    cameras_results,
    earlier_pens,
    earlier_timeline,
    has_other_videos,
    is_being_made,
)
from mmrgbtdog.report.index import write_index
from mmrgbtdog.report.job import REPORT_JOB, report_job, settle_settings
from mmrgbtdog.report.pens import LAYOUT_NAME, place_pens
from mmrgbtdog.report.request import ReportOptions, ReportRequest, read_request
from mmrgbtdog.report.summary import DRAW_PENS_NAME, INDEX_NAME, Particulars, read_particulars, read_summary
from mmrgbtdog.report.tracking import TRACKS_FOLDER
from mmrgbtdog.report.video_report import VIDEO_FILES, VideoWork, report_pens
from mmrgbtdog.report.videos import find_sources, videos_in
from mmrgbtdog.report.writer import SETTINGS_NAME, write_report
from mmrgbtdog.timeline.settle import settle_timeline
from mmrgbtdog.timeline.sources import track_sources, video_sources
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.floor import Floor
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.pens import read_pens
from mmrgbtdog.welfare.settings import Settings, read_settings
from mmrgbtdog.welfare.track import TRACK_NAME, read_track, write_track
from mmrgbtdog.welfare.tracking.sightings import SUFFIX

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class ReportResult:
    """`by_folder` has each pen's measures. `skipped` says which videos were left out, in whole or in part.

    For one pen, it unpacks as `measures, skipped`.
    """

    by_folder: dict[Path, Measures]
    skipped: list[str]

    @property
    def measures(self) -> Measures:
        if len(self.by_folder) > 1:
            raise InputError(
                f"These are {len(self.by_folder)} cameras or pens. Take each one's measures from by_folder."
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
    *,
    pens: str | Path | None = None,
    **report_options: "Unpack[ReportOptions]",
) -> ReportResult:
    """`mmrgbtdog report`: how a dog spent the night, from video or again from earlier results.

    Args:
        inputs: Videos or their folder; `predict_files`'s CSVs of them; or one folder of earlier
            results, which keeps its name, start and settings unless others are given.
        out: The folder for `report.html`, `summary.json`, the tables and the tracks. Several pens or cameras
            get a folder each in it.
        settings: The thresholds, or an edited `settings.csv`.
        request: `name`, `start` and the scoring, already read.
        floor: The floor's corners in the picture, which give lengths in metres.
        model: "fast" (the default), "accurate" or a checkpoint.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA when it is there.
        overwrite: Replace earlier results, once the new ones are complete.
        tell: Is given an account of how the files were placed, before any work; `print` will do.
        pens: A `pens.json`. Each of its pens gets its own results, from one pass over the videos.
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
        The night's `measures`, or several pens' `by_folder`, and a line for each video that was `skipped`.

    Example:
        `mmrgbtdog.make_report("clips", "night", name="Rex").measures.postures_s`
    """
    inputs, out_dir, request = as_paths(inputs), Path(out), read_request(report_options, request)
    settings = read_settings(Path(settings)) if isinstance(settings, str | Path) else settings
    if pens and floor:
        raise InputError("`pens` holds each pen's floor. Put the corners there, and leave out `floor`.")
    layouts, timeline = read_pens(pens) if pens else [], None
    work = VideoWork(inputs, [], [], request, settings, None, model or "fast", device, overwrite)
    if cameras := cameras_results(inputs):
        if floor or pens or request.scoring or request.start or request.name:
            remedy = "Give their videos." if pens else f"Give one, such as {cameras[0]}."
            raise InputError(f"{inputs[0]} holds the results of several pens or cameras. {remedy}")
        again = (make_report([one], out_dir / one.name, settings, overwrite=overwrite) for one in cameras)
        with Job(out_dir, REPORT_JOB, results=[INDEX_NAME], inputs=inputs, overwrite=overwrite) as job:
            by_folder = {folder: its for result in again for folder, its in result.by_folder.items()}
            write_index(job.folder / INDEX_NAME, {folder.name: folder for folder in by_folder})
            job.finish()
        return ReportResult(by_folder, [])
    if results := [path for path in inputs if (path / TRACK_NAME).is_file() and not is_being_made(path)]:
        if len(inputs) > 1:
            raise InputError(f"{results[0]} holds a whole night's results. Give it on its own.")
        folder, earlier = results[0], read_particulars(results[0])
        named = replace(request, name=request.name or earlier.name * (not pens))
        kept = settings is None and (folder / SETTINGS_NAME).exists()
        work = work._replace(request=named, inherited=read_settings(folder / SETTINGS_NAME) if kept else None)
        layouts = layouts or earlier_pens(folder)
        if not (has_other_videos(folder, earlier.footage) or ((model or pens) and videos_in(folder))):
            tracks = [*dict.fromkeys(reel.tracks for reel in earlier.footage if reel.tracks)]
            own = replace(named, start=request.start or earlier.start, recordings=earlier.recordings)
            work = work._replace(request=own, tracks=tracks)
            if not (floor or pens or _changes_states(folder, work, bool(request.start))):
                return ReportResult({out_dir: _report_again(folder, out_dir, earlier, work)}, [])
            if not tracks:
                raise InputError(
                    f"{folder} is from a depth recording. Leave out `{'pens' if pens else 'floor'}`."
                )
            timeline, tell = earlier_timeline(earlier, read_track(folder / TRACK_NAME), bool(pens)), None
            paths = [place.path for place in timeline.cameras[0].recordings]
            work = work._replace(inputs=paths, videos=paths * bool(pens), tracks=paths * (not pens))

    if timeline is None:
        videos, tracks = find_sources(inputs)
        if pens and tracks:
            raise InputError(f"{tracks[0]} is tracked already, and `pens` needs the videos. Give those.")
        sources, unread = video_sources(videos) if videos else track_sources(tracks)
        timeline = settle_timeline(sources, request.hints, request.start, unread)
        work = work._replace(videos=videos, tracks=tracks)
    placed, account = place_pens(timeline, layouts, floor, work.request), str(timeline)
    return ReportResult(*report_pens(placed, out_dir, work, lambda: tell and account and tell(account)))


def _changes_states(folder: Path, work: VideoWork, new_start: bool) -> bool:
    """Whether the hours left out, or the states in the overlays, may come out otherwise than they did."""
    if not (work.tracks and all(path.suffix == SUFFIX and path.is_file() for path in work.tracks)):
        return False
    settings = asdict(work.settings or work.inherited or Settings())
    shifted = new_start and any(pen.leave_out for pen in earlier_pens(folder))
    return shifted or read_summary(folder).get("settings") != settings


def _report_again(folder: Path, out: Path, earlier: Particulars, work: VideoWork) -> Measures:
    """From the track of the results in `folder`."""
    track, in_place = read_track(folder / TRACK_NAME), folder.resolve() == out.resolve()
    stale = [] if in_place or any_in(out / TRACKS_FOLDER, work.tracks) else VIDEO_FILES
    with report_job(out, patterns=stale, inputs=[folder], overwrite=work.overwrite) as job:
        measures = measure(track, settle_settings(job, work.settings) or work.inherited)
        request = replace(work.request, dog="".join(pen.dog for pen in earlier_pens(folder)))
        editors = [name for name in (DRAW_PENS_NAME, f"../{DRAW_PENS_NAME}") if (out / name).is_file()]
        if in_place and editors:
            request = replace(request, editor=editors[0])
        write_report(job.folder, measures, request, earlier.footage, job.homes)
        write_track(job.folder / TRACK_NAME, track)
        if (folder / LAYOUT_NAME).is_file() and not in_place:
            shutil.copyfile(folder / LAYOUT_NAME, job.folder / LAYOUT_NAME)
        job.finish()
    return measures
