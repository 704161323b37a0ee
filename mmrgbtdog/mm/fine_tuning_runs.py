"""The config of `mmrgbtdog train`, which is configs/_base_/fine_tune.py filled in, and a quiet run of it."""

from collections.abc import Sequence
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any
from uuid import uuid4

from mmengine import Config
from mmengine.hooks import Hook
from mmengine.runner import Runner, find_latest_checkpoint
from tqdm import tqdm

import mmrgbtdog.mm
from mmrgbtdog.zoo import SCHEME, model_file

_PACKAGE = Path(mmrgbtdog.__file__).parent
_RUNNER_KEYS = (
    *("default_scope", "custom_imports", "data_mode", "dataset_type", "model", "load_from", "randomness"),
    *("train_dataloader", "train_cfg", "optim_wrapper", "param_scheduler"),
    *("test_dataloader", "test_cfg", "test_evaluator"),
    *("default_hooks", "custom_hooks", "log_processor", "visualizer", "env_cfg", "model_wrapper_cfg"),
)


def _stock_config(name: str) -> dict[str, Any]:
    """An install has the configs inside the package, for `mim`, and a checkout beside it."""
    installed = _PACKAGE / ".mim/configs"
    return Config.fromfile(
        (installed if installed.is_dir() else _PACKAGE.parent / "configs") / name
    ).to_dict()


def own_config(model: str, keypoints: Sequence[str], labels: Path, steps: int) -> Config:
    """For training the shipped `model` on all of `labels`."""
    config = {
        key: value for key, value in _stock_config("_base_/fine_tune.py").items() if key in _RUNNER_KEYS
    }
    if model != "fast":
        stock = _stock_config(f"rgbt_dog/{model}.py")
        stock["model"]["head"]["doubt_weight"] = config["model"]["head"]["doubt_weight"]
        config["model"] = stock["model"]
        config["optim_wrapper"]["paramwise_cfg"]["custom_keys"]["backbone"] = {"lr_mult": 0}
        for loader in ("train_dataloader", "test_dataloader"):
            for step in config[loader]["dataset"]["pipeline"]:
                step |= {"input_size": stock["input_size"]} if "input_size" in step else {}
    config["model"]["head"]["own_keypoints"] = list(keypoints)
    for loader in ("train_dataloader", "test_dataloader"):
        config[loader]["dataset"] |= {"labels": str(labels), "keypoints": list(keypoints), "part": "all"}
    config["train_cfg"]["max_iters"], config["load_from"] = steps, SCHEME + model_file(model).name
    return Config(config)


class _ProgressHook(Hook):
    def __init__(self, bar: tqdm) -> None:
        self._bar = bar

    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        self._bar.update(runner.iter + 1 - self._bar.n)


def run_quietly(config: Config, work_dir: Path, title: str) -> Path:
    """Train, or go on from the last checkpoint in `work_dir`, and give the final one."""
    config, name = (
        config.copy(),
        uuid4().hex,
    )  # MMEngine shares a log and a visualizer among runs of one name.
    config.merge_from_dict({"work_dir": str(work_dir), "log_level": "ERROR"})
    config.merge_from_dict({"experiment_name": name, "visualizer.name": name})
    # MMEngine prints a few lines whatever the level of its log.
    with (
        redirect_stdout(StringIO()),
        tqdm(desc=title, total=config.train_cfg.max_iters, unit="step", disable=None) as bar,
    ):
        if find_latest_checkpoint(str(work_dir)):
            config.merge_from_dict({"resume": True, "load_from": None})
        runner = Runner.from_cfg(config)
        runner.model.backbone.requires_grad_(False)  # It never changes, but gradients would cost time.
        runner.register_hook(_ProgressHook(bar))
        runner.train()
    return Path(find_latest_checkpoint(str(work_dir)))
