import json

import numpy as np
import pytest

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.labels.any_format import read_labels

OWN = ["collar", "tag", "Ear_L"]
COCO = {
    "images": [{"id": 1, "file_name": "images/a.png"}],
    "categories": [{"id": 1, "name": "rex", "keypoints": ["ear_l", "spare", "tag", "collar"]}],
    "annotations": [
        {
            "image_id": 1,
            "category_id": 1,
            "bbox": [0, 0, 90, 40],
            "keypoints": [60, 30, 2, 1, 1, 2, 0, 0, 0, 20, 10, 1],
        }
    ],
}
FILES = {
    "deeplabcut": (
        "images/CollectedData_a.csv",
        "bodyparts,ear_l,ear_l,spare,spare,tag,tag,Collar,Collar\ncoords"
        + ",x,y" * 4
        + "\na.png,60,30,1,1,,,20,10",
    ),
    "coco": ("labels.json", json.dumps(COCO)),
    "yolo": ("labels/a.txt", "0 .5 .5 .9 .8 .2 .2 2 .5 .5 0 .6 .6 1"),
    "yolo without flags": ("labels/a.txt", "0 .5 .5 .9 .8 .2 .2 0 0 .6 .6"),
}


@pytest.fixture(params=FILES)
def labels(request, tmp_path):
    name, text = FILES[request.param]
    write_photo(tmp_path / "images" / "a.png", np.zeros((50, 100, 3), np.uint8))
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    return tmp_path / name.removesuffix("/a.txt")


def test_own_names_come_in_their_own_order_from_every_format(labels, tmp_path):
    (dog,) = read_labels(labels, own=OWN)
    assert dog.photo == tmp_path / "images" / "a.png"
    np.testing.assert_allclose(dog.keypoints, [[20, 10], [np.nan, np.nan], [60, 30]])


def test_a_name_that_the_labels_lack_is_an_error(labels):
    with pytest.raises(InputError, match=r"no keypoints named 'colar'|where 4 keypoints"):
        read_labels(labels, own=[*OWN, "colar"])
