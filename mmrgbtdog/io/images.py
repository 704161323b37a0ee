"""Photos, read as upright 8-bit RGB whatever the camera saved."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.folders import find_files

PHOTO_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif"),
    *(".tif", ".tiff", ".webp", ".avif", ".heic", ".heif"),
)
MAX_PIXELS = 150_000_000
Picture = str | PathLike | Image.Image | np.ndarray

register_heif_opener()


def find_photos(folder: Path) -> list[Path]:
    """Every photo under `folder`, as `find_files` finds them."""
    return find_files(folder, PHOTO_SUFFIXES)


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Open with Pillow; a failure to open or, within the block, to decode is an `InputError`."""
    too_large = f"{path}: more than {MAX_PIXELS // 10**6} megapixels. Scale it down."
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            with Image.open(path) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise InputError(too_large)
                if image.format == "EPS":  # Pillow would hand this program to Ghostscript to run.
                    raise UnidentifiedImageError
                yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such image. Check its name and folder.") from error
    except UnidentifiedImageError as error:
        check_memory(error, path)
        raise InputError(f"{path}: not an image that can be read. Save it as JPEG or PNG.") from error
    except Exception as error:  # Decoders and the EXIF parser fail on damaged files with any type.
        check_memory(error, path)
        raise InputError(f"{path}: cannot be read ({error}). Copy or export it again.") from error


def photo_size(path: Path) -> tuple[int, int]:
    """Upright (width, height), from the header alone."""
    with open_image(path) as image:
        # Pillow reports a TIFF's size upright already.
        sideways = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if sideways else image.size


def read_photo(path: Path) -> np.ndarray:
    """(H, W, 3) uint8 RGB, turned upright by its EXIF tag. Transparent pixels are white."""
    with open_image(path) as stored:
        return _upright_rgb(stored)


def as_rgb(picture: Picture) -> np.ndarray:
    """What `read_photo` gives, from a path, a PIL image, or a grey, RGB or RGBA array of uint8."""
    if isinstance(picture, str | PathLike):
        return read_photo(Path(picture))
    if isinstance(picture, Image.Image) and min(picture.size):
        return _upright_rgb(picture)
    given = f"a {type(picture).__name__}"
    if isinstance(picture, np.ndarray):
        given, channels = f"{picture.dtype} {picture.shape}", picture.shape[2:]
        if picture.dtype == np.uint8 and picture.ndim > 1 and picture.size:
            if channels == (3,):
                return picture
            if channels in ((), (1,), (4,)):
                return _upright_rgb(Image.fromarray(picture[..., 0] if channels == (1,) else picture))
    raise InputError(f"The picture is {given}. Give a path, a PIL image or an (H, W, 3) uint8 RGB array.")


def _upright_rgb(stored: Image.Image) -> np.ndarray:
    image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I") and (levels := np.asarray(image)).max() > 255:
        # Pillow's own conversion clips 16-bit grey instead of scaling it.
        image = Image.fromarray((levels >> 8).astype(np.uint8))
    elif image.mode == "La":  # It converts to nothing else.
        image = image.convert("LA")
    elif image.mode == "F" and np.asarray(image).max() <= 1:
        image = image.point(lambda fraction: 255 * fraction + 0.5)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.array(image.convert("RGB"))


def write_photo(path: Path, rgb: np.ndarray) -> None:
    """Write (H, W, 3) uint8 RGB in the format that the suffix names."""
    with atomic_path(path) as partial:
        Image.fromarray(rgb).save(partial, quality=92)
