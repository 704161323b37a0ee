import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from posed_dogs import true_dog

from mmrgbtdog import schema
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.fit.pgt import labelled_keypoints, refine_keypoints, refine_part_map, unknown_parts
from mmrgbtdog.metrics.pck import PCK_KEYPOINTS

TORSO, TAIL, HEAD = (schema.PART_INDEX[name] for name in ("torso", "tail", "head"))
UNKNOWN = schema.UNKNOWN_PART


def test_the_papers_three_steps():
    rendered = np.array([[0, 0, TAIL, TORSO, HEAD, 0, 0, TORSO]], np.uint8)
    silhouette = np.array([[0, 1, 1, 1, 1, 1, 1, 0]], bool)
    assert refine_part_map(rendered, silhouette, ["tail"]).tolist() == [
        [0, UNKNOWN, UNKNOWN, TORSO, HEAD, HEAD, HEAD, 0]
    ]


@given(arrays(np.uint8, (6, 7), elements=st.integers(0, 23)), arrays(bool, (6, 7)))
def test_the_refined_map_is_the_silhouette_and_keeps_known_parts(rendered, silhouette):
    refined = refine_part_map(rendered, silhouette, ["tail"])
    assert np.array_equal(refined > 0, silhouette)
    assert TAIL not in refined
    kept = silhouette & (rendered > 0) & (rendered != TAIL)
    assert np.array_equal(refined[kept], rendered[kept])


def test_only_keypoints_that_the_set_defines_make_a_part_unknown():
    labelled = ~np.isin(schema.KEYPOINTS, ["tail_end", "left_hand", "left_arm", "withers"])
    assert unknown_parts(labelled, PCK_KEYPOINTS) == ["left_hand", "tail"]
    assert unknown_parts(labelled, schema.KEYPOINT_SETS["animalpose"].ours) == ["left_hand"]


def test_labels_are_kept_and_guesses_are_dropped():
    dog, index = true_dog(), schema.KEYPOINT_INDEX
    dog.evidence.keypoints[index["nose"]] += 3
    dog.evidence.keypoints[index["tail_end"]] = np.nan
    keypoints, flags = refine_keypoints(dog, dog.project(load_body_model()), ["tail"])
    assert np.array_equal(keypoints[index["nose"]], dog.evidence.keypoints[index["nose"]])
    assert [flags[index[name]] for name in ("nose", "tail_base", "spine_1", "tail_3", "tail_end")] == [
        2,
        2,
        1,
        0,
        0,
    ]


def test_a_prediction_that_the_fit_contradicts_is_not_a_label():
    dog, paws = true_dog(), [schema.KEYPOINT_INDEX[name] for name in ("left_hand", "right_hand", "left_foot")]
    dog.evidence.keypoints[paws[:2]] += 30
    dog.evidence.scores[paws[1:]] = 0.9
    assert labelled_keypoints(dog.evidence, dog.project(load_body_model()))[paws].tolist() == [
        True,
        False,
        True,
    ]
