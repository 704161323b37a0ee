from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from toy_videos import BLUE, RED, ToyPredictor, scene

from mmrgbtdog import schema
from mmrgbtdog.decoding import name_posture
from mmrgbtdog.errors import InputError

PICTURE = scene((60, 60, RED), (180, 50, BLUE))


def test_a_path_a_pil_image_and_an_array_give_the_same_dogs(tmp_path):
    turned, exif = Image.fromarray(np.rot90(PICTURE)), Image.Exif()
    exif[274] = 6
    turned.save(tmp_path / "turned.png", exif=exif)
    pictures = (PICTURE, Image.fromarray(PICTURE).convert("RGBA"), str(tmp_path / "turned.png"))
    first, *others = (ToyPredictor()(picture) for picture in (*pictures, Image.open(pictures[-1])))
    assert len(first) == 2
    assert all(dogs.table() == first.table() for dogs in others)


@pytest.mark.parametrize(
    "picture", [PICTURE[..., :2], PICTURE[0, 0], PICTURE / 255, PICTURE[:0], None, [PICTURE]]
)
def test_anything_else_is_refused(picture):
    with pytest.raises(InputError, match="Give a path, a PIL image"):
        ToyPredictor()(picture)


def test_a_score_beside_each_box_is_not_read_as_a_corner():
    with pytest.raises(InputError, match="A box has 5 numbers"):
        ToyPredictor()(PICTURE, [[40, 48, 81, 73, 0.9]] * 4)


def test_a_keypoint_is_found_by_any_of_its_names():
    dog = ToyPredictor()(PICTURE)[0]
    paw = dog.keypoints[schema.KEYPOINT_INDEX["left_hand"]]
    for name in ("left_hand", "front_left_paw", "LeftFrontPaw"):
        assert np.array_equal(dog.keypoint(name), paw)
    with pytest.raises(InputError, match="no keypoint 'wing'"):
        dog.keypoint("wing")


def test_a_dog_is_short_to_print_and_says_unclear_before_it_guesses():
    dog = ToyPredictor()(PICTURE)[0]
    assert repr(replace(dog, posture_scores=np.array([0, 0.9, 0.1, 0]))) == (
        "Dog(sitting, box=[40, 48, 81, 73], score=0.80)"
    )
    assert dog.posture == replace(dog, posture_scores=np.array([0.4, 0.3, 0.3, 0])).posture == "unclear"


def test_a_plot_has_the_pictures_size_and_leaves_it_alone():
    picture = PICTURE.copy()
    dogs = ToyPredictor()(picture)
    both, one, none = (
        np.array(each.plot()) != PICTURE for each in (dogs, dogs[0], ToyPredictor()(picture, []))
    )
    assert np.array_equal(picture, PICTURE) and not none.any()
    assert both[:, 120:].any() and one[:, :120].any() and not one[:, 120:].any()


def test_what_is_likely_no_dog_has_no_posture():
    scores = np.array([0.9, 0.1, 0, 0])
    assert [name_posture(scores, chance) for chance in (0.9, 0.2)] == ["standing", "unclear"]
