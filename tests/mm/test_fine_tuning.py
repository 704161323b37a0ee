"""Fine-tuning the shipped `fast` on the toy set's coloured dots, under names of a user's own."""

import json

import numpy as np
import pytest
from mmengine import Config
from mmengine.runner import Runner
from mmpose.apis import inference_topdown, init_model
from toy_dogs import REPO, write_boxes

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.dog import corners
from mmrgbtdog.mm.export import export_model
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.predict.photos import predict_photos
from mmrgbtdog.zoo import model_file
from mmrgbtdog.zoo.publish import publish

NAMES = ["dotL", "dotR", "snout"]
SIZE = (96, 96)


def own_config(toy_set, folder, steps):
    photos, entries = toy_set
    coco = json.loads(write_boxes(folder / "labels.json", entries).read_text())
    coco["categories"] = [{"id": 1, "name": "dog", "keypoints": NAMES}]
    for dog, entry in zip(coco["annotations"], entries, strict=True):
        dog.update(category_id=1, keypoints=[entry["joints"][slot] for slot in (0, 16, 6)])
    (folder / "labels.json").write_text(json.dumps(coco))

    config = Config.fromfile(REPO / "configs" / "fine_tune" / "coco_the_dog.py")
    config.model.head.own_keypoints = NAMES
    # The dots' colours do not swap in a mirror, as a dog's sides do.
    config.model.test_cfg.flip_test = False
    kept = ("LoadDog", "LoadDogWindow", "GetBBoxCenterScale", "CropDog", "GenerateTarget", "PackPoseInputs")
    for loader in (config.train_dataloader, config.val_dataloader, config.test_dataloader):
        steps_kept = [step for step in loader.dataset.pipeline if step["type"] in kept]
        loader.dataset.pipeline = [dict(s, input_size=SIZE) if "input_size" in s else s for s in steps_kept]
        loader.dataset.update(labels=str(folder / "labels.json"), photos=str(photos / "Images"))
        loader.dataset.update(keypoints=NAMES, part="all")
        loader.batch_size = 4
    config.train_cfg.update(max_iters=steps, val_interval=steps)
    config.update(work_dir=str(folder), log_level="ERROR", param_scheduler=None)
    config.optim_wrapper.optimizer.lr = 2e-3
    return config


@pytest.fixture(scope="module")
def tuned(toy_set, tmp_path_factory):
    """The config, the published checkpoint and its ONNX twin, and the validation figures."""
    folder = tmp_path_factory.mktemp("tuned")
    config = own_config(toy_set, folder, 40)
    runner = Runner.from_cfg(config)
    runner.train()
    pck = runner.message_hub.get_scalar("val/dog/PCK_dotL").current()
    return config, *publish(folder / "iter_40.pth", folder / "rex.pth"), pck


def dots(entry):
    return np.array([entry["joints"][slot][:2] for slot in (0, 16, 6)])


@pytest.mark.parametrize("kind", [1, 2], ids=["checkpoint", "onnx"])
def test_predict_gives_the_users_names_at_the_learnt_places(tuned, kind, toy_set, tmp_path):
    folder, entries = toy_set
    boxes = write_boxes(tmp_path / "boxes.json", entries)
    assert predict_photos(folder / "Images", tmp_path / "out", tuned[kind], boxes=boxes) == []
    written = json.loads((tmp_path / "out" / "annotations.json").read_text())
    assert written["categories"][0]["keypoints"] == NAMES
    found = np.array([dog["keypoints"] for dog in written["annotations"]]).reshape(-1, 3, 3)[..., :2]
    assert np.median(np.abs(found - [dots(entry) for entry in entries])) < 2
    assert tuned[3] > 80


def test_the_stock_keypoints_and_parts_are_not_forgotten(tuned, toy_set):
    stock, network = DogNetwork(model_file("fast"), "cpu"), DogNetwork(tuned[1], "cpu")
    stock.recipe = network.recipe
    rgb = read_photo(toy_set[0] / "Images" / "breed" / "0.png")
    before, after = (each(rgb, corners(toy_set[1][0]["img_bbox"])) for each in (stock, network))
    np.testing.assert_allclose(after.without_own().keypoints, before.keypoints, atol=1e-3)
    np.testing.assert_allclose(after.parts, before.parts, atol=1e-5)
    assert network.output_set("rgbt").names == schema.KEYPOINTS
    assert network.mirror[48:] == (49, 48, 50)


def test_mmpose_gives_the_users_keypoints_alone(tuned, toy_set):
    model = init_model(tuned[0], str(tuned[1]), device="cpu")
    folder, (entry, *_) = toy_set
    (sample,) = inference_topdown(model, str(folder / "Images/breed/0.png"), [entry["img_bbox"]], "xywh")
    assert model.dataset_meta["keypoint_id2name"] == dict(enumerate(NAMES))
    assert model.dataset_meta["flip_indices"] == [1, 0, 2]
    assert np.median(np.abs(sample.pred_instances.keypoints[0] - dots(entry))) < 2


def test_export_from_the_config_keeps_the_users_names(tuned, tmp_path):
    tuned[0].dump(tmp_path / "rex.py")
    export_model(tmp_path / "rex.py", tuned[1], tmp_path / "rex.onnx")
    assert DogNetwork(tmp_path / "rex.onnx").output_set().names == tuple(NAMES)


def test_a_known_name_starts_as_the_stock_keypoint_and_a_new_one_as_absent(toy_set, tmp_path):
    config = own_config(toy_set, tmp_path, 1)
    model = init_model(config, "mmrgbtdog://fast", device="cpu")
    crop = model.data_preprocessor.mean.new_ones(1, 3, *SIZE).normal_()
    heatmaps = model.head.net.probabilities(model.backbone(crop))[0][0]
    assert heatmaps[50].allclose(heatmaps[schema.KEYPOINT_INDEX["nose"]], atol=1e-5)
    assert heatmaps[50].any() and not heatmaps[48:50].any()


def test_fine_tuning_from_nothing_is_refused(toy_set, tmp_path):
    config = own_config(toy_set, tmp_path, 1)
    config.load_from = None
    with pytest.raises(InputError, match="starts from a trained model"):
        Runner.from_cfg(config).train()
