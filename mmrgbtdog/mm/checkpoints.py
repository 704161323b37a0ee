"""Making MMEngine's checkpoints safe to load, and readable by `predict` without their config."""

import json
from pathlib import Path
from typing import Any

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
    checkpoint = read_checkpoint(Path(filename).expanduser(), map_location, HistoryBuffer)
    # `Runner.resume` would execute this entry as Python.
    checkpoint.get("meta", {}).pop("config", None)
    # Restoring a history stores its pickled statistics, which were read as None, over the real ones.
    HistoryBuffer()._statistics_methods.update(
        {name: getattr(HistoryBuffer, name) for name in ("min", "max", "mean", "current")}
    )
    return checkpoint


@HOOKS.register_module()
class NetworkCardHook(Hook):
    """Adds a description of the network, in plain values, to each checkpoint."""

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        config = runner.cfg.to_dict()
        model = config["model"]
        steps = {step["type"]: step for step in config["test_dataloader"]["dataset"]["pipeline"]}
        card = {
            "format": FORMAT_VERSION,
            "model": model,
            "input_size": steps.get("CropDog", {}).get("input_size"),
            "padding": steps.get("GetBBoxCenterScale", {}).get("padding", BOX_PADDING),
        }
        checkpoint["meta"][CARD_KEY] = json.loads(json.dumps(card, default=str))
