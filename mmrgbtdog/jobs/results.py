"""A folder of results, in which only our own files are ever replaced or removed."""

import errno
import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path, protect_result
from mmrgbtdog.jobs.record import RECORD_NAME, Record, stamp
from mmrgbtdog.jobs.unrecorded import listed_by


class Results:
    """One job's part of `out`: the files `names`, and whatever of ours matches the glob `patterns`.

    `pending` holds the stamps, by name, of what the job has written and the record does not list yet.
    """

    def __init__(self, out: Path, names: Collection[str], patterns: Collection[str]) -> None:
        self.out, self._names, self._patterns = out, names, patterns
        self.record = Record(out)
        self.pending: dict[str, tuple[str, ...]] = {}

    def expect(self, stamps: Mapping[str, str]) -> None:
        for name, its in stamps.items():
            self.pending[name] = (*self.pending.get(name, ()), its)

    def arrived(self, names: Iterable[str]) -> dict[str, str | None]:
        """The stamps of those of the pending `names` that are in `out`."""
        return {name: its for name in names if (its := stamp(self.out / name)) in self.pending[name]}

    def present(self) -> set[str]:
        """The names in this part that are taken, by us or by the user."""
        matches = (path for pattern in self._patterns for path in self.out.glob(pattern) if not path.is_dir())
        names = {path.relative_to(self.out).as_posix() for path in matches}
        # A folder with its own record was given to another job.
        nested = tuple(name.removesuffix(RECORD_NAME) for name in names if name.endswith(f"/{RECORD_NAME}"))
        shown = {name for name in names if not name.startswith(nested) and "/." not in name}
        return shown | {name for name in self._names if os.path.lexists(self.out / name)}

    def unrecorded(self) -> set[str]:
        """The pending names that no finished job has written."""
        return self.pending.keys() - self.record.files.keys()

    def is_known(self, name: str) -> bool:
        return name in self.record.files or name in self.pending

    def is_ours(self, name: str) -> bool:
        known = (self.record.files.get(name), *self.pending.get(name, ()))
        return any(known) and (now := stamp(self.out / name)) is not None and now in known

    def adopt(self, names: Iterable[str]) -> bool:
        """Add to the record those files of ours that it lacks, if an index of them is among `names`."""
        indexes = [name for name in names if not self.is_known(name)]
        found = [file for name in indexes for file in listed_by(self.out, name) if not self.is_known(file)]
        self.record.files |= {name: stamp(self.out / name) for name in found}
        return bool(found)

    def check_start(self, present: Collection[str], may_replace: bool) -> None:
        """Refuse at once what `check_targets` would refuse at the end, as far as it can be foreseen."""
        self.check_targets(self._names, may_replace=True)
        for name in sorted(present, key=lambda name: name.count("/")):
            if name in self.record.files and name not in self.pending:
                protect_result(self.out / name, may_replace)

    def check_targets(self, names: Collection[str], may_replace: bool) -> None:
        """Refuse to write over a user's file or, without leave, over an earlier result."""
        folders = {folder for name in names if "/" in name for folder in Path(name).parents}
        taken = [name for name in names if os.path.lexists(self.out / name)]
        others = [name for name in taken if not self.is_ours(name)]
        others += [str(f) for f in folders if os.path.lexists(self.out / f) and not (self.out / f).is_dir()]
        if others:
            why = (
                "was changed after mmrgbtdog wrote it"
                if others[0] in self.record.files
                else "is not mmrgbtdog's"
            )
            more = f" The same goes for {len(others) - 1} more." * (len(others) > 1)
            raise InputError(
                f"{self.out / others[0]} {why}, so not even `overwrite=True` replaces it. "
                f"Move it away, or choose another `out`.{more}"
            )
        for name in () if may_replace else taken:
            if name in self.record.files and stamp(self.out / name) not in self.pending.get(name, ()):
                protect_result(self.out / name, overwrite=False)

    def remove(self, names: Iterable[str]) -> None:
        for name in reversed(in_order_of_arrival(names)):
            (self.out / name).unlink()
            with suppress(OSError):
                for folder in Path(name).parents[:-1]:
                    (self.out / folder).rmdir()


def in_order_of_arrival(names: Iterable[str]) -> list[str]:
    """An index comes after the files that it lists, and an overlay after the table that marks it as ours."""
    return sorted(names, key=lambda name: (name.endswith(".json"), name.endswith(".mp4"), name))


def move_file(source: Path, target: Path) -> None:
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:  # The target's folder is a link to another disk.
            raise
        with atomic_path(target) as partial:
            shutil.copyfile(source, partial)
        source.unlink()
