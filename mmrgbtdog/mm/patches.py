"""Every change that the plugin makes to OpenMMLab's own code.

Each keeps the signature of what it wraps, and passes on unchanged any call that is not about our models.
"""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import torch
from mmengine.fileio import get_local_path
from mmengine.runner import CheckpointLoader
from mmengine.runner import checkpoint as stock_loaders
from mmpose.apis.inferencers import Pose2DInferencer

from mmrgbtdog.io.links import link_target
from mmrgbtdog.mm import inferencer
from mmrgbtdog.mm.checkpoints import load_from_zoo, load_safely
from mmrgbtdog.mm.ownership import is_our_file, loading_for_us
from mmrgbtdog.zoo import SCHEME


def _wrap(owner: object, name: str, wrapper: Callable) -> Callable:
    """Replace `owner.name` by `wrapper`, which gets the original as its first argument."""
    stock = getattr(owner, name)

    @wraps(stock)
    def wrapped(*arguments: Any, **options: Any) -> Any:
        return wrapper(stock, *arguments, **options)

    setattr(owner, name, wrapped)
    return wrapped


def _is_for_us(path: Path) -> bool:
    return loading_for_us() or is_our_file(path)


def _load_from_local(stock: Callable, filename: str, map_location: Any) -> dict:
    """Since torch 2.6, MMEngine's loader fails on the checkpoints that its Runner writes."""
    path = link_target(Path(filename).expanduser())
    return load_safely(path, map_location) if _is_for_us(path) else stock(filename, map_location)


def _load_from_ceph(
    stock: Callable, filename: str, map_location: Any = None, backend: str = "petrel"
) -> dict:
    with get_local_path(filename, {"backend": backend}) as copy:
        if _is_for_us(Path(copy)):
            return load_safely(Path(copy), map_location)
        return torch.load(copy, map_location=map_location)  # as `stock` would, after a second download


def _load_url(
    stock: Callable,
    url: str,
    model_dir: str | None = None,
    map_location: Any = None,
    progress: bool = True,
    **options: Any,
) -> dict:
    """The last step of http://, torchvision://, open-mmlab:// and mmcls://. It unpickles unchecked."""
    folder = model_dir or Path(torch.hub.get_dir(), "checkpoints")
    copy = Path(folder, os.path.basename(urlparse(url).path))  # where `stock` will find it
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        print(f'Downloading: "{url}" to {copy}')
        torch.hub.download_url_to_file(url, str(copy), progress=progress)
    if _is_for_us(copy):
        return load_safely(copy, map_location)
    return stock(url, model_dir, map_location, progress, **options)


def _wrap_loader(name: str, wrapper: Callable) -> None:
    """Also under each prefix that has it, which leaves a loader that a user has registered in place."""
    stock, wrapped = getattr(stock_loaders, name), _wrap(stock_loaders, name, wrapper)
    prefixes = [prefix for prefix, loader in CheckpointLoader._schemes.items() if loader is stock]
    CheckpointLoader.register_scheme(prefixes, wrapped, force=True)


def _for_our_datasets(ours: Callable) -> Callable:
    def wrapper(stock: Callable, self: Pose2DInferencer, *arguments: Any, **options: Any) -> Any:
        if inferencer.has_our_dataset(self):
            return ours(stock, self, *arguments, **options)
        return stock(self, *arguments, **options)

    return wrapper


CheckpointLoader.register_scheme(SCHEME, load_from_zoo)
_wrap_loader("load_from_local", _load_from_local)
_wrap_loader("load_from_ceph", _load_from_ceph)
_wrap(stock_loaders, "load_url", _load_url)

# `MMPoseInferencer` builds this class by name, and offers no hook.
_wrap(Pose2DInferencer, "_load_model_from_metafile", inferencer.load_model_from_metafile)
_wrap(Pose2DInferencer, "_init_detector", _for_our_datasets(inferencer.init_detector))
_wrap(Pose2DInferencer, "preprocess", _for_our_datasets(inferencer.preprocess))
_wrap(Pose2DInferencer, "forward", _for_our_datasets(inferencer.forward))
