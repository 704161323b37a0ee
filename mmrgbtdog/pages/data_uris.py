"""Files and pictures as `data:` addresses, so that the page needs nothing beside it."""

import base64
from io import BytesIO

import numpy as np
from PIL import Image


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def png_uri(rgba: np.ndarray) -> str:
    Image.fromarray(rgba.astype(np.uint8)).save(encoded := BytesIO(), "PNG")
    return data_uri("image/png", encoded.getvalue())


def photo_uri(rgb: np.ndarray, quality: int) -> str:
    Image.fromarray(rgb).save(encoded := BytesIO(), "WEBP", quality=quality)
    return data_uri("image/webp", encoded.getvalue())
