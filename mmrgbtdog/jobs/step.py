"""A piece of a job that is done once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.jobs.workspace import Workspace


class FinishedWork(NamedTuple):
    """Where a step's entry is, and the folder under which its files lie."""

    journal: Journal
    place: int
    home: Path

    def entry(self) -> dict[str, Any]:
        return self.journal.read(self.place)


@dataclass(slots=True, eq=False)
class Step:
    """`Job.step` makes it. `key` is the fingerprint of the job's settings, its name and its inputs."""

    name: str
    key: str
    work: FinishedWork | None
    _workspace: Workspace
    _store: Callable[["Step", Any], FinishedWork]

    @property
    def done(self) -> bool:
        return self.work is not None

    @property
    def folder(self) -> Path:
        """Where to write its files, by their names under `out`; once it is done, where they lie."""
        return self.work.home if self.work else self._workspace.writing / self.key[:12]

    @property
    def scratch(self) -> Path:
        """A folder for its own use, which outlives an interruption as long as its inputs stay the same."""
        folder = self._workspace.scratch / self.key[:12]
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @property
    def value(self) -> Any:
        """What it finished with, as JSON gives it back. None until then."""
        return self.work and self.work.entry()["value"]

    def finish(self, value: Any = None) -> None:
        """Call once its files are written. `value` is anything that JSON holds."""
        self.work = self._store(self, value)

    def redo(self) -> None:
        self.work = None


@dataclass(frozen=True)
class Values:
    """The values of those `steps` that are done, read from the disk at each pass so that memory is flat."""

    steps: Sequence[Step]

    def __iter__(self) -> Iterator[Any]:
        return (step.value for step in self.steps if step.done)
