import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.nets.crop import Crop


@given(st.floats(30, 900), st.floats(-180, 180))
def test_a_spot_lands_where_the_matrix_says_at_any_zoom(extent, degrees):
    rows, columns = np.mgrid[:601, :803]
    spot = np.array([405.3, 297.6])
    photo = np.exp(-((columns - spot[0]) ** 2 + (rows - spot[1]) ** 2) / (extent / 14) ** 2).astype(
        np.float32
    )
    crop = Crop.around(np.array([400.0, 300.0]), np.array([extent, extent]), (64, 48), degrees)
    cut = crop.cut_image(photo)
    centroid = [(cut * axis).sum() / cut.sum() for axis in np.mgrid[:48, :64][::-1]]
    assert np.allclose(centroid, crop.to_crop(spot), atol=0.05)
    assert np.allclose(crop.to_photo(crop.to_crop(spot)), spot)


@pytest.mark.parametrize("size", [(40, 40), (9, 9)])
def test_a_mirrored_photo_gives_the_mirrored_crop(size):
    photo = np.random.default_rng(0).integers(0, 255, (90, 131, 3), np.uint8)
    crop = Crop.of_box(np.array([10.0, 20, 74, 84]), size).cut_image(photo)
    mirrored = Crop.of_box(np.array([57.0, 20, 121, 84]), size).cut_image(photo[:, ::-1])
    assert np.abs(crop[:, ::-1].astype(int) - mirrored).max() <= 1


def test_fine_stripes_of_a_large_photo_are_averaged_not_aliased():
    photo = np.tile(np.uint8([0, 255]), (1000, 500))
    assert Crop.of_box(np.array([200.0, 200, 790, 790]), (50, 50)).cut_image(photo).std() < 10


def test_a_shrunken_crop_is_black_outside_the_photo_alone():
    photo = np.full((600, 800), 200, np.uint8)
    inside, astride, outside = (
        Crop.of_box(np.array([x, 200, x + 200.0, 400]), (20, 20)).cut_image(photo) for x in (300, 700, 2000)
    )
    assert (inside == 200).all()
    assert (astride == [200] * 10 + [0] * 10).all()
    assert not outside.any()


def test_pasting_undoes_cutting():
    labels = np.zeros((90, 120), np.uint8)
    labels[30:60, 40:60], labels[30:60, 60:85] = 1, 2
    crop = Crop.of_box(np.array([40.0, 30, 85, 60]), (128, 128))
    probabilities = np.eye(3, dtype=np.float32)[crop.cut_labels(labels)].transpose(2, 0, 1)
    assert np.array_equal(crop.paste_labels(probabilities, 90, 120), labels)
