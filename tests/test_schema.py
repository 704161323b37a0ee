import csv

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from mmrgbtdog import schema


def test_skeleton_is_rgbd_dogs():
    assert len(schema.JOINTS) == 43
    assert (
        *(-1, 0, 1, 2, 3, 4, 5, 6, 7, 2, 9, 10, 11, 12, 13, 2, 15, 16, 17, 18, 19, 19, 21, 19, 23),
        *(0, 25, 26, 27, 28, 0, 30, 31, 32, 33, 0, 35, 36, 37, 38, 39, 40, 41),
    ) == schema.PARENTS
    assert [schema.JOINTS[i] for i in (3, 9, 20, 24, 29, 42)] == [
        *("left_shoulder", "right_shoulder", "nose", "right_ear_end", "left_toe", "tail_end")
    ]


def test_parts_are_the_papers():
    assert (len(schema.PARTS), len(schema.RENDERED_PARTS)) == (24, 26)
    assert schema.FOLD_EYES[24] == schema.FOLD_EYES[25] == schema.PARTS.index("head")
    assert schema.PARTS[schema.PART_MIRROR[schema.PARTS.index("left_ankle")]] == "right_ankle"
    assert schema.PART_MIRROR[schema.UNKNOWN_PART] == schema.UNKNOWN_PART


def test_every_two_parts_differ_in_colour():
    colours = np.array([schema.PART_PALETTE[: len(schema.RENDERED_PARTS)]], np.float32) / 255
    assert pdist(cv2.cvtColor(colours, cv2.COLOR_RGB2LAB)[0]).min() > 18


def test_every_keypoint_is_in_one_group():
    assert sorted(name for group in schema.KEYPOINT_GROUPS.values() for name in group) == sorted(
        schema.KEYPOINTS
    )


@pytest.mark.parametrize("chosen", schema.KEYPOINT_SETS.values(), ids=schema.KEYPOINT_SETS)
def test_sets_map_both_ways_and_keep_sides(chosen):
    assert len(set(chosen.indices)) == len(chosen.names)
    assert np.array_equal(np.array(chosen.mirror)[list(chosen.mirror)], range(len(chosen.names)))
    for slot, (theirs, ours) in enumerate(zip(chosen.names, chosen.ours, strict=True)):
        assert ("left" in theirs, "right" in theirs) == ("left" in ours, "right" in ours)
        assert (chosen.mirror[slot] != slot) == ("left" in ours or "right" in ours)


def test_stanford_extra_and_animal_pose_agree_with_the_publishers_table(shared_data):
    with (shared_data / "stanfordextra-sample" / "keypoint_definitions.csv").open() as file:
        rows = list(csv.DictReader(file))
    animal_pose = schema.KEYPOINT_SETS["animalpose"]
    words = {"l": "left", "r": "right", "f": "front", "b": "back", "earbase": "ear"}
    for row, ours in zip(rows, schema.KEYPOINT_SETS["stanfordextra"].ours, strict=True):
        if row["Animal-pose"] == "y":
            name = "_".join(words.get(word, word) for word in row["(name in animal pose)"].lower().split("_"))
            assert animal_pose.ours[animal_pose.names.index(name)] == ours
