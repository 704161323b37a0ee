"""What a keypoint's name says: which of the schema's points it is, and on which side of the dog."""

import re
from collections.abc import Sequence

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError

MAX_OWN_KEYPOINTS = 256
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)")
_QUALIFIERS = {"left": "left", "right": "right", "front": "front|fore", "rear": "rear|back|hind"}
_SIDES = {"l": "left", "r": "right"}
_ENDS = {"f": "front", "h": "rear", "b": "rear", "r": "rear"}
_ABBREVIATIONS = _SIDES | {
    pair: _SIDES[side] + _ENDS[end] for side in _SIDES for end in _ENDS for pair in (side + end, end + side)
}


def _spelling(name: str) -> str:
    """`left_front_paw` for `FrontLeftPaw`, `left fore paw` and `paw_LF` alike."""
    words = [word.casefold() for word in _WORD_BREAK.split(name)]
    letters = [word for word in words if word in (*_SIDES, *_ENDS)]
    # A lone F, B or H names an end of the dog only beside a side, as in `L_F_Paw`.
    if len(letters) == 2 and "".join(letters) in _ABBREVIATIONS:
        words = [word for word in words if word not in letters] + ["".join(letters)]
    elif len(letters) == 1 and {*_SIDES.values()} & {*words}:
        words = [_ENDS.get(word, word) for word in words]
    rest, found = "".join(_ABBREVIATIONS.get(word, word) for word in words), []
    for qualifier, pattern in _QUALIFIERS.items():
        rest, count = re.subn(pattern, "", rest, count=1)
        found += [qualifier] * count
    return "_".join([*found, rest])


# AP-10K's "shoulder" and "hip" are not what most people mean, so its names are matched only together.
_KNOWN = {
    _spelling(theirs): ours
    for name in ("animalpose", "stanfordextra", "rgbt")
    for theirs, ours in zip(schema.KEYPOINT_SETS[name].names, schema.KEYPOINT_SETS[name].ours, strict=True)
} | {_spelling("tail_tip"): "tail_end", _spelling("snout"): "nose"}
_AP10K = {
    _spelling(theirs): ours
    for theirs, ours in zip(
        schema.KEYPOINT_SETS["ap10k"].names, schema.KEYPOINT_SETS["ap10k"].ours, strict=True
    )
}
_HUMAN_JOINTS = {f"{side}_{joint}" for side in ("left", "right") for joint in ("elbow", "hip", "knee")}
# SuperAnimal-Quadruped's, as DeepLabCut's conversion table pairs them with the public sets', and vets' words.
# They give way to a name above for the same point.
_SYNONYMS = {
    _spelling(theirs.format(side)): ours.format(side)
    for side in ("left", "right")
    for theirs, ours in {
        **{"front_{}_thai": "{}_forearm", "back_{}_thai": "{}_lower_leg"},
        **{
            "neck_base": "neck_1",
            "throat_base": "throat",
            "back_base": "withers",
            "root_of_tail": "tail_base",
        },
        **{"{}_carpus": "{}_wrist", "{}_stifle": "{}_lower_leg", "{}_hock": "{}_ankle"},
    }.items()
}


def schema_names(names: Sequence[str]) -> Sequence[str | None]:
    """The schema's name for each of `names`, or None."""
    spellings = [_spelling(name) for name in names]
    listed = set(spellings)
    if listed >= _AP10K.keys() or (listed <= _AP10K.keys() and "rootoftail" in listed):
        known = [_AP10K.get(spelling) for spelling in spellings]
        spare = _KNOWN | _SYNONYMS
    else:
        known, spare = [_KNOWN.get(spelling) for spelling in spellings], _SYNONYMS
        # Beside an elbow, a hip or a knee, a shoulder is not the schema's, which tops the shoulder blade.
        if listed & _HUMAN_JOINTS:
            known = [None if name in ("left_shoulder", "right_shoulder") else name for name in known]
    for index, spelling in enumerate(spellings):
        if known[index] is None and spare.get(spelling) not in known:
            known[index] = spare.get(spelling)
    return known


def own_names(keypoints: Sequence[str]) -> list[str]:
    """The names as a user's labels have them, without the meanings that `own_set` takes."""
    return [keypoint.partition("=")[0].strip() for keypoint in keypoints]


def own_set(keypoints: Sequence[str]) -> schema.KeypointSet:
    """A user's own keypoints. Each is a name, or `name=meaning` where the name does not tell enough.

    A point with a side and no twin gets one, after the others, for mirrored photos to teach.
    """
    listed = not isinstance(keypoints, str) and all(isinstance(keypoint, str) for keypoint in keypoints)
    if not (listed and 0 < len(keypoints) <= MAX_OWN_KEYPOINTS and all(own_names(keypoints))):
        raise InputError(f"Give your own keypoints as a list of 1 to {MAX_OWN_KEYPOINTS} names.")
    names = own_names(keypoints)
    meanings = [keypoint.rpartition("=")[2] for keypoint in keypoints]
    ours = [known or _spelling(said) for known, said in zip(schema_names(meanings), meanings, strict=True)]
    for name, meaning in list(zip(names, ours, strict=True)):
        if schema.opposite(meaning) not in ours:
            names.append(f"{name}_mirrored")
            ours.append(schema.opposite(meaning))
    twice = [n for n, m in zip(names, ours, strict=True) if ours.count(m) > 1 or names.count(n) > 1]
    if twice:
        twice = [
            n for n, m in zip(names, ours, strict=True) if n == twice[0] or m == ours[names.index(twice[0])]
        ]
        raise InputError(
            f"{' and '.join(twice)} name the same keypoint. If they differ, write one as {twice[-1]}=other."
        )
    return schema.KeypointSet(tuple(names), tuple(ours), own=len(names))


def describe(own: schema.KeypointSet, where: str = "the config") -> str:
    """A table of how a user's names were understood, for them to check."""
    width = max(map(len, own.names))
    rows = [
        f"  {name:{width}}  {f'starts from {ours}' if ours in schema.KEYPOINTS else 'is new':28}  "
        + ("has no side" if own.names[twin] == name else f"mirrors to {own.names[twin]}")
        for name, ours, twin in zip(own.names, own.ours, own.mirror, strict=True)
    ]
    return "\n".join([f"Your keypoints (to correct one, write name=meaning in {where}):", *rows])


def keypoint_set_of(keypoints: str | Sequence[str]) -> schema.KeypointSet:
    """One of the schema's sets by its name, or a user's own by a list of names."""
    return schema.keypoint_set(keypoints) if isinstance(keypoints, str) else own_set(keypoints)
