"""Holding photos out by name, so that every tool holds out the same ones."""

import zlib
from pathlib import Path


def three_way_split(photo: Path) -> str:
    """`val` for a fifth of all names, `test` for another, and `train` for the rest."""
    return ("val", "test", "train", "train", "train")[zlib.crc32(photo.name.encode()) % 5]


def is_validation(photo: Path) -> bool:
    return three_way_split(photo) == "val"
