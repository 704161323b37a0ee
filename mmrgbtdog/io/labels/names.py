"""Matching the keypoint names in a user's labels to the schema's."""

import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError


def _spelling(name: str) -> tuple[str, ...]:
    """The same for `front_left_paw`, `LeftFrontPaw` and `left fore paw`."""
    rest, found = re.sub("[^a-z0-9]", "", name.lower()), []
    for pattern in ("left", "right", "front|fore", "rear|back|hind"):
        rest, count = re.subn(pattern, "", rest, count=1)
        found.append(pattern * count)
    return (*found, rest)


# AP-10K's "shoulder" and "hip" are not what most people mean, so it is matched only as a whole.
_KNOWN = {
    _spelling(theirs): ours
    for name in ("animalpose", "stanfordextra", "rgbt")
    for theirs, ours in zip(schema.KEYPOINT_SETS[name].names, schema.KEYPOINT_SETS[name].ours, strict=True)
} | {_spelling("tail_tip"): "tail_end", _spelling("snout"): "nose"}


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
    spellings = [_spelling(name) for name in names]
    found: Sequence[str | None] = [_KNOWN.get(spelling) for spelling in spellings]
    for published in schema.KEYPOINT_SETS.values():
        if spellings == [_spelling(name) for name in published.names]:
            found = published.ours
    matched = [rename.get(name, ours) for name, ours in zip(names, found, strict=True)]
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
