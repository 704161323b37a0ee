"""Names and tables of the dog's keypoints and parts: the single source for the project.

Left and right are the dog's own. `docs/reference/skeleton.md` says where each point lies.
"""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass

from mmrgbtdog.errors import InputError


def _both_sides(*names: str) -> tuple[str, ...]:
    return tuple(f"{side}_{name}" for side in ("left", "right") for name in names)


def opposite(name: str) -> str:
    """The name with left and right exchanged; a name with no side is returned as it is."""
    side, _, rest = name.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(side, name)


def _mirror_table(names: Sequence[str]) -> tuple[int, ...]:
    return tuple(names.index(opposite(name)) for name in names)


# The paper's names. Each joint is named for the bone that starts at it: `arm` is the shoulder
# joint, `forearm` the elbow, `hand` the paw, `leg` the hip, `lower_leg` the stifle, `ankle` the hock.
JOINTS = (
    *("root", "spine_1", "spine_2"),
    *_both_sides("shoulder", "arm", "forearm", "wrist", "hand", "finger"),
    *("neck_1", "neck_2", "neck_3", "neck_4", "head", "nose"),
    *_both_sides("ear", "ear_end"),
    *_both_sides("leg", "lower_leg", "ankle", "foot", "toe"),
    *("tail_base", *(f"tail_{i}" for i in range(1, 7)), "tail_end"),
)
_BRANCH_PARENTS = {3: 2, 9: 2, 15: 2, 21: 19, 23: 19, 25: 0, 30: 0, 35: 0}
PARENTS = tuple(_BRANCH_PARENTS.get(joint, joint - 1) for joint in range(len(JOINTS)))

LANDMARKS = ("left_eye", "right_eye", "chin", "withers", "throat")
KEYPOINTS = JOINTS + LANDMARKS
KEYPOINT_INDEX = {name: index for index, name in enumerate(KEYPOINTS)}
KEYPOINT_MIRROR = _mirror_table(KEYPOINTS)
JOINT_MIRROR = KEYPOINT_MIRROR[: len(JOINTS)]

KEYPOINT_GROUPS = {
    "face": ("head", "nose", "chin", "left_eye", "right_eye"),
    "ears": JOINTS[21:25],
    "body": (*JOINTS[0:3], *JOINTS[15:19], "withers", "throat"),
    "legs": (*JOINTS[3:15], *JOINTS[25:35]),
    "tail": JOINTS[35:43],
}

# What the detector tells apart. "animal" is any other animal.
SPECIES = ("dog", "person", "animal")

# The 24 classes of the paper's Table 2, in its order.
PARTS = (
    *("background", "torso"),
    *_both_sides("hand", "wrist", "forearm", "arm"),
    *_both_sides("foot", "ankle", "lower_leg", "leg"),
    *("tail", "neck", "head", "left_ear", "right_ear", "nose"),
)
# Renders also label the eyes, which are folded into the head on load.
RENDERED_PARTS = (*PARTS, "left_eye", "right_eye")
PART_INDEX = {name: index for index, name in enumerate(RENDERED_PARTS)}
BACKGROUND = 0
UNKNOWN_PART = 254  # on the dog, but the part is not known
UNLABELLED = 255  # not even known to be dog or background

# What one frame can show. A walking dog is standing: speed tells the two apart.
POSTURES = ("standing", "sitting", "lying", "rearing")

# Lookup tables over all 256 values of a part map.
PART_MIRROR = (*_mirror_table(RENDERED_PARTS), *range(len(RENDERED_PARTS), 256))
FOLD_EYES = tuple(
    PART_INDEX["head"] if len(PARTS) <= label < len(RENDERED_PARTS) else label for label in range(256)
)


def _part_colour(label: int) -> tuple[int, int, int]:
    special = {BACKGROUND: (0, 0, 0), UNKNOWN_PART: (255, 255, 255), UNLABELLED: (128, 128, 128)}
    # Golden-ratio steps keep the hues of neighbouring labels far apart. Where a hue comes round again,
    # it is paler or darker.
    red, green, blue = colorsys.hsv_to_rgb(
        label * 0.618 % 1, 1 if label % 2 else 0.55, 255 if label % 3 else 150
    )
    return special.get(label, (round(red), round(green), round(blue)))


PART_PALETTE = tuple(_part_colour(label) for label in range(256))


