"""From a training run's weights to published ones, as in MMPose's zoo."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from mmrgbtdog.errors import InputError
from mmrgbtdog.export import export_checkpoint
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.io.links import link_target
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.nets.crop_model import NeedsMMPose
from mmrgbtdog.nets.dino import DEFAULT_ENCODER
from mmrgbtdog.nets.hub import REVISIONS
from mmrgbtdog.nets.onnx_export import leave_out
from mmrgbtdog.nets.recipe import CARD_KEY
from mmrgbtdog.zoo import HASH_DIGITS, ZOO, name_of
from mmrgbtdog.zoo.metafiles import read_figures, record_weights


def publish(
    weights: str | Path, out: str | Path, results: str | Path | None = None, onnx: str | Path | None = None
) -> list[Path]:
    """Write `weights` as `<out's name>-<hash>`, make `out` a link to that, and list the files written.

    A checkpoint is cut down to half-precision tensors and plain values, and a photo network or a detector
    gets an ONNX twin, without any weights that the hub holds; `onnx` is a twin made some other way. An `out`
    that ends in `.onnx` gets the twin alone. An `.npz` or `.onnx` file is kept
    as it is. In the package's own zoo, the model's earlier files go, and its metafile gets the new
    file and the figures in `results`, from `tools/test.py --out`.
    """
    weights, out = Path(weights), Path(out)
    for path in filter(None, (weights, onnx)):
        if not Path(path).is_file():
            raise InputError(f"{path}: no such file. Check its name and folder.")
    if out.is_dir() or (weights.suffix in (".npz", ".onnx") and out.suffix != weights.suffix):
        raise InputError(f"{out}: give the name of a file, such as {out.stem or 'model'}{weights.suffix}.")
    link = out.with_stem(name_of(out))
    if link != out and link.exists() and not link.is_symlink() and link_target(link) == link:
        raise InputError(f"{out}: its ending reads as a hash, so it would replace {link}. Give another name.")
    figures = read_figures(Path(results)) if results else None

    with TemporaryDirectory() as folder:
        if weights.suffix in (".npz", ".onnx"):
            files = {out.suffix: weights}
        else:
            files = {out.suffix: _slim(weights, Path(folder, "weights.pth"))}
            twin = Path(onnx) if onnx else _twin(files[out.suffix])
            files |= {".onnx": twin} if twin else {}
            if out.suffix == ".onnx" and not twin:
                raise InputError(f"{weights}: it has no ONNX twin. Give a name that ends in .pth.")
        stem = f"{name_of(out)}-{digest(files[out.suffix])[:HASH_DIGITS]}"
        written = [out.with_name(stem + suffix) for suffix in files]
        for source, target in zip(files.values(), written, strict=True):
            with atomic_path(target) as partial:
                shutil.copyfile(source, partial)
    with atomic_path(link) as partial:
        try:
            partial.symlink_to(written[0].name)
        except OSError:  # Windows allows links only with a privilege. In the zoo, Git takes the name for one.
            if out.parent.samefile(ZOO):
                partial.write_text(written[0].name)
            else:
                shutil.copyfile(written[0], partial)

    if out.parent.samefile(ZOO):
        for earlier in list(_weight_files(out.parent, name_of(out))):
            if earlier not in (link, *written):
                earlier.unlink()
        written += record_weights(written[0], figures)
    return written


def _slim(path: Path, out: Path) -> Path:
    checkpoint = read_checkpoint(path)
    if not isinstance(checkpoint.get("state_dict"), dict):
        raise InputError(f"{path}: it holds no weights. Use a checkpoint that tools/train.py wrote.")
    # Biases and batch norm's statistics are few, and a variance can overflow half precision.
    weights = {
        key: (weight.half() if weight.is_floating_point() and weight.ndim > 1 else weight)
        .contiguous()
        .clone()
        for key, weight in checkpoint["state_dict"].items()
    }
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise InputError(f"{path}: its weights are too large or NaN. Use an epoch before training diverged.")
    meta = {
        key: value for key, value in checkpoint.get("meta", {}).items() if key in (CARD_KEY, "dataset_meta")
    }
    # Given a path, torch would write the file's name into it.
    with out.open("wb") as file:
        torch.save({"meta": _plain(meta), "state_dict": weights}, file)
    return out


def _plain(value: Any) -> Any:
    """With lists for arrays, which a plain `torch.load` refuses. Keys stay as they are, unlike in JSON."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return json.loads(json.dumps(value, default=lambda array: array.tolist()))


def _twin(slim: Path) -> Path | None:
    model, twin = read_checkpoint(slim)["meta"].get(CARD_KEY, {}).get("model", {}), slim.with_suffix(".onnx")
    backbone = model.get("backbone", {})
    encoder = backbone.get("name", DEFAULT_ENCODER) if backbone.get("type") == "DinoEncoder" else None
    if not (backbone or model.get("type") == "DogDetector") or (encoder and encoder not in REVISIONS):
        return None
    try:
        export_checkpoint(slim, twin)
    except NeedsMMPose:
        return None
    if encoder:
        leave_out(twin, encoder)
    return twin


def _weight_files(folder: Path, name: str) -> Iterator[Path]:
    return (
        path
        for path in folder.iterdir()
        if name_of(path) == name and path.suffix in (".pth", ".onnx", ".npz")
    )
