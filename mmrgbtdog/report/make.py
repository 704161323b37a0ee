"""`mmrgbtdog report`: the report from videos, from their tracks, or again from earlier results."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video_tracks import tracks_files
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.summary import read_particulars
from mmrgbtdog.report.videos import find_sources, join_night, save_frame
from mmrgbtdog.report.writer import REPORT_FILES, write_report
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.floor import Floor
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.settings import Settings, read_settings
from mmrgbtdog.welfare.track import TRACK_NAME, read_track, write_track
from mmrgbtdog.welfare.video import store_video_track

_TRACKS, _FRAME = "tracks", "frame.png"
_UNREAD = "Some of the video could not be read, and is left out."


class ReportResult(NamedTuple):
    """`skipped` says which videos could not be read, in whole or in part."""

    measures: Measures
    skipped: list[str]


def make_report(
    inputs: Sequence[Path],
    out_dir: Path,
    settings: Settings | None = None,
    request: ReportRequest | None = None,
    floor: Floor | None = None,
    model: str | Path = "fast",
    device: str | None = None,
    overwrite: bool = False,
) -> ReportResult:
    """`inputs` is one folder of earlier results; or one camera's videos, or `predict`'s CSVs of them.

    Earlier results keep their name, start and `settings.csv`, unless others are given.
    """
    request, unread = request or ReportRequest(), False
    if results := [path for path in inputs if (path / TRACK_NAME).is_file()]:
        if len(inputs) > 1:
            raise InputError(f"{results[0]} holds a whole night's results. Give it on its own.")
        folder, earlier = results[0], read_particulars(results[0])
        request = replace(request, name=request.name or earlier.name, start=request.start or earlier.start)
        if settings is None and (folder / "settings.csv").exists():
            settings = read_settings(folder / "settings.csv")
        track = read_track(folder / TRACK_NAME)
        if floor is None:
            measures = measure(track, settings)
            journal = Journal(out_dir, {"results": folder.resolve()}, [*REPORT_FILES, TRACK_NAME], overwrite)
            write_report(journal.folder, measures, request, earlier.footage, home=out_dir)
            write_track(journal.folder / TRACK_NAME, track)
            journal.finish()
            return ReportResult(measures, [])
        inputs, unread = [reel.tracks for reel in earlier.footage if reel.tracks], _UNREAD in track.cautions
        if not inputs:
            raise InputError(f"{folder} is from a depth recording, and is in metres. Leave out --floor.")
    return _from_video(inputs, out_dir, settings, request, floor, (model, device), overwrite, unread)


def _from_video(
    inputs: Sequence[Path],
    out_dir: Path,
    settings: Settings | None,
    request: ReportRequest,
    floor: Floor | None,
    network: tuple[str | Path, str | None],
    overwrite: bool,
    unread: bool,
) -> ReportResult:
    videos, csv_paths = find_sources(inputs)
    results = [*REPORT_FILES, TRACK_NAME, _FRAME, *[_TRACKS] * bool(videos)]
    journal = Journal(out_dir, {"inputs": videos or csv_paths, "model": network[0]}, results, overwrite)
    if videos and not any(journal):
        journal.append(_track(videos, journal.folder / _TRACKS, *network))
    names, skipped = next(iter(journal), ([], []))
    csv_paths += [journal.folder / _TRACKS / name for name in names]

    night = join_night(csv_paths)
    cautions = [*night.cautions, *[_UNREAD] * (unread or bool(skipped))]
    track = store_video_track(journal.folder / TRACK_NAME, night.starts, floor, night.clock_s, cautions)
    measures = measure(track, settings)
    save_frame(journal.folder / _FRAME, night.starts[0][0])
    write_report(journal.folder, measures, request, night.footage, home=out_dir)
    journal.finish()
    return ReportResult(measures, skipped)


def _track(
    videos: Sequence[Path], folder: Path, model: str | Path, device: str | None
) -> tuple[list[str], list[str]]:
    """Track what can be read into `folder`: the CSVs' names there, and a line for what was skipped."""
    # Only this way in needs the networks.
    from mmrgbtdog.predict.predictor import Predictor
    from mmrgbtdog.predict.video_job import VideoJob, csv_names

    try:
        root = os.path.commonpath([video.parent for video in videos])
    except ValueError as error:
        raise InputError("The videos are on several drives. Copy a night's videos to one.") from error
    named = {video.relative_to(root).as_posix(): video for video in videos}
    job = VideoJob(videos, named, folder, Predictor(model, device), None, False, None, False, None, pen=True)
    skipped = job.run()
    job.finish()
    names = [
        str(name) for name in csv_names(list(named)).values() if tracks_files(folder / name).info.exists()
    ]
    if not names:
        raise InputError(skipped[0])
    return names, skipped
