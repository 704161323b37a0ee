import sys
from contextlib import nullcontext
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from types import SimpleNamespace

import pytest
import torch
from mmengine import Config
from mmengine.runner import CheckpointLoader, load_checkpoint
from mmengine.runner import checkpoint as checkpoint_module
from mmpose.apis.inferencers import Pose2DInferencer
from toy_dogs import REPO

from mmrgbtdog.errors import InputError
from mmrgbtdog.mm import patches, scripts
from mmrgbtdog.mm.checkpoints import NetworkCardHook
from mmrgbtdog.nets.decoder import Widen
from mmrgbtdog.nets.recipe import CARD_KEY
from mmrgbtdog.zoo import model_file


class Printer:
    def __reduce__(self):
        return print, ("code ran",)


def load_for_us(filename):
    """As `init_model` and `init_cfg` do, for a model with a part of ours."""
    model = torch.nn.Sequential(Widen(1))
    return load_checkpoint(model, str(filename), "cpu")


def test_a_checkpoint_from_a_url_runs_no_code_either(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    torch.save({"w": torch.ones(1)}, tmp_path / "good.pth")
    torch.save({"w": Printer()}, tmp_path / "bad.pth")
    torch.save({"w": Printer(), "meta": {CARD_KEY: {}}}, tmp_path / "marked.pth")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        assert load_for_us(f"{url}/good.pth")["w"] == 1
        with pytest.raises(InputError, match="never run"):
            load_for_us(f"{url}/bad.pth")
        with pytest.raises(InputError, match="never run"):
            CheckpointLoader.load_checkpoint(f"{url}/marked.pth")
        with pytest.raises(InputError, match="never run"):
            Pose2DInferencer(str(REPO / "configs/rgbt_dog/rtmpose.py"), f"{url}/bad.pth", "cpu")
        server.shutdown()
    assert "code ran" not in capsys.readouterr().out


def test_a_checkpoint_from_object_storage_runs_no_code(tmp_path, monkeypatch):
    torch.save({"w": Printer()}, tmp_path / "bad.pth")
    monkeypatch.setattr(patches, "get_local_path", lambda *_: nullcontext(tmp_path / "bad.pth"))
    with pytest.raises(InputError, match="never run"):
        load_for_us("s3://bucket/bad.pth")


def test_a_checkpoint_names_nothing_to_delete_or_open_but_its_own_runs_best(tmp_path):
    own, others = tmp_path / "best_epoch_1.pth", tmp_path / "other" / "best_epoch_1.pth"
    others.parent.mkdir()
    own.touch()
    others.touch()
    paths = {"best_ckpt": str(own), "best_ckpt_a": str(others), "best_ckpt_b": str(others.parent)}
    meta = {"dataset_meta": {"img_path": str(own), "num_keypoints": 48}}
    torch.save({"state_dict": {}, "meta": meta, "message_hub": {"runtime_info": paths}}, tmp_path / "a.pth")
    loaded = load_for_us(tmp_path / "a.pth")
    assert loaded["message_hub"]["runtime_info"] == {"best_ckpt": str(own)}
    assert loaded["meta"]["dataset_meta"] == {"num_keypoints": 48}


@pytest.mark.parametrize("absent", [["test_dataloader"], ["test_dataloader", "val_dataloader"]])
def test_a_config_with_no_test_set_still_saves_its_card(absent):
    config, checkpoint = Config.fromfile(REPO / "configs" / "rgbt_dog" / "teacher.py"), {"meta": {}}
    config.update(dict.fromkeys(absent))
    NetworkCardHook().before_save_checkpoint(SimpleNamespace(cfg=config), checkpoint)
    assert checkpoint["meta"][CARD_KEY]["input_size"] == [252, 252]


def test_amp_without_a_gpu_is_one_line(monkeypatch):
    monkeypatch.setattr(scripts, "get_device", lambda: "cpu")
    monkeypatch.setattr(sys, "argv", ["train", "config.py", "--amp"])
    with pytest.raises(SystemExit, match="needs a CUDA GPU"):
        scripts.run_mmpose_tool("train")


def test_a_shipped_model_loads_by_its_name_or_its_files(tmp_path):
    by_name = CheckpointLoader.load_checkpoint("mmrgbtdog://accurate")
    by_file = CheckpointLoader.load_checkpoint(f"mmrgbtdog://{model_file('accurate').name}")
    assert by_name["meta"][CARD_KEY] == by_file["meta"][CARD_KEY]
    assert CheckpointLoader.load_checkpoint("mmrgbtdog://ssvm")["state_dict"]
    with pytest.raises(InputError, match="no such model is shipped"):
        CheckpointLoader.load_checkpoint("mmrgbtdog://accurate-00000000.pth")


@pytest.mark.parametrize(
    ("scheme", "table"),
    [
        ("torchvision", "get_torchvision_models"),
        ("open-mmlab", "get_external_models"),
        ("mmcls", "get_mmcls_models"),
    ],
)
def test_named_downloads_go_through_the_safe_loader(scheme, table, tmp_path, monkeypatch, capsys):
    """The files are already in torch's cache, so nothing is fetched."""
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setattr(
        checkpoint_module, table, lambda: {n: f"http://127.0.0.1/{n}.pth" for n in ("good", "bad")}
    )
    monkeypatch.setattr(torch.hub, "download_url_to_file", None)
    cache = tmp_path / "hub" / "checkpoints"
    cache.mkdir(parents=True)
    torch.save({"state_dict": {"backbone.w": torch.ones(1)}}, cache / "good.pth")
    torch.save({"w": Printer()}, cache / "bad.pth")
    assert list(load_for_us(f"{scheme}://good")["state_dict"].values()) == [1]
    with pytest.raises(InputError, match="never run"):
        load_for_us(f"{scheme}://bad")
    assert "code ran" not in capsys.readouterr().out


@pytest.mark.parametrize(("card", "imports"), [({CARD_KEY: {}}, []), ({}, ["mmrgbtdog.mm"])])
def test_an_inferencer_with_no_config_does_not_execute_the_one_in_our_checkpoint(tmp_path, card, imports):
    code = f"custom_imports = dict(imports={imports}); open({str(tmp_path / 'ran')!r}, 'w')"
    torch.save(
        {"meta": {"cfg": code} | card, "message_hub": {"runtime_info": {"cfg": code}}}, tmp_path / "a.pth"
    )
    with pytest.raises(ValueError, match="Cannot find the config"):
        Pose2DInferencer(None, str(tmp_path / "a.pth"), "cpu")
    assert not (tmp_path / "ran").exists()
