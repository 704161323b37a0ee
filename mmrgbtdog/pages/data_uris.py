"""Files and pictures as `data:` addresses, so that the page needs nothing beside it."""

import base64
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from mmrgbtdog.io.resizing import shrink_to_fit


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def csv_uri(path: Path) -> str:
    return data_uri("text/csv;charset=utf-8", path.read_bytes())


def png_uri(rgba: np.ndarray) -> str:
    Image.fromarray(rgba.astype(np.uint8)).save(encoded := BytesIO(), "PNG")
    return data_uri("image/png", encoded.getvalue())


def photo_uri(rgb: np.ndarray, quality: int, pixels: int | None = None) -> str:
    """With a longer side of at most `pixels`."""
    shown = shrink_to_fit(rgb, pixels) if pixels else rgb
    Image.fromarray(shown).save(encoded := BytesIO(), "WEBP", quality=quality, method=2)
    return data_uri("image/webp", encoded.getvalue())
