import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.naming import describe, own_set, schema_names


@pytest.mark.parametrize(
    "name", ["leftfrontpaw", "FrontLeftPaw", "left fore paw", "paw_LF", "FL-paw", "LFPaw", "L_front_paw"]
)
def test_one_paw_has_many_spellings(name):
    assert schema_names([name]) == ["left_hand"]


@pytest.mark.parametrize(
    "pairs",
    [
        "L_F_Paw=left_hand R_B_Knee=right_ankle paw_R_H=right_foot left_F_elbow=left_forearm",
        "R_EarBase=right_ear TailBase=tail_base L_R_Paw=left_foot F_Paw= marker_B=",
        "front_left_thai=left_forearm back_right_thai=right_lower_leg back_left_knee=left_ankle back_end=",
        "back_base=withers throat_base=throat neck_base=neck_1 left_earend=left_ear_end",
        "withers=withers back_base= left_hock=left_ankle",
        "L_Shoulder=left_forearm R_Knee=right_ankle Root-of-tail=tail_base Neck=neck_1",
        "L_Shoulder= L_Elbow= nose=nose",
        "left_shoulder=left_shoulder left_arm=left_arm",
    ],
)
def test_published_names_are_matched_as_their_publishers_mean_them(pairs):
    theirs, ours = zip(*(pair.split("=") for pair in pairs.replace("", "").split()), strict=True)
    assert schema_names(theirs) == [name or None for name in ours]


@given(st.permutations(range(17)))
def test_ap10k_in_mmposes_spelling_and_any_order(order):
    names = ["L_Eye", "R_Eye", "Nose", "Neck", "Root of tail"]
    for joints in ("Shoulder", "Elbow", "F_Paw"), ("Hip", "Knee", "B_Paw"):
        names += [f"{side}_{joint}" for side in "LR" for joint in joints]
    ours = schema.KEYPOINT_SETS["ap10k"].ours
    assert schema_names([*(names[i] for i in order), "chin"]) == [*(ours[i] for i in order), "chin"]


@pytest.mark.parametrize(
    "pair",
    [
        ("hipL", "hipR"),
        ("L_whisker1", "R_whisker1"),
        ("claw_LH", "claw_RH"),
        ("ohr_links=left_ear", "ohr_rechts=right_ear"),
        ("левое=left_cheek", "правое=right_cheek"),
    ],
)
def test_new_names_pair_up_by_side(pair):
    own = own_set([pair[0], "collar", pair[1], "ошейник"])
    assert own.mirror == (2, 1, 0, 3)
    assert own.names[0] == pair[0].partition("=")[0]
    assert own.ours[0].startswith("left_")


def test_a_lone_side_gets_a_twin_and_the_table_says_so():
    own = own_set(["leftear", "collar"])
    assert (own.names[2], own.ours[2], own.mirror) == ("leftear_mirrored", "right_ear", (2, 1, 0))
    ear, collar = (" ".join(line.split()) for line in describe(own).splitlines()[1:3])
    assert ear == "leftear starts from left_ear mirrors to leftear_mirrored"
    assert collar == "collar is new has no side"


@pytest.mark.parametrize(
    "names", ["nose", [], ["nose", ""], [3], ["nose", "snout"], ["a", "a=b"], ["a"] * 999]
)
def test_unusable_lists_are_refused(names):
    with pytest.raises(InputError):
        own_set(names)


WORDS = st.sampled_from(["left", "R", "hind", "paw", "ear", "nose", "bright", "2"])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=3).map("_".join), min_size=1, max_size=5, unique=True))
def test_own_rows_follow_the_schemas_and_mirror_among_themselves(names):
    try:
        own = own_set(names)
    except InputError as error:
        assert "same keypoint" in str(error)
        return
    joined = schema.KEYPOINT_SETS["rgbt"].followed_by(own)
    rows = list(range(len(joined.names)))
    assert list(own.names[: len(names)]) == names
    assert (joined.indices, own.indices, joined.only_own) == (rows, rows[48:], own)
    assert joined.mirror[:48] == schema.KEYPOINT_MIRROR
    assert [joined.mirror[row] for row in joined.mirror] == rows
