"""Two CPU processes on the loopback interface. They are forked, to spare each its import of MMPose."""

import multiprocessing
import os
import socket
import sys
import zlib

import pytest
import torch
from mmengine import Config
from mmengine.hooks import Hook
from mmpose.registry import HOOKS
from torch.distributed.launcher import LaunchConfig, elastic_launch
from toy_dogs import REPO

from mmrgbtdog.mm.scripts import run_mmpose_tool
from mmrgbtdog.predict.network import DogNetwork


@HOOKS.register_module(force=True)
class RecordingHook(Hook):
    def before_train(self, runner):
        self.crops = []

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        self.crops += [zlib.crc32(crop.contiguous().numpy()) for crop in data_batch["inputs"]]

    def after_train(self, runner):
        weights = torch.cat([weight.flatten() for weight in runner.model.parameters()])
        pck = float(runner.message_hub.get_scalar("val/dog/PCK").current())
        torch.save((self.crops, weights, pck), f"{runner.work_dir}/rank{runner.rank}.pt")


def write_config(folder):
    config = Config.fromfile(REPO / "configs" / "rgbt_dog" / "paper.py")
    config.model.backbone.channels = 8
    config.model.head.update(in_channels=8, channels=8, depth=1, stacks=1)
    # With no augmentation, only the scenes can make two crops differ.
    crop = [
        {"type": "SampleDogScene"},
        {"type": "RenderDogScene", "size": 64},
        {"type": "GetBBoxCenterScale"},
        {"type": "CropDog", "input_size": (32, 32)},
    ]
    targets = [{"type": "GenerateTarget", "encoder": {"type": "DogTargets"}}, {"type": "PackPoseInputs"}]
    for split, rest in (("train", targets), ("val", [config.pack_for_scoring])):
        dataset = {"type": "SynthDataset", "length": 4, "pipeline": crop + rest}
        config[f"{split}_dataloader"].update(batch_size=2, num_workers=0, persistent_workers=False)
        config[f"{split}_dataloader"].dataset = dataset
    config.update(test_dataloader=None, test_cfg=None, test_evaluator=None, log_level="ERROR")
    config.train_cfg.update(max_epochs=2, val_interval=2)
    config.custom_hooks.append({"type": "RecordingHook"})
    config.env_cfg.dist_cfg.timeout = 120
    config.dump(folder / "tiny.py")


def train(folder, launcher, environment):
    os.environ.update(environment, GLOO_SOCKET_IFNAME=socket.if_indextoname(1))
    torch.set_num_threads(1)
    sys.argv = ["train", str(folder / "tiny.py"), "--work-dir", str(folder), "--launcher", launcher]
    run_mmpose_tool("train")


def launch_as_torchrun(folder, port):
    """Through the agent that the `torchrun` command starts."""
    options = {"rdzv_backend": "static", "rdzv_endpoint": f"127.0.0.1:{port}", "rdzv_configs": {"rank": 0}}
    agent = LaunchConfig(
        1, 1, 2, run_id="test", max_restarts=0, start_method="fork", local_addr="127.0.0.1", **options
    )
    elastic_launch(agent, train)(folder, "pytorch", {})


def launch_as_srun(folder, port):
    scontrol = folder / "scontrol"
    scontrol.write_text(
        '#!/bin/sh\n[ "$*" = "show hostname node[1-2]" ] && printf "127.0.0.1\\n127.0.0.1\\n"\n'
    )
    scontrol.chmod(0o755)
    job = {"SLURM_NTASKS": "2", "SLURM_NODELIST": "node[1-2]", "SLURM_LOCALID": "0", "MASTER_PORT": str(port)}
    job["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    fork = multiprocessing.get_context("fork")
    tasks = [fork.Process(target=train, args=(folder, "slurm", job | {"SLURM_PROCID": n})) for n in "01"]
    for task in tasks:
        task.start()
    for task in tasks:
        task.join()
    assert [task.exitcode for task in tasks] == [0, 0]


@pytest.mark.parametrize("launch", [launch_as_torchrun, launch_as_srun])
def test_two_processes_see_different_renders_and_end_with_one_model(launch, tmp_path, monkeypatch):
    monkeypatch.delenv("MASTER_ADDR", raising=False)
    write_config(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch(tmp_path, port)
    (crops, weights, pck), (other_crops, other_weights, other_pck) = (
        torch.load(tmp_path / f"rank{rank}.pt") for rank in (0, 1)
    )
    assert len(crops) == len(other_crops) == 4
    assert len({*crops, *other_crops}) == 8
    assert torch.equal(weights, other_weights)
    assert pck == other_pck
    assert DogNetwork(tmp_path / "epoch_2.pth", "cpu").recipe.trained_parts
