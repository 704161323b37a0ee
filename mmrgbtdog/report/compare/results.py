"""Finding the folders of results, and whose each is."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import find_files
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.report.summary import INDEX_NAME, SUMMARY_NAME, read_summary
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.track import TRACK_NAME

_CHANGING_PENS_S = 600  # two cameras' clocks may differ by this much
_REMEDY = "Give the folders that `mmrgbtdog report` or `mmrgbtdog kennel` wrote."


class Result(NamedTuple):
    """One folder. `label` tells it from the others. `start` is None unless it has a date.

    `pen` is the folder's name if it is one of several pens or cameras, and otherwise empty.
    """

    folder: Path
    label: str
    dog: str
    pen: str
    start: datetime | None
    span_s: float
    visible_s: float
    has_rest: bool
    settings: Settings
    track_digest: str

    @property
    def unix_span_s(self) -> tuple[float, float]:
        start_s = self.start.timestamp() if self.start else 0.0
        return start_s, start_s + self.span_s * bool(self.start)


def find_results(paths: Sequence[Path]) -> tuple[list[Result], list[str]]:
    """The results in and under `paths`, each once, and a line for each that cannot be read."""
    folders, skipped = dict[Path, Path](), []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check its name.")
        if path.is_file() and not (path.suffix in (".html", ".json") or path.name == TRACK_NAME):
            raise InputError(f"{path} is not a folder of results. {_REMEDY}")
        files = find_files(path if path.is_dir() else path.parent, [".npz"])
        if not (found := [file.parent for file in files if file.name == TRACK_NAME]):
            skipped.append(f"{path}: it holds no finished results. {_REMEDY}")
        folders |= {folder.resolve(): folder for folder in found if folder.resolve() not in folders}
    results = []
    for folder, label in zip(folders.values(), _labels([*folders]), strict=True):
        try:
            results.append(_read(folder, label))
        except InputError as error:
            skipped.append(str(error))
    return results, skipped


def _labels(folders: Sequence[Path]) -> list[str]:
    """As few of the last parts of the paths as tell all apart."""
    for depth in range(1, max((len(folder.parts) for folder in folders), default=1)):
        labels = ["/".join(folder.parts[1:][-depth:]) for folder in folders]
        if len(set(labels)) == len(labels):
            return labels
    return [*map(os.fspath, folders)]


def _read(folder: Path, label: str) -> Result:
    summary = read_summary(folder)
    try:
        known = {setting.name for setting in fields(Settings)}
        return Result(
            folder,
            label,
            " ".join((summary.get("dog") or summary["name"]).split()),
            folder.resolve().name * (folder.resolve().parent / INDEX_NAME).is_file(),
            datetime.fromisoformat(summary["start"]) if "T" in (summary["start"] or "") else None,
            float(summary["duration_s"] + summary["not_recorded_s"] + summary.get("left_out_s", 0)),
            float(summary["visible_s"]),
            "rest_s" in summary,
            Settings(**{name: value for name, value in summary["settings"].items() if name in known}),
            digest(folder / TRACK_NAME),
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{folder / SUMMARY_NAME} was changed or damaged. Restore it.") from error


def by_dog(results: Sequence[Result], name: str = "") -> tuple[dict[str, list[Result]], list[str]]:
    """Each dog's results, with those that count first where two overlap, and sentences on doubtful cases.

    `name` is the dog of results that have none.
    """
    groups, notes, unnamed = defaultdict[str, list[Result]](list), [], []
    tracks: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in sorted(
        results, key=lambda one: (not one.dog, not one.start, not one.has_rest, -one.visible_s)
    ):
        dog = result.dog or name
        twins = [
            *tracks[result.track_digest, dog.casefold()],
            *tracks[result.track_digest, ""] * (not result.dog),
        ]
        if twin := next((one for one in twins if result.start in (None, one.start)), None):
            notes.append(f"{result.label} is the same recording as {twin.label}, and counts once.")
            continue
        for key in {"", dog.casefold()}:
            tracks[result.track_digest, key].append(result)
        unnamed += [result.label] * (not dog)
        groups[(dog or result.label).casefold()].append(result._replace(dog=dog or result.label))
    if len(unnamed) > 1:
        notes.append(
            f"{len(unnamed)} results name no dog, so each is shown under its folder's name. "
            "To follow a dog from night to night, give its name when you make its reports."
        )
    dogs = defaultdict[str, list[Result]](list)
    for own in groups.values():
        if apart := any(_in_two_pens(*pair) for pair in combinations(own, 2)):
            notes.append(
                f"Two pens have the name {own[0].dog} at the same time, so each is shown on its own."
            )
        for result in own:
            dogs[own[0].dog + f" ({result.pen})" * bool(apart and result.pen)].append(result)
    return dogs, notes


def _in_two_pens(one: Result, other: Result) -> bool:
    starts_s, ends_s = zip(one.unix_span_s, other.unix_span_s, strict=True)
    together = min(ends_s) - max(starts_s) > min(_CHANGING_PENS_S, one.span_s / 2, other.span_s / 2)
    return bool(together and one.pen and other.pen and one.pen.casefold() != other.pen.casefold())
