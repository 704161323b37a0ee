import numpy as np
import pytest
import torch
from mmengine import Config
from mmpose.apis import init_model
from toy_dogs import REPO

from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.dog import corners
from mmrgbtdog.nets.onnx_export import export_onnx
from mmrgbtdog.nets.pretrained import normalise
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.synth.photos.source import SynthPhotos
from mmrgbtdog.zoo import model_file

CONFIGS = REPO / "configs" / "rgbt_dog"


def export(config, checkpoint, out, *options):
    return main(["export", str(config), str(checkpoint), "--out", str(out), *options])


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    out = tmp_path_factory.mktemp("export") / "dog.onnx"
    assert export(CONFIGS / "fast.py", model_file("fast"), out) == 0
    return out


def test_the_exported_and_the_shipped_onnx_agree_with_torch(exported):
    in_torch = DogNetwork(model_file("fast"), "cpu")
    in_onnx = [DogNetwork(exported), DogNetwork("fast", "cpu")]
    assert in_onnx[1].fingerprint == in_torch.fingerprint  # or a job could not change its device
    for index in range(3):
        photo = SynthPhotos().photo(3, index)
        expected, *dogs = (read(photo.rgb, corners(photo.dogs[0].box_xywh)) for read in (in_torch, *in_onnx))
        for dog in dogs:
            assert np.abs(dog.keypoints - expected.keypoints).max() < 0.5
            assert (dog.part_map == expected.part_map)[expected.silhouette].mean() > 0.99


def test_a_batch_gives_what_its_crops_give_alone(exported):
    network = OnnxNetwork(exported)
    crops = np.stack([SynthPhotos(size=192).photo(3, 0).rgb, np.zeros((192, 192, 3), np.uint8)])
    for together, *alone in zip(network(crops), network(crops[:1]), network(crops[1:]), strict=True):
        assert np.allclose(together, np.concatenate(alone), atol=1e-4)


def test_an_earlier_file_stays_and_mistakes_are_named(exported, toy_run, tmp_path, capsys):
    before, fast, new = exported.read_bytes(), model_file("fast"), tmp_path / "new.onnx"
    for arguments, cause in [
        ((CONFIGS / "fast.py", fast, exported), "--overwrite"),
        ((CONFIGS / "fast.py", toy_run[1], exported, "--overwrite"), "config"),
        ((fast, CONFIGS / "fast.py", new), "config first"),
        ((CONFIGS / "fast.py", fast, tmp_path), ".onnx"),
    ]:
        assert export(*arguments) == 1
        assert cause in capsys.readouterr().err
    assert exported.read_bytes() == before
    assert not new.exists()


def test_a_stock_model_exports_its_own_outputs(tmp_path):
    config = Config.fromfile(CONFIGS / "rtmpose.py")
    config.model.backbone.update(deepen_factor=0.167, widen_factor=0.125)
    config.model.head.in_channels = 128
    config.dump(tmp_path / "tiny.py")
    model = init_model(config, device="cpu")
    torch.save({"state_dict": model.state_dict()}, tmp_path / "tiny.pth")
    assert export(tmp_path / "tiny.py", tmp_path / "tiny.pth", tmp_path / "tiny.onnx") == 0
    crops = SynthPhotos().photo(3, 0).rgb[None]
    expected = model(normalise(torch.from_numpy(crops)), None)
    for got, wanted in zip(OnnxNetwork(tmp_path / "tiny.onnx")(crops), expected, strict=True):
        assert np.allclose(got, wanted.detach(), atol=1e-3)
    with pytest.raises(InputError, match="not an mmrgbtdog photo model"):
        DogNetwork(tmp_path / "tiny.onnx")


def test_only_weights_that_lose_nothing_are_halved(tmp_path):
    torch.manual_seed(0)
    layer, example, sizes = torch.nn.Conv2d(64, 64, 1), torch.randn(1, 64, 2, 2), []
    for name in ("full.onnx", "half.onnx"):
        export_onnx(layer, example, tmp_path / name, {}, ["maps"])
        assert np.allclose(
            OnnxNetwork(tmp_path / name)(example.numpy())[0], layer(example).detach(), atol=2e-6
        )
        sizes.append((tmp_path / name).stat().st_size)
        layer.half().float()
    assert sizes[1] < 0.6 * sizes[0]


def test_a_damaged_onnx_file_is_named(exported, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(exported.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cut\.onnx: damaged"):
        DogNetwork(tmp_path / "cut.onnx")
