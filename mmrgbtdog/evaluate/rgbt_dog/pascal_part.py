"""PASCAL-Part's people-made masks, and the four coarse parts that they share with ours."""

from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from mmrgbtdog import schema
from mmrgbtdog.io.labels.dog import corners
from mmrgbtdog.io.labels.files import reading

# In this order, each is painted over those before it, since the published parts overlap.
COARSE_PARTS = ("background", "torso", "legs", "tail", "head")
_OURS = {
    "background": 0,
    "torso": 1,
    "neck": 1,
    "tail": 3,
    "head": 4,
    "left_ear": 4,
    "right_ear": 4,
    "nose": 4,
}
TO_COARSE = np.array([_OURS.get(part, 2) for part in schema.PARTS], np.uint8)


def _coarse(name: str) -> int:
    if name.endswith(("leg", "pa")):
        return COARSE_PARTS.index("legs")
    return _OURS.get(name, COARSE_PARTS.index("head"))


def read_pascal_part(path: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each dog's box and coarse part map. Its pixels that are in no part are unknown."""
    with reading(path, "a PASCAL-Part file"):
        dogs = []
        for animal in np.atleast_1d(loadmat(path, simplify_cells=True)["anno"]["objects"]):
            if animal["class"] == "dog":
                labels = np.where(animal["mask"], schema.UNKNOWN_PART, 0).astype(np.uint8)
                for part in sorted(np.atleast_1d(animal["parts"]), key=lambda p: _coarse(p["part_name"])):
                    labels[part["mask"] > 0] = _coarse(part["part_name"])
                dogs.append((corners(cv2.boundingRect(labels)), labels))
        return dogs
