"""Making MMEngine's checkpoints safe to load, and readable by `predict` without their config."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import torch
from mmengine.hooks import Hook
from mmengine.logging import HistoryBuffer
from mmengine.runner import CheckpointLoader, Runner
from mmpose.registry import HOOKS

from mmrgbtdog.crop import BOX_PADDING
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.predict.network import CARD_KEY, FORMAT_VERSION


@CheckpointLoader.register_scheme(prefixes="", force=True)
def load_from_local(filename: str, map_location: Any = None) -> dict:
    """MMEngine's own loader fails on its own checkpoints since torch 2.6."""
    path = Path(filename).expanduser()
    checkpoint = read_checkpoint(path, map_location, HistoryBuffer)
    meta = checkpoint.get("meta") or {}
    # `Runner.resume` would execute this entry as Python.
    meta.pop("config", None)
    # `inference_topdown` would open or fetch this in place of the user's photo.
    (meta.get("dataset_meta") or {}).pop("img_path", None)
    _forget_foreign_paths(checkpoint.get("message_hub", {}).get("runtime_info", {}), path.parent)
    # Restoring a history stores its pickled statistics, which were read as None, over the real ones.
    HistoryBuffer()._statistics_methods.update(
        {name: getattr(HistoryBuffer, name) for name in ("min", "max", "mean", "current")}
    )
    return checkpoint


@CheckpointLoader.register_scheme(prefixes=("http://", "https://"), force=True)
def load_from_http(filename: str, map_location: Any = None) -> dict:
    """MMEngine's own loader unpickles a download unchecked. This one keeps it in the same place."""
    copy = Path(torch.hub.get_dir(), "checkpoints", Path(urlparse(filename).path).name)
    if not copy.is_file():
        copy.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(filename, str(copy))
    return load_from_local(str(copy), map_location)


def _forget_foreign_paths(runtime_info: dict, folder: Path) -> None:
    """After a resume, `CheckpointHook` deletes whatever file or folder is named as the best so far."""
    for key in [key for key in runtime_info if key.startswith("best_ckpt")]:
        best = Path(str(runtime_info[key]))
        if not (best.match("best_*.pth") and best.is_file() and best.parent.samefile(folder)):
            del runtime_info[key]


def _typed_entries(config: Any) -> Iterator[dict]:
    """Every entry with a `type`, however deeply datasets and pipelines are nested."""
    if isinstance(config, dict):
        if "type" in config:
            yield config
        config = list(config.values())
    if isinstance(config, list | tuple):
        for part in config:
            yield from _typed_entries(part)


@HOOKS.register_module()
class NetworkCardHook(Hook):
    """Adds a description of the network, in plain values, to each checkpoint."""

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        config = runner.cfg.to_dict()
        loader = config.get("test_dataloader") or config.get("val_dataloader") or config["train_dataloader"]
        steps = {step["type"]: step for step in _typed_entries(loader)}
        card = {
            "format": FORMAT_VERSION,
            "model": config["model"],
            "input_size": steps.get("CropDog", {}).get("input_size"),
            "padding": steps.get("GetBBoxCenterScale", {}).get("padding", BOX_PADDING),
        }
        checkpoint["meta"][CARD_KEY] = json.loads(json.dumps(card, default=str))
