import gc
import os
import shutil
import time

import pytest
from hypothesis import settings
from toy_dogs import REPO, toy_config, write_stanford_extra

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# A forked child that collects an earlier test's ONNX Runtime session waits for ever on its threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=gc.collect)


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which are not part of the repository."""
    folder = REPO.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder


@pytest.fixture
def faults(shared_data):
    """Gives the folder of a numbered case, among inputs modelled on public bug reports."""
    if not (shared_data.parent / "faults").is_dir():
        pytest.skip("the reported files are not here")
    return lambda number: next((shared_data.parent / "faults").glob(f"{number:02}-*"))


@pytest.fixture
def set_zone():
    """Gives a function that sets this computer's time zone."""
    with pytest.MonkeyPatch.context() as patch:
        yield lambda name: (patch.setenv("TZ", name), time.tzset())
    time.tzset()


@pytest.fixture(scope="session")
def toy_set(tmp_path_factory):
    """A folder in StanfordExtra's layout, and its entries."""
    folder = tmp_path_factory.mktemp("toy")
    return folder, write_stanford_extra(folder)


@pytest.fixture(scope="session")
def toy_run(toy_set, tmp_path_factory):
    """The paper's config at a toy size, trained until it reads the toy set: config and checkpoint paths."""
    from mmengine.runner import Runner

    work_dir = tmp_path_factory.mktemp("run")
    config = toy_config("paper", toy_set[0], work_dir)
    config.model.backbone.channels = 32
    config.model.head.update(in_channels=32, channels=32, depth=2, keypoint_loss="cross_entropy")
    config.model.head.update(part_weight=3.0, unknown_weight=1.0)
    config.model.test_cfg = {"flip_test": False}
    for loader in (config.train_dataloader, config.val_dataloader, config.test_dataloader):
        steps = [step for step in loader.dataset.pipeline if step["type"] not in ("FlipDog", "BlurHueNoise")]
        loader.dataset.pipeline = [
            dict(s, input_size=(64, 64)) if s["type"] == "CropDog" else s for s in steps
        ]
    config.optim_wrapper.optimizer = {"type": "Adam", "lr": 0.01}
    config.train_cfg.update(max_epochs=30, val_interval=30)
    config.default_hooks.checkpoint.interval = 30
    config.dump(work_dir / "toy.py")
    Runner.from_cfg(config).train()
    return work_dir / "toy.py", work_dir / "epoch_30.pth"


@pytest.fixture(scope="session")
def tiny_dino(tmp_path_factory):
    """The folder of a two-layer, eight-channel DINOv2 with random weights."""
    from transformers import Dinov2Config, Dinov2Model

    folder = tmp_path_factory.mktemp("dino")
    config = Dinov2Config(hidden_size=8, num_hidden_layers=2, num_attention_heads=1, image_size=28)
    Dinov2Model(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def _user_files(tmp_path_factory):
    from user_files import write_user_files

    folder = tmp_path_factory.mktemp("user")
    write_user_files(folder)
    return folder


@pytest.fixture
def user_folder(_user_files, tmp_path, monkeypatch):
    """The working folder, with its own copy of `user_files`, and the repository's configs and models."""
    folder = shutil.copytree(_user_files, tmp_path / "user")
    for name in ("configs", "mmrgbtdog/zoo"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(REPO / name)
    monkeypatch.chdir(folder)
    return folder
