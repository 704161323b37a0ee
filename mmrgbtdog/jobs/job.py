"""The runner under all long work: it resumes, runs in shards, and never costs a result or a user's file.

    with Job(out, "counts", results=["total.txt"], patterns=["counts/**/*"], overwrite=overwrite) as job:
        for name, video in videos.items():
            step = job.step(name, video)
            if not step.done:
                step.finish(count_dogs(video, step.folder / "counts" / f"{name}.csv"))
        write_total(job.folder / "total.txt", Values(job.steps))
        job.finish()

A step whose work depends on the one before, as a tracker's memory does, lists that one's `value` among
its inputs.
"""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Any

from mmrgbtdog import __version__
from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.jobs.digest import fingerprint, program_digest
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.jobs.record import Record, stamp
from mmrgbtdog.jobs.results import Results, in_order_of_arrival, move_file
from mmrgbtdog.jobs.shards import finished_shards, shard_workspace
from mmrgbtdog.jobs.step import FinishedWork, Step
from mmrgbtdog.jobs.workspace import Description, Workspace, folder_lock, remove_folders, work_folder
from mmrgbtdog.shard import Shard

_WHOLE = "whole"


class Job:
    """One run of a long job in the folder `out`, as a context manager.

    Args:
        name: its kind of result. A folder holds one unfinished job of each name, and one run of it at a time.
        results: the files, under `out`, that it may write.
        patterns: globs for those whose names are not known yet. Any earlier file of ours among `results` and
            `patterns` that this run does not write again is removed.
        settings: the options and the weights' digests, on which every step depends. None is as if absent.
        inputs: the files and folders that the user named. With `settings`, they tell it from another job.
        overwrite: it may replace earlier results, and another job's unfinished work.
        shard: it only does steps. The run with no shard takes them over, and does any that are missing.
        reuse: the next run may take over this one's steps even after it has finished.

    A step's files appear in `out` at once, unless there are earlier results: then all wait for `finish`.
    """

    def __init__(
        self,
        out: Path,
        name: str,
        *,
        results: Collection[str] = (),
        patterns: Collection[str] = (),
        settings: Mapping[str, Any] | None = None,
        inputs: Iterable[Path] = (),
        overwrite: bool = False,
        shard: Shard | None = None,
        reuse: bool = False,
    ) -> None:
        if out.is_file():
            raise InputError(f"{out} is a file. Give a folder as `out`.")
        self.out, self.shard = out, shard
        self.steps: list[Step] = []
        self._name, self._scope, self._overwrite, self._reuse = name, (results, patterns), overwrite, reuse
        given = {key: value for key, value in (settings or {}).items() if value is not None}
        plain = json.loads(json.dumps({"version": __version__, **given}, default=str))
        named = [str(path.resolve()) for path in inputs]
        self._description = Description(plain, named, program_digest(), overwrite)
        self._settings_key, self._work = fingerprint(plain), work_folder(out, name)
        self._workspace = shard_workspace(self._work, shard) if shard else Workspace(self._work / _WHOLE)
        self._last = Step("", "last", None, self._workspace, self._store)
        self._finished: dict[str, FinishedWork] = {}
        self._reusable: dict[str, dict[str, Any]] = {}
        self._kept: set[str] = set()
        self._running = False

    @property
    def folder(self) -> Path:
        """Where to write the files that belong to no step."""
        return self._last.folder

    @property
    def homes(self) -> tuple[Path, ...]:
        """The folders whose files will end up in `out` under the same names, the innermost first."""
        return self.folder, self._workspace.staged, self.out

    def step(self, name: str, *inputs: Any) -> Step:
        """The job's next step. It is `done` if an earlier run did it from inputs of the same `fingerprint`.

        Steps that a run does not ask for, or leaves undone, are dropped with their files.
        """
        key = fingerprint(self._settings_key, name, inputs)
        if key not in self._finished and key in self._reusable:
            self._note(self._reusable[key])
        self.steps.append(Step(name, key, self._intact_work(key), self._workspace, self._store))
        return self.steps[-1]

    def _intact_work(self, key: str) -> FinishedWork | None:
        if work := self._finished.get(key):
            files = work.entry()["files"]
            for home in (work.home, self.out):
                if all(stamp(home / name) == its for name, its in files.items()):
                    return work._replace(home=home)
        return None

    def keep(self, names: Iterable[str]) -> None:
        """Leave these files under `out` as they are: neither replaced nor removed."""
        self._kept.update(names)

    def earlier_files(self) -> Collection[str]:
        """The names of the files that finished jobs have written in `out`."""
        return self._results.record.files.keys()

    def is_users(self, name: str) -> bool:
        """Whether `out` holds a file of that name that we did not write, or that has been edited since."""
        return (self.out / name).exists() and not self._results.is_ours(name)

    def __enter__(self) -> "Job":
        self.out.mkdir(parents=True, exist_ok=True)
        with folder_lock(self.out):
            beside = self.shard and Workspace(self._work / _WHOLE).is_running()
            if beside or not self._workspace.lock():
                raise InputError(
                    f"{self.out}: another run is writing these results. Wait for it, or choose another `out`."
                )
            self._running = True
            try:
                self._open()
            except BaseException:
                self._leave(keep=self._workspace.description() is not None)
                raise
        return self

    def _open(self) -> None:
        workspace, self._results = self._workspace, Results(self.out, *self._scope)
        # Shards may still be running, so not even `overwrite` discards them.
        shards = [] if self.shard else finished_shards(self.out, self._work, self._description)
        if not self._continues():
            self._discard()
        remove_folders(workspace.writing, _discarded(self._work))
        self._journal = Journal(workspace.journal)
        for each in (*shards, workspace):
            if (theirs := each.description()) and theirs.may_replace:
                self._description = replace(self._description, may_replace=True)
            journal = self._journal if each is workspace else Journal(each.journal)
            for place, entry in journal.items():
                self._index(entry, FinishedWork(journal, place, each.staged))
        if self.shard and (whole := Workspace(self._work / _WHOLE).journal).exists():
            for entry in Journal(whole):  # An interrupted merge may have put some of its files in place.
                self._results.expect(entry["files"])
        present = self._results.present()
        adopted = self._results.adopt(present)
        self._results.check_start(present, self._description.may_replace)
        record = self._results.record
        if adopted and not self.shard:
            os.replace(record.draft(self._workspace.folder), record.path)
        self._publishing = not self.shard and present <= self._results.unrecorded()
        self._unknown = {name for name in present if not self._results.is_known(name)}
        earlier = record.jobs.get(self._name, {})
        if self._reuse and earlier.get("program") == self._description.program:
            self._reusable = {entry["key"]: entry for entry in earlier["steps"]}
        workspace.finished.unlink(missing_ok=True)
        workspace.describe(self._description)

    def _continues(self) -> bool:
        """Whether the workspace holds this very job. Another one's work is refused, or may be discarded."""
        earlier = self._workspace.description()
        if earlier is None:
            return False
        if differences := self._description.differences(earlier):
            if self._workspace.holds_work() and not self._overwrite:
                raise InputError(
                    f"{self.out} holds an unfinished job with other {', '.join(differences)}. "
                    "Finish that one, choose another `out`, or add `overwrite=True`."
                )
            return False
        if self._overwrite and earlier.program != self._description.program:
            return False
        self._description = replace(self._description, program=earlier.program)
        return True

    def _discard(self) -> None:
        """What the discarded job had put in `out` becomes an earlier result."""
        results, record = self._results, self._results.record
        for entry in Journal(self._workspace.journal):
            results.expect(entry["files"])
        if arrived := results.arrived(results.pending):
            record.files |= arrived
            os.replace(record.draft(self._workspace.folder), record.path)
        results.pending.clear()
        self._workspace.clear()

    def _index(self, entry: dict[str, Any], work: FinishedWork) -> None:
        self._finished[entry["key"]] = work
        self._results.expect(entry["files"])

    def _note(self, entry: dict[str, Any]) -> FinishedWork:
        work = FinishedWork(self._journal, self._journal.append(entry), self._workspace.staged)
        self._index(entry, work)
        return work

    def _store(self, step: Step, value: Any) -> FinishedWork:
        folder = step.folder
        paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
        names = {path.relative_to(folder).as_posix() for path in paths} - self._kept
        files = {name: stamp(folder / name) for name in in_order_of_arrival(names)}
        free = not any(os.path.lexists(self.out / name) for name in files)
        published = self._publishing and free and step is not self._last
        # The entry comes first, so that no file of ours is ever in `out` without one.
        work = self._note({"key": step.key, "value": value, "files": files})
        home = self.out if published else work.home
        for name in files:
            move_file(folder / name, home / name)
        remove_folders(folder)
        if in_the_way := self._unknown & names:
            self._results.check_targets(sorted(in_the_way), may_replace=True)
        return work._replace(home=home)

    def finish(self, note: Any = None) -> None:
        """Put the results in place of the earlier ones. `finished_note` gives `note` back."""
        if self.shard:
            self._workspace.finished.touch()
            return
        self._last.finish()
        works = [step.work for step in (*self.steps, self._last) if step.work]
        files: dict[str, str] = {}
        waiting: dict[str, Path] = {}
        for work in works:
            files |= (its := work.entry()["files"])
            waiting |= dict.fromkeys(its, work.home) if work.home != self.out else {}
        results, may_replace = self._results, self._description.may_replace
        with folder_lock(self.out):
            record = results.record = Record(self.out)
            results.check_targets(waiting, may_replace)
            earlier = results.present() - self._kept if may_replace else set()
            stale = {
                name for name in (earlier | results.unrecorded()) - files.keys() if results.is_ours(name)
            }
            recorded = record.files | results.arrived(results.pending.keys() - files.keys()) | files
            record.files = {name: its for name, its in recorded.items() if name not in stale}
            if self._reuse:
                steps = [work.entry() for work in works[:-1]]
                record.jobs[self._name] = {"program": self._description.program, "steps": steps, "note": note}
            next_record = record.draft(self._workspace.folder)
            # From here on nothing needs room on the disk.
            results.remove(stale)
            for name, home in waiting.items():
                move_file(home / name, self.out / name)
            os.replace(next_record, record.path)
            self._workspace.unlock()
            self._running = False
            os.replace(self._work, _discarded(self._work))
            remove_folders(_discarded(self._work))

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._running:
            try:
                with suppress(OSError), folder_lock(self.out):
                    # The merge must find a shard, and the next run an interrupted one's leave to replace.
                    replacing = self._description.may_replace and not isinstance(error, InputError)
                    self._leave(keep=bool(self.shard) or replacing)
            finally:
                self._workspace.unlock()
        if isinstance(error, Exception) and not isinstance(error, InputError | MemoryError):
            check_memory(error)

    def _leave(self, keep: bool) -> None:
        """A run that did nothing leaves nothing, unless told to `keep` its workspace."""
        workspace = self._workspace
        workspace.unlock()
        if not (keep or workspace.holds_work()):
            with suppress(OSError):
                remove_folders(workspace.folder)
                self._work.rmdir()


def unfinished_settings(out: Path, name: str) -> dict[str, Any] | None:
    """The settings of the job `name` in `out`, if it is running or was interrupted."""
    description = Workspace(work_folder(out, name) / _WHOLE).description()
    return description.settings if description else None


def finished_note(out: Path, name: str) -> Any:
    """The `note` with which the job `name`, run with `reuse`, last finished in `out`."""
    return Record(out).jobs.get(name, {}).get("note")


def _discarded(work: Path) -> Path:
    return work.with_name(f"{work.name}.done")
