"""What the jobs that end in a report share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.jobs.job import Job, finished_note
from mmrgbtdog.jobs.record import Record
from mmrgbtdog.report.index import write_index
from mmrgbtdog.report.request import ReportRequest, camera_requests
from mmrgbtdog.report.summary import INDEX_NAME, SUMMARY_NAME
from mmrgbtdog.report.writer import PAGE_NAME, SETTINGS_NAME, TABLES_FOLDER
from mmrgbtdog.timeline.result import CameraTimeline, Timeline
from mmrgbtdog.welfare.settings import Settings, read_settings
from mmrgbtdog.welfare.track import TRACK_NAME

REPORT_JOB = "report"


def report_job(out: Path, results: Sequence[str] = (), patterns: Sequence[str] = (), **options: Any) -> Job:
    """A `Job` that writes a track and its report, and any other `results` and `patterns`."""
    return Job(
        out,
        REPORT_JOB,
        results=[PAGE_NAME, SUMMARY_NAME, TRACK_NAME, *results],
        patterns=[SETTINGS_NAME, INDEX_NAME, f"{TABLES_FOLDER}/*", *patterns],
        **options,
    )


@dataclass
class CameraJob:
    """One camera's part of a command. `note` is for `Job.finish`; a part that is `empty` writes nothing.

    `top` is the job of the command's own folder: `job` itself, for a lone camera.
    """

    camera: CameraTimeline
    job: Job
    top: Job
    request: ReportRequest
    settings: Settings | None
    note: str | None = None
    empty: bool = False


@contextmanager
def camera_jobs(
    timeline: Timeline,
    out: Path,
    request: ReportRequest,
    settings: Settings | None,
    tell: Callable[[str], object] | None,
    *,
    results: Sequence[str],
    patterns: Sequence[str],
    job_settings: Mapping[str, Any] | None,
    **options: Any,
) -> Iterator[list[CameraJob]]:
    """A `report_job` in each camera's folder, and an index of them if there are several.

    All start together, so that a refusal comes before any work, and finish together, so that an interrupted
    command finds no results in its way.
    """
    requests, earlier = camera_requests(request, timeline), finished_note(out, REPORT_JOB)
    with ExitStack() as stack:
        outer, shared, parts = None, None, []
        if len(timeline.cameras) > 1:  # It removes an earlier report that took them for one.
            ours = [PAGE_NAME, SUMMARY_NAME, TRACK_NAME, SETTINGS_NAME, f"{TABLES_FOLDER}/*"]
            outer = stack.enter_context(
                Job(out, REPORT_JOB, results=[INDEX_NAME], patterns=[*ours, *results, *patterns], **options)
            )
            shared = settle_settings(outer, settings)
        for camera, own in zip(timeline.cameras, requests, strict=True):
            job = report_job(
                timeline.folder(camera, out), results, patterns, settings=job_settings, **options
            )
            parts.append(
                CameraJob(
                    camera,
                    job,
                    outer or job,
                    own,
                    settle_settings(stack.enter_context(job), settings) or shared,
                )
            )
        if tell and (account := str(timeline)):
            tell(account)
        yield parts
        if outer:
            written = {part.job.out.name: part.job.folder for part in parts if not part.empty}
            write_index(outer.folder / INDEX_NAME, written)
        for part in parts:
            if not part.empty:
                part.job.finish(part.note)
        if outer:
            outer.finish([part.job.out.name for part in parts])
    if options.get("overwrite") and options.get("reuse") and isinstance(earlier, list):
        needed = [*(part.job.out for part in parts), *options.get("inputs", ())]
        for name in earlier:
            _remove_replaced(out / name, needed, results, patterns)


def _remove_replaced(
    folder: Path, needed: Sequence[Path], results: Sequence[str], patterns: Sequence[str]
) -> None:
    """Remove our files of a pen that is renamed or gone, which `compare` would count beside the new ones."""
    homes = (home for path in needed for home in (path, *path.resolve().parents) if home.exists())
    if not folder.is_dir() or any(map(folder.samefile, homes)):
        return
    with suppress(InputError), report_job(folder, results, patterns, overwrite=True) as job:
        job.finish()
    if [*folder.iterdir()] == [record := Record(folder).path]:
        record.unlink()
        folder.rmdir()


def settle_settings(job: Job, given: Settings | None) -> Settings | None:
    """The settings to measure with: a `settings.csv` that the user has edited applies, and stays as it is."""
    if not job.is_users(SETTINGS_NAME):
        return given
    edited = read_settings(job.out / SETTINGS_NAME)
    if given not in (None, edited):
        raise InputError(
            f"{job.out / SETTINGS_NAME} holds thresholds of your own, which `settings` would replace. "
            "Move it away, or choose another `out`."
        )
    job.keep([SETTINGS_NAME])
    return edited
