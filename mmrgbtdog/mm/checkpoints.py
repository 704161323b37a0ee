"""Making our checkpoints safe to load in MMEngine, and readable by `predict` without their config."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from mmengine import Config
from mmengine.hooks import Hook
from mmengine.logging import HistoryBuffer
from mmengine.runner import Runner
from mmpose.registry import HOOKS

from mmrgbtdog.depth.checkpoint import detector_arrays, load_detector
from mmrgbtdog.depth.ssvm.detector import SegmentDetector
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.nets.crop import BOX_PADDING
from mmrgbtdog.nets.recipe import CARD_KEY, FORMAT_VERSION
from mmrgbtdog.zoo import SCHEME, shipped


def detector_tensors(detector: SegmentDetector) -> dict[str, torch.Tensor]:
    return {key: torch.tensor(array) for key, array in detector_arrays(detector).items()}


def load_safely(path: Path, map_location: Any = None) -> dict:
    """A checkpoint, or a kennel SSVM's `.npz` as one, with nothing in it run now or by MMEngine later."""
    if path.suffix.lower() == ".npz":
        return {"state_dict": detector_tensors(load_detector(path)), "meta": {}}
    checkpoint = _disarmed(read_checkpoint(path, map_location, HistoryBuffer), path.parent)
    # Restoring a history stores its pickled statistics, which were read as None, over the real ones.
    HistoryBuffer()._statistics_methods.update(
        {name: getattr(HistoryBuffer, name) for name in ("min", "max", "mean", "current")}
    )
    return checkpoint


def load_from_zoo(filename: str, map_location: Any = None) -> dict:
    """`mmrgbtdog://fast` is today's model of that name, and `mmrgbtdog://fast-0123abcd.pth` one file."""
    asked = filename.removeprefix(SCHEME)
    for name, file in (shipped(".npz") | shipped(".pth")).items():
        if asked in (name, file.name):
            return load_safely(file, map_location)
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
