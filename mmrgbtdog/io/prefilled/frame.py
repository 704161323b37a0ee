"""A PNG that records the keypoints that a model gave it. The record goes wherever a tool copies the file."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.images import open_image

FORMAT_VERSION = 1
DESCRIPTION = "model-labelled by mmrgbtdog frames"
_KEY = "mmrgbtdog"


@dataclass(frozen=True)
class PrefilledFrame:
    name: str  # its path under the project's folder
    video: str  # the file's name
    time_s: float
    size: tuple[int, ...]  # width, height
    names: tuple[str, ...]  # K keypoints
    boxes_xyxy: np.ndarray  # (dogs, 4)
    keypoints: np.ndarray  # (dogs, K, 2), all inside the frame
    shown: np.ndarray  # (dogs, K) whether the model takes the point to be in view
    descriptor: np.ndarray  # for picking later frames that are unlike this one

    @property
    def labels(self) -> np.ndarray:
        """The keypoints that are filled in, and NaN for the rest."""
        return np.where(self.shown[..., None], self.keypoints, np.nan)


def write_frame(path: Path, rgb: np.ndarray, frame: PrefilledFrame) -> None:
    record, text = {"format": FORMAT_VERSION, **vars(frame)}, PngInfo()
    text.add_text(_KEY, json.dumps(record, default=lambda array: array.tolist()))
    with atomic_path(path) as partial:
        Image.fromarray(rgb).save(partial, pnginfo=text, compress_level=3)


def read_frame(path: Path) -> PrefilledFrame | None:
    """The record in a picture, or None if it has none that is sound."""
    with open_image(path) as image:
        text = image.info.get(_KEY, "")
    try:
        record = json.loads(text)
        version, names = record["format"], tuple(map(str, record["names"]))
        boxes = np.array(record["boxes_xyxy"], float).reshape(-1, 4)
        frame = PrefilledFrame(
            str(record["name"]),
            str(record["video"]),
            float(record["time_s"]),
            tuple(record["size"]),
            names,
            boxes,
            np.array(record["keypoints"], float).reshape(len(boxes), len(names), 2),
            np.array(record["shown"], bool).reshape(len(boxes), len(names)),
            np.array(record["descriptor"], float),
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    check_format(path, "a frame to label", version, FORMAT_VERSION)
    return frame
