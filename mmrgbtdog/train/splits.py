"""Holding photos out by name, so that every tool holds out the same ones."""

import zlib
from pathlib import Path

from mmrgbtdog.io.images import find_photos


def three_way_split(photo: Path) -> str:
    """`val` for a fifth of all names, `test` for another, and `train` for the rest."""
    return ("val", "test", "train", "train", "train")[zlib.crc32(photo.name.encode()) % 5]


def is_validation(photo: Path) -> bool:
    return three_way_split(photo) == "val"


def training_photos(folder: Path) -> list[Path]:
    """Those of a folder that are not for validation."""
    return [photo for photo in find_photos(folder) if not is_validation(photo)]
