import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.body.looks.breeds import BREEDS
from mmrgbtdog.body.looks.coats import COATS
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.sampling import sample_coat, sample_dog, sample_shape
from mmrgbtdog.errors import InputError
from mmrgbtdog.schema import KEYPOINT_INDEX, KEYPOINTS, PART_INDEX

MODEL = load_body_model()


def typical_keypoints(breed):
    rng = np.random.default_rng(0)
    shapes = [sample_shape(MODEL, rng, breed)[1] for _ in range(15)]
    points = np.median([MODEL.rest_keypoints(MODEL.rest_vertices(shape)) for shape in shapes], axis=0)
    return dict(zip(KEYPOINTS, points, strict=True))


def brightness(texels, part):
    return texels[MODEL.face_texels[MODEL.face_parts == PART_INDEX[part], 1, 1]].mean()


@given(st.integers(0, 2**32 - 1), st.sampled_from(list(BREEDS)))
def test_a_dog_stands_on_the_floor_at_its_breeds_height_and_repeats(seed, breed):
    dog, again = (sample_dog(MODEL, np.random.default_rng(seed), breed) for _ in range(2))
    assert np.array_equal(dog.shape, again.shape) and np.array_equal(dog.texels, again.texels)
    rest = MODEL.rest_vertices(dog.shape)
    assert abs(rest[rest[:, 0] > 0, 2].min()) < 0.01 and abs(rest[rest[:, 0] < 0, 2].min()) < 0.01
    withers_m = dog.scale * MODEL.rest_keypoints(rest)[KEYPOINT_INDEX["withers"], 2]
    assert withers_m == pytest.approx(BREEDS[breed].withers_m, rel=0.11)


def test_breeds_differ_as_they_should():
    dachshund, greyhound, bulldog, doberman, spitz = map(
        typical_keypoints, ("dachshund", "greyhound", "bulldog", "doberman", "spitz")
    )
    assert greyhound["left_forearm"][2] > 2.2 * dachshund["left_forearm"][2]
    assert bulldog["left_arm"][1] > 1.5 * greyhound["left_arm"][1]
    assert (dachshund["left_ear_end"] - dachshund["left_ear"])[2] < -0.06
    assert (doberman["left_ear_end"] - doberman["left_ear"])[2] > 0.06
    assert np.linalg.norm(doberman["tail_end"] - doberman["tail_base"]) < 0.13
    assert (spitz["tail_end"] - spitz["tail_base"])[2] > 0.1


@pytest.mark.parametrize("coat", COATS)
def test_every_coat_is_in_range_with_dark_eyes_and_differs_each_time(coat):
    rng = np.random.default_rng(0)
    first, second = sample_coat(MODEL, rng, coat), sample_coat(MODEL, rng, coat)
    assert first.min() >= 0 and first.max() <= 1
    assert brightness(first, "left_eye") < 0.2
    assert np.abs(first - second).mean() > 0.003


def test_tan_points_are_on_the_paws_and_not_the_back():
    texels = sample_coat(MODEL, np.random.default_rng(0), "black_tan")
    assert brightness(texels, "left_wrist") > 1.8 * brightness(texels, "torso")


@pytest.mark.parametrize("choice", [{"breed": "cat"}, {"coat": "tabby"}])
def test_unknown_names_list_the_choices(choice):
    with pytest.raises(InputError, match="Choose from"):
        sample_dog(MODEL, np.random.default_rng(0), **choice)
