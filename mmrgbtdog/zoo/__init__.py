"""Shipped weights and their cards, and the way from a model's name to its files.

A published file is `<name>-<hash><suffix>`. The name outlives retraining; the hash does not.
"""

import re
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.links import link_target

ZOO = Path(__file__).parent
HASH_DIGITS = 8
TRAINED_STEM = "model"  # of the files that `train` writes
SCHEME = "mmrgbtdog://"  # before a name, wherever MMEngine takes a checkpoint


def name_of(path: Path) -> str:
    """`fast` for `fast-0123abcd.pth`, `fast.onnx` and the like."""
    return re.sub(f"-[0-9a-f]{{{HASH_DIGITS}}}$", "", path.stem)


def shipped(suffix: str = ".pth") -> dict[str, Path]:
    """The shipped files of one kind, by their model's name."""
    # A hashed file sorts before the link that bears its plain name, and so comes last here and wins.
    return {name_of(path): path for path in sorted(ZOO.glob(f"*{suffix}"), reverse=True)}


def model_file(model: str | Path, suffix: str = ".pth") -> Path:
    """The file that a user means by `model`: a shipped model's name, a folder from `train`, or a path."""
    files = shipped(suffix)
    path = files.get(str(model), Path(model))
    if path.is_dir() and not (path := path / f"{TRAINED_STEM}{suffix}").is_file():
        raise InputError(f"{model}: it holds no {path.name}. Give the folder that `mmrgbtdog train` wrote.")
    if not path.suffix and not path.exists():
        raise InputError(
            f"There is no model {str(model)!r}. Use {', '.join(sorted(files))} or a checkpoint's path."
        )
    return link_target(path)
