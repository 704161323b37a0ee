"""What the jobs that end in a report share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.report.summary import SUMMARY_NAME
from mmrgbtdog.report.writer import PAGE_NAME, SETTINGS_NAME, TABLES_FOLDER
from mmrgbtdog.welfare.settings import Settings, read_settings
from mmrgbtdog.welfare.track import TRACK_NAME

REPORT_JOB = "report"


def report_job(out: Path, results: Sequence[str] = (), patterns: Sequence[str] = (), **options: Any) -> Job:
    """A `Job` that writes a track and its report, and any other `results` and `patterns`."""
    return Job(
        out,
        REPORT_JOB,
        results=[PAGE_NAME, SUMMARY_NAME, TRACK_NAME, *results],
        patterns=[SETTINGS_NAME, f"{TABLES_FOLDER}/*", *patterns],
        **options,
    )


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
