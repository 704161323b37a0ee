"""The hidden folder in which one unfinished job, or one shard of it, keeps its work."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mmrgbtdog.io.atomic import atomic_path


@dataclass(frozen=True)
class Description:
    """What tells one job from another. `may_replace` is its leave to replace earlier results."""

    settings: dict[str, Any]
    inputs: list[str]  # as the user named them, in full
    program: str
    may_replace: bool

    def differences(self, earlier: "Description") -> list[str]:
        """Why this is not the `earlier` job. Inputs may have been added since, or deleted from the disk."""
        ours, theirs = self.settings, earlier.settings
        names = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
        remaining = set(filter(os.path.exists, earlier.inputs))
        if earlier.inputs and not (remaining and remaining <= set(self.inputs)):
            names.append("inputs")
        return names


class Workspace:
    """A step writes under `writing`. Its files then wait in `staged`, under the names that they will have."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._description, self._lock = folder, folder / "job.json", FileLock(folder / "lock")
        self.journal, self.finished = folder / "steps.jsonl", folder / "finished"
        self.writing, self.staged, self.scratch = folder / "writing", folder / "staged", folder / "scratch"

    def lock(self) -> bool:
        """False if another run holds it. The system lets go of it when a process dies."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            return False
        return True

    def unlock(self) -> None:
        self._lock.release()

    def is_running(self) -> bool:
        if not self.folder.exists():
            return False
        free = self.lock()
        self.unlock()
        return not free

    def description(self) -> Description | None:
        try:
            return Description(**json.loads(self._description.read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return None

    def describe(self, description: Description) -> None:
        with atomic_path(self._description) as partial:
            partial.write_text(json.dumps(asdict(description)))

    def holds_work(self) -> bool:
        steps = self.journal.exists() and self.journal.stat().st_size > 0
        return steps or any(path.is_file() and path.stat().st_size for path in self.scratch.rglob("[!.]*"))

    def clear(self) -> None:
        self._description.unlink(missing_ok=True)  # first, so that a half-cleared one is nobody's
        self.journal.unlink(missing_ok=True)
        remove_folders(self.staged, self.scratch)


def work_folder(out: Path, job_name: str) -> Path:
    """It holds the job's workspaces, and goes when the job is finished."""
    return out / f".mmrgbtdog-{job_name}"


@contextmanager
def folder_lock(out: Path) -> Iterator[None]:
    """Held while any job in `out` starts or ends, so that workspaces can be removed with their locks."""
    path = out / ".mmrgbtdog.lock"
    with FileLock(path):
        try:
            yield
        finally:
            with suppress(OSError):  # A waiting process notices, and locks a new file.
                path.unlink()


def remove_folders(*folders: Path) -> None:
    for folder in filter(Path.exists, folders):
        shutil.rmtree(folder)
