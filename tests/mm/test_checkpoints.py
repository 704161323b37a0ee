import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from types import SimpleNamespace

import pytest
import torch
from mmengine import Config
from mmengine.runner import CheckpointLoader
from toy_dogs import REPO

from mmrgbtdog.errors import InputError
from mmrgbtdog.mm import scripts
from mmrgbtdog.mm.checkpoints import NetworkCardHook
from mmrgbtdog.nets.recipe import CARD_KEY


class Printer:
    def __reduce__(self):
        return print, ("code ran",)


def test_a_checkpoint_from_a_url_runs_no_code_either(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    torch.save({"w": torch.ones(1)}, tmp_path / "good.pth")
    torch.save({"w": Printer()}, tmp_path / "bad.pth")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        assert CheckpointLoader.load_checkpoint(f"{url}/good.pth")["w"] == 1
        with pytest.raises(InputError, match="never run"):
            CheckpointLoader.load_checkpoint(f"{url}/bad.pth")
        server.shutdown()
    assert "code ran" not in capsys.readouterr().out


def test_a_checkpoint_names_nothing_to_delete_or_open_but_its_own_runs_best(tmp_path):
    own, others = tmp_path / "best_epoch_1.pth", tmp_path / "other" / "best_epoch_1.pth"
    others.parent.mkdir()
    own.touch()
    others.touch()
    paths = {"best_ckpt": str(own), "best_ckpt_a": str(others), "best_ckpt_b": str(others.parent)}
    meta = {"dataset_meta": {"img_path": str(own), "num_keypoints": 48}}
    torch.save({"meta": meta, "message_hub": {"runtime_info": paths}}, tmp_path / "a.pth")
    loaded = CheckpointLoader.load_checkpoint(str(tmp_path / "a.pth"))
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
