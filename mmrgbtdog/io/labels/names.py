"""Matching the keypoint names in a user's labels to the schema's, or to those that they fine-tune with."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.io.labels.naming import schema_names


class FileLabels(NamedTuple):
    """Dogs whose keypoints are in the order of the labels' own `names`."""

    names: list[str]
    dogs: list[LabelledDog]

    @classmethod
    def joined(cls, parts: Sequence["FileLabels"]) -> "FileLabels":
        """All the parts' dogs, under all their names. Names that differ only in case are one."""
        if len(parts) == 1:
            return parts[0]
        spelt: dict[str, str] = {}
        meant = [[spelt.setdefault(name.casefold(), name) for name in part.names] for part in parts]
        names = list(spelt.values())
        return cls(
            names, [d for part, its in zip(parts, meant, strict=True) for d in part._under(its, names)]
        )

    def matched(
        self, path: Path, rename: Mapping[str, str | None] | None = None, own: Sequence[str] = ()
    ) -> list[LabelledDog]:
        """The dogs with their keypoints in the order of `own`, or else in the schema's."""
        meant = match_own(self.names, path, own) if own else match_names(self.names, path, rename)
        return self._under(meant, own or schema.KEYPOINTS)

    def _under(self, meant: Sequence[str | None], order: Sequence[str]) -> list[LabelledDog]:
        rows = [meant.index(name) if name in meant else len(meant) for name in order]
        return [
            replace(
                dog,
                keypoints=np.vstack([dog.keypoints, [np.nan, np.nan]])[rows],
                keypoint_scores=None
                if (scores := dog.keypoint_scores) is None
                else np.append(scores, 0)[rows],
                in_view=None if dog.in_view is None else np.append(dog.in_view, 0)[rows],
            )
            for dog in self.dogs
        ]


def match_names(
    names: Sequence[str], path: Path, rename: Mapping[str, str | None] | None = None
) -> Sequence[str | None]:
    """The schema's name for each of `names`, or None. `rename` overrides the match."""
    rename = rename or {}
    for theirs, ours in rename.items():
        if theirs not in names or (ours is not None and ours not in schema.KEYPOINTS):
            raise InputError(
                f"{path}: cannot rename {theirs!r} to {ours!r}. Go from the file's name to the schema's."
            )
    matched = [rename.get(name, ours) for name, ours in zip(names, schema_names(names), strict=True)]
    unmatched = [name for name, ours in zip(names, matched, strict=True) if not ours and name not in rename]
    remedy = "Name them as docs/reference/skeleton.md does, in the labels or with a config's `rename`."
    if names and not any(matched):
        raise InputError(f"{path}: none of its keypoints ({', '.join(names[:5])}) is known. {remedy}")
    twice = [name for name, ours in zip(names, matched, strict=True) if ours and matched.count(ours) > 1]
    if twice:
        raise InputError(f"{path}: {' and '.join(twice)} name the same keypoint. {remedy}")
    if unmatched:
        warnings.warn(f"{path}: no keypoint matches {', '.join(unmatched)}; not used. {remedy}", stacklevel=2)
    return matched


def match_own(names: Sequence[str], path: Path, own: Sequence[str]) -> Sequence[str | None]:
    """The one of `own` that each of `names` is, in any letter case, or None."""
    wanted = {name.casefold(): name for name in own}
    matched = [wanted.get(name.strip().casefold()) for name in names]
    unclear = [name for name in own if matched.count(name) != 1]
    if names and unclear:
        raise InputError(
            f"{path}: it has {matched.count(unclear[0]) or 'no'} keypoints named {unclear[0]!r}. "
            f"List the config's `keypoints` as it names them: {', '.join(names[:60])}."
        )
    return matched
