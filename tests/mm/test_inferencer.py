import json
from types import SimpleNamespace

import numpy as np
import pytest
from mmengine.structures import InstanceData
from mmpose.apis import MMPoseInferencer
from toy_dogs import slots

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.dog import corners
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.synth.photos.source import SynthPhotos

BLACK = np.zeros((90, 120, 3), np.uint8)


def dogs_of(inferencer, *inputs, **options):
    return [result["predictions"][0] for result in inferencer(list(inputs), **options)]


@pytest.fixture(scope="module")
def toy(toy_run):
    return MMPoseInferencer(str(toy_run[0]), str(toy_run[1]), device="cpu", det_model="whole_image")


def test_given_boxes_are_used_and_an_empty_list_is_no_dog(toy, toy_set, tmp_path):
    folder, (first, second, *_) = toy_set
    photos = [str(folder / "Images" / entry["img_path"]) for entry in (first, second)]
    box = corners(first["img_bbox"]).tolist()
    two, none = dogs_of(toy, *photos, bboxes=[[box, [0, 0, 30, 30]], []], out_dir=tmp_path)
    assert [list(dog["bbox"][0]) for dog in two] == [box, [0, 0, 30, 30]]
    assert np.abs(np.array(two[0]["keypoints"])[slots("nose")] - first["joints"][16][:2]).max() < 4
    assert none == json.loads((tmp_path / "predictions" / "1.json").read_text()) == []
    assert len(list((tmp_path / "visualizations").iterdir())) == 2
    for wrong in ([box], [[[9, 9, 1, 1]], []]):
        with pytest.raises(InputError, match="each photo"):
            dogs_of(toy, *photos, bboxes=wrong)


def test_the_whole_photo_is_a_dog_only_when_asked_for(toy, monkeypatch):
    ((dog,),) = dogs_of(toy, BLACK)
    assert list(dog["bbox"][0]) == [0, 0, 120, 90]
    nothing = InstanceData(bboxes=np.zeros((0, 4)), scores=np.zeros(0), labels=np.zeros(0))
    found = {"predictions": [SimpleNamespace(pred_instances=nothing)]}
    monkeypatch.setattr(toy.inferencer, "detector", lambda *_, **__: found)
    monkeypatch.setattr(toy.inferencer, "det_cat_ids", [16], raising=False)
    assert dogs_of(toy, BLACK) == [[]]


def test_a_model_by_name_finds_dogs_and_agrees_with_predict():
    rgb = SynthPhotos().photo(7, 0).rgb
    dogs, none = dogs_of(MMPoseInferencer("fast", device="cpu"), rgb[..., ::-1].copy(), BLACK)
    expected = Predictor("fast", "cpu")(rgb)
    assert (len(dogs), none) == (len(expected), [])
    assert np.abs(dogs[0]["keypoints"] - expected[0].keypoints)[expected[0].keypoint_scores > 0.3].max() < 0.5


def test_mmposes_own_names_and_errors_are_untouched():
    with pytest.raises(ValueError, match="Cannot find model: slow in mmpose"):
        MMPoseInferencer("slow")
    with pytest.raises(InputError, match="reads depth"):
        MMPoseInferencer("ssvm")
