"""Telling our models, configs and checkpoints from other people's, which the plugin leaves alone."""

import pickletools
import sys
import traceback
import zipfile
from pathlib import Path

from mmengine import Config, ConfigDict
from mmengine.infer import BaseInferencer
from mmengine.runner import Runner
from torch import nn

from mmrgbtdog.depth.checkpoint import VERSION_KEY as SSVM_KEY
from mmrgbtdog.nets.recipe import CARD_KEY

# These are on the stack whoever is loading.
_GO_BETWEENS = (__name__, "mmrgbtdog.mm.patches")


def is_ours(value: object) -> bool:
    """Whether it is a config that imports the plugin, a model with a part of ours, or runs either."""
    if isinstance(value, Config | ConfigDict):
        return "mmrgbtdog" in str(value.get("custom_imports"))
    if isinstance(value, Runner | BaseInferencer):
        return any(is_ours(vars(value).get(name)) for name in ("cfg", "model"))
    if isinstance(value, nn.Module) and hasattr(value, "_modules"):
        kinds = (kind for part in value.modules() for kind in type(part).__mro__)
        return any(kind.__module__.startswith("mmrgbtdog.") for kind in kinds)
    return False


def loading_for_us() -> bool:
    """Whether the checkpoint now being opened is for one of our models, configs or commands.

    A file that holds code need not say that it is ours, so its caller must decide. MMEngine tells a loader
    only the file's name, and its callers are imported by name in many places, so this reads the stack.
    """
    for frame, _ in traceback.walk_stack(sys._getframe()):
        module = frame.f_globals.get("__name__") or ""
        if module.startswith("mmrgbtdog.") and module not in _GO_BETWEENS:
            return True
        if module.startswith(("mmengine.", "mmpose.")) and any(map(is_ours, frame.f_locals.values())):
            return True
    return False


def is_our_file(path: Path) -> bool:
    """Whether it is a kennel SSVM, or holds our card or a config that imports the plugin. Nothing is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if f"{SSVM_KEY}.npy" in names:
                return True
            with archive.open(next(name for name in names if name.endswith("/data.pkl"))) as pickled:
                texts = (text for _, text, _ in pickletools.genops(pickled) if isinstance(text, str))
                return any(text in (CARD_KEY, SSVM_KEY) or "'mmrgbtdog.mm'" in text for text in texts)
    except Exception:  # MMEngine's own loader then says what is wrong with it.
        return False
