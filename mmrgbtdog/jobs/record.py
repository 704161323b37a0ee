"""Which files in a folder of results are ours: those that still hold what we wrote."""

import json
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.jobs.digest import digest

FORMAT_VERSION = 1
RECORD_NAME = ".mmrgbtdog.json"


def stamp(path: Path) -> str | None:
    """What the record holds of a file's content. None if it is no file."""
    return digest(path)[:24] if path.is_file() else None


class Record:
    """`files` are stamps by name under `out`. `jobs` has, by a job's name, what its next run may reuse."""

    def __init__(self, out: Path) -> None:
        self.path = out / RECORD_NAME
        self.files: dict[str, str | None] = {}
        self.jobs: dict[str, dict[str, Any]] = {}
        if not self.path.is_file():
            return
        try:
            stored = json.loads(self.path.read_bytes())
            version, self.files, self.jobs = (
                stored["mmrgbtdog_format"],
                {**stored["files"]},
                {**stored["jobs"]},
            )
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"{self.path} is damaged. Delete it, and run this again.") from error
        check_format(self.path, "a record of results", version, FORMAT_VERSION)

    def draft(self, folder: Path) -> Path:
        """Write it in a job's hidden `folder`, from which one rename puts it in place."""
        stored = {"mmrgbtdog_format": FORMAT_VERSION, "files": self.files, "jobs": self.jobs}
        with atomic_path(folder / RECORD_NAME) as partial, partial.open("w", encoding="utf-8") as file:
            json.dump(stored, file, indent=0, sort_keys=True)
        return folder / RECORD_NAME