@dataclass(frozen=True)
class KeypointSet:
    """An order of keypoints. `ours[i]` is our name for the point it calls `names[i]`.

    The last `own` are a user's (see `naming.own_set`). A fine-tuned model gives them in rows of their
    own, after the schema's, and `ours` holds a tidied name for one that the schema lacks.
    """

    names: tuple[str, ...]
    ours: tuple[str, ...]
    own: int = 0

    def followed_by(self, own: "KeypointSet") -> "KeypointSet":
        return KeypointSet(self.names + own.names, self.ours + own.ours, own.own)

    @property
    def title(self) -> str:
        """Its key in `KEYPOINT_SETS`, or `own`."""
        return next((name for name, published in KEYPOINT_SETS.items() if published == self), "own")

    @property
    def first_own(self) -> int:
        return len(self.names) - self.own

    @property
    def only_own(self) -> "KeypointSet":
        return KeypointSet(self.names[self.first_own :], self.ours[self.first_own :], self.own)

    @property
    def indices(self) -> list[int]:
        """`points[indices]` puts our keypoints in this order; `points[indices] = theirs` goes back."""
        own_rows = range(len(KEYPOINTS), len(KEYPOINTS) + self.own)
        return [*(KEYPOINT_INDEX[name] for name in self.ours[: self.first_own]), *own_rows]

    @property
    def mirror(self) -> tuple[int, ...]:
        """For each slot, the slot that it becomes in a mirrored photo."""
        own_slots = (self.first_own + slot for slot in _mirror_table(self.only_own.ours))
        return (*_mirror_table(self.ours[: self.first_own]), *own_slots)


def _published(*rows: str) -> KeypointSet:
    """Build a set from `theirs=ours` words; a lone name is the same in both."""
    pairs = [word.split("=") for row in rows for word in row.split()]
    return KeypointSet(tuple(pair[0] for pair in pairs), tuple(pair[-1] for pair in pairs))


KEYPOINT_SETS = {
    "rgbt": KeypointSet(KEYPOINTS, KEYPOINTS),
    "stanfordextra": _published(
        "front_left_paw=left_hand front_left_knee=left_wrist front_left_elbow=left_forearm",
        "rear_left_paw=left_foot rear_left_knee=left_ankle rear_left_elbow=left_lower_leg",
        "front_right_paw=right_hand front_right_knee=right_wrist front_right_elbow=right_forearm",
        "rear_right_paw=right_foot rear_right_knee=right_ankle rear_right_elbow=right_lower_leg",
        "tail_start=tail_base tail_end left_ear_base=left_ear right_ear_base=right_ear nose chin",
        "left_ear_tip=left_ear_end right_ear_tip=right_ear_end left_eye right_eye withers throat",
    ),
    "animalpose": _published(
        "left_eye right_eye nose left_ear right_ear",
        "left_front_elbow=left_forearm right_front_elbow=right_forearm",
        "left_back_elbow=left_lower_leg right_back_elbow=right_lower_leg",
        "left_front_knee=left_wrist right_front_knee=right_wrist",
        "left_back_knee=left_ankle right_back_knee=right_ankle",
        "left_front_paw=left_hand right_front_paw=right_hand",
        "left_back_paw=left_foot right_back_paw=right_foot throat withers tailbase=tail_base",
    ),
    # AP-10K's labellers put "shoulder" and "hip" where the leg leaves the body: elbow and stifle.
    "ap10k": _published(
        "left_eye right_eye nose neck=neck_1 root_of_tail=tail_base",
        "left_shoulder=left_forearm left_elbow=left_wrist left_front_paw=left_hand",
        "right_shoulder=right_forearm right_elbow=right_wrist right_front_paw=right_hand",
        "left_hip=left_lower_leg left_knee=left_ankle left_back_paw=left_foot",
        "right_hip=right_lower_leg right_knee=right_ankle right_back_paw=right_foot",
    ),
}


def keypoint_set(name: str) -> KeypointSet:
    if name not in KEYPOINT_SETS:
        raise InputError(f"There is no keypoint set {name!r}. Use one of {', '.join(KEYPOINT_SETS)}.")
    return KEYPOINT_SETS[name]


def bones(names: Sequence[str]) -> list[tuple[int, int]]:
    """Links to draw among some of our keypoints: each to its nearest ancestor that is among them."""
    parent = {name: JOINTS[index] for name, index in zip(JOINTS[1:], PARENTS[1:], strict=True)}
    parent |= dict.fromkeys(("left_eye", "right_eye", "chin"), "nose")
    parent |= {"withers": "spine_2", "throat": "neck_4"}
    links = []
    for index, name in enumerate(names):
        ancestor = parent.get(name)
        while ancestor is not None and ancestor not in names:
            ancestor = parent.get(ancestor)
        if ancestor is not None:
            links.append((names.index(ancestor), index))
    return links


def keypoint_colour(name: str) -> tuple[int, int, int]:
    """RGB: green on the dog's left, orange on its right, blue along its middle."""
    return {"left": (0, 220, 90), "right": (255, 130, 0)}.get(name.partition("_")[0], (60, 160, 255))
