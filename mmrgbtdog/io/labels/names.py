"""Matching the keypoint names in a user's labels to the schema's, or to those that they fine-tune with."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.naming import schema_names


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
    remedy = "Map them to the schema's names with rename={theirs: ours}."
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
