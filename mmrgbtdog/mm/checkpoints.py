"""Making MMEngine's checkpoints safe to load, and readable by `predict` without their config."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import torch
from mmengine import Config
from mmengine.fileio import get_local_path
from mmengine.hooks import Hook
from mmengine.logging import HistoryBuffer
from mmengine.runner import CheckpointLoader, Runner
from mmengine.runner import checkpoint as mmengine_checkpoints
from mmpose.registry import HOOKS

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.nets.crop import BOX_PADDING
from mmrgbtdog.nets.recipe import CARD_KEY, FORMAT_VERSION
from mmrgbtdog.zoo import SCHEME, shipped


@CheckpointLoader.register_scheme(prefixes="", force=True)
def load_from_local(filename: str, map_location: Any = None) -> dict:
    """MMEngine's own loader fails on its own checkpoints since torch 2.6."""
    path = Path(filename).expanduser()
    checkpoint = _disarmed(read_checkpoint(path, map_location, HistoryBuffer), path.parent)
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


# MMEngine's loaders for torchvision://, open-mmlab:// and mmcls:// look up a URL and call this by name.
mmengine_checkpoints.load_from_http = load_from_http


@CheckpointLoader.register_scheme(prefixes=(r"(\S+\:)?s3://", r"(\S+\:)?petrel://"), force=True)
def load_from_ceph(filename: str, map_location: Any = None) -> dict:
    with get_local_path(filename, {"backend": "petrel"}) as copy:
        return load_from_local(str(copy), map_location)


@CheckpointLoader.register_scheme(prefixes=SCHEME)
def load_from_zoo(filename: str, map_location: Any = None) -> dict:
    """`mmrgbtdog://fast` is today's model of that name, and `mmrgbtdog://fast-0123abcd.pth` one file."""
    asked = filename.removeprefix(SCHEME)
    for name, file in (shipped(".npz") | shipped(".pth")).items():
        if asked in (name, file.name):
            return CheckpointLoader.load_checkpoint(str(file), map_location)
    raise InputError(f"{filename}: no such model is shipped. Use a name, such as {' or '.join(shipped())}.")


def _disarmed(checkpoint: dict, folder: Path) -> dict:
    """Without the entries that MMEngine would act on."""
    meta = checkpoint.get("meta") or {}
    runtime_info = checkpoint.get("message_hub", {}).get("runtime_info", {})
    # `Runner.resume`, and an inferencer that is given no config, would execute these as Python.
    for entries, key in ((meta, "config"), (meta, "cfg"), (runtime_info, "cfg")):
        entries.pop(key, None)
    # `inference_topdown` would open or fetch this in place of the user's photo.
    (meta.get("dataset_meta") or {}).pop("img_path", None)
    # After a resume, `CheckpointHook` deletes whatever file or folder is named as the best so far.
    for key in [key for key in runtime_info if key.startswith("best_ckpt")]:
        best = Path(str(runtime_info[key]))
        if not (best.match("best_*.pth") and best.is_file() and best.parent.samefile(folder)):
            del runtime_info[key]
    return checkpoint


def _typed_entries(config: Any) -> Iterator[dict]:
    """Every entry with a `type`, however deeply datasets and pipelines are nested."""
    if isinstance(config, dict):
        if "type" in config:
            yield config
        config = list(config.values())
    if isinstance(config, list | tuple):
        for part in config:
            yield from _typed_entries(part)


def network_card(settings: Config) -> dict[str, Any]:
    """A description of a config's network and crop, in plain values."""
    config = settings.to_dict()
    loader = config.get("test_dataloader") or config.get("val_dataloader") or config["train_dataloader"]
    steps = {step["type"]: step for step in _typed_entries(loader)}
    card = {
        "format": FORMAT_VERSION,
        "model": config["model"],
        "input_size": steps.get("CropDog", {}).get("input_size"),
        "padding": steps.get("GetBBoxCenterScale", {}).get("padding", BOX_PADDING),
    }
    return json.loads(json.dumps(card, default=str))


@HOOKS.register_module()
class NetworkCardHook(Hook):
    """Adds the `network_card` to each checkpoint."""

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        checkpoint["meta"][CARD_KEY] = network_card(runner.cfg)
