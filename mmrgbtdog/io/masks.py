"""Silhouettes as COCO run lengths, and part maps as palette PNGs."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image
from pycocotools import mask as coco_mask

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.images import MAX_PIXELS, open_image

_POLYGON_REACH = 10  # in sides of the photo


def box_of(silhouette: np.ndarray) -> np.ndarray:
    """x, y, width and height of an (H, W) boolean mask; zeros if it is empty."""
    return np.array(cv2.boundingRect(silhouette.astype(np.uint8)), float)


def encode_silhouette(mask: np.ndarray) -> dict[str, Any]:
    """An (H, W) boolean mask as compressed RLE that JSON can hold."""
    rle = coco_mask.encode(np.asfortranarray(mask, dtype=np.uint8))
    return {"size": list(mask.shape), "counts": rle["counts"].decode("ascii")}


def decode_silhouette(segmentation: Any, height: int, width: int) -> np.ndarray:
    """An (H, W) boolean mask from any of COCO's forms: polygons, plain RLE or compressed RLE.

    A damaged one raises `ValueError`. pycocotools trusts its input, and would crash or return stray memory.
    """
    if isinstance(segmentation, list):
        corners = np.concatenate(segmentation, dtype=float)
        if not (np.abs(corners) < _POLYGON_REACH * max(height, width)).all():
            raise ValueError("a polygon reaches far outside the photo")
        rle = coco_mask.merge(coco_mask.frPyObjects(segmentation, height, width))
    else:
        counts, (height, width) = segmentation["counts"], segmentation["size"]
        runs = counts if isinstance(counts, list) else _unpack_runs(counts)
        if min(*runs, height, width) < 0 or not sum(runs) == height * width <= MAX_PIXELS:
            raise ValueError("the run lengths do not fill the mask")
        rle = coco_mask.frPyObjects({"counts": runs, "size": [height, width]}, height, width)
    return np.ascontiguousarray(coco_mask.decode(rle), dtype=bool)


def _unpack_runs(counts: str | bytes) -> list[int]:
    """Signed numbers, five bits a character; from the fourth on, each adds to the run two before it."""
    runs: list[int] = []
    value = shift = 0
    for code in counts.encode() if isinstance(counts, str) else counts:
        digit = code - ord("0")
        if not 0 <= digit < 64 or shift > 30:
            raise ValueError("the run lengths are not COCO's")
        value, shift = value | (digit & 31) << shift, shift + 5
        if digit < 32:
            runs.append(value - (digit >> 4 << shift) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def write_part_map(path: Path, labels: np.ndarray) -> None:
    """Write (H, W) uint8 labels as a palette PNG."""
    image = Image.fromarray(labels)
    image.putpalette(bytes(channel for colour in schema.PART_PALETTE for channel in colour))
    with atomic_path(path) as partial:
        image.save(partial)


def fold_eyes(labels: np.ndarray) -> np.ndarray:
    """Rendered labels as uint8 part labels, with the eyes counted as head."""
    return np.array(schema.FOLD_EYES, np.uint8)[labels]


def read_part_map(path: Path) -> np.ndarray:
    """(H, W) uint8 labels, with the eyes folded into the head."""
    with open_image(path) as image:
        mode, labels = image.mode, np.asarray(image)
    if mode not in ("P", "L") or np.any(
        (labels >= len(schema.RENDERED_PARTS)) & (labels < schema.UNKNOWN_PART)
    ):
        raise InputError(f"{path}: not a part map. It must be a palette PNG of part labels.")
    return fold_eyes(labels)
