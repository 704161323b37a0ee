"""What lies under and behind the dog: a floor in perspective, a photo, or both."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import find_photos, read_photo
from mmrgbtdog.render.floor import draw_floor
from mmrgbtdog.synth.photos import textures
from mmrgbtdog.synth.photos.draws import log_uniform, pick

MAX_PHOTOS = 1000
_PHOTO_SIDE_PX = 480
_OUTDOOR_FLOORS = {"grass": 0.36, "earth": 0.1, "paving": 0.13, "snow": 0.03}
_FLOORS = _OUTDOOR_FLOORS | {"wood": 0.1, "tiles": 0.06, "carpet": 0.11, "blanket": 0.11}
_PEN_FLOORS = {"paving": 2, "tiles": 3, "wood": 2, "carpet": 2, "snow": 1, "earth": 0.5, "grass": 0.5}
_OUTDOOR_WALLS, _INDOOR_WALLS = {"garden": 0.7, "fence": 0.18, "bricks": 0.12}, {"room": 0.9, "bricks": 0.1}


@dataclass(frozen=True)
class Backdrop:
    rgb: np.ndarray  # (H, W, 3) uint8
    floor: str  # a kind of texture, or "photo"
    outdoors: bool
    floor_colour: np.ndarray  # (3,) sRGB from 0 to 1


class Backdrops:
    """Holds the photos in memory, scaled down: at most MAX_PHOTOS, spread evenly over those given."""

    def __init__(self, photos: Path | str | Sequence[Path | str] | None = None) -> None:
        self.paths = [] if photos is None else _photo_paths(photos)
        self.skipped: list[str] = []
        self._photos: list[np.ndarray] = []
        for path in tqdm(self.paths, "Reading backdrops", delay=3, leave=False):
            try:
                photo = read_photo(path)
            except InputError as error:
                self.skipped.append(str(error))
                continue
            shrink = min(1, _PHOTO_SIDE_PX / max(photo.shape))
            size = [max(1, round(side * shrink)) for side in photo.shape[1::-1]]
            self._photos.append(cv2.resize(photo, size, interpolation=cv2.INTER_AREA))
        if self.skipped and not self._photos:
            raise InputError(f"No backdrop can be read. {self.skipped[0]}")

    def picture(self, rng: np.random.Generator, width: int, height: int, kind: str = "garden") -> np.ndarray:
        """A random crop of a photo or, at times and when there are none, of a texture of this `kind`."""
        if self._photos and rng.random() < 0.85:
            return self._photo_crop(rng, width, height)
        return cv2.cvtColor(_crop(rng, _any_texture(rng, kind), width, height, 1), cv2.COLOR_RGBA2RGB)

    def _photo_crop(self, rng: np.random.Generator, width: int, height: int) -> np.ndarray:
        return _crop(rng, self._photos[rng.integers(len(self._photos))], width, height, rng.random() ** 0.5)

    def sample(self, rng: np.random.Generator, camera: Camera, dog_size_m: float) -> Backdrop:
        """A backdrop for a dog that stands at the origin."""
        if self._photos and rng.random() < 0.3:
            floor, outdoors = "photo", rng.random() < 0.5
            rgb = _defocus(rng, self._photo_crop(rng, camera.width, camera.height))
        else:
            floor = pick(rng, _FLOORS)
            outdoors = floor in _OUTDOOR_FLOORS
            rgb = self._floor_and_wall(rng, camera, dog_size_m, floor, outdoors)
        return Backdrop(rgb, floor, outdoors, np.array(cv2.mean(rgb[camera.height // 2 :: 8])[:3]) / 255)

    def floor(self, rng: np.random.Generator, camera: Camera) -> Backdrop:
        """A backdrop for a camera that looks down and sees no horizon."""
        if self._photos and rng.random() < 0.35:
            kind, rgb = "photo", np.rot90(self._photo_crop(rng, camera.width, camera.width), rng.integers(4))
            rgb = cv2.resize(rgb, (camera.width, camera.height))
        else:
            kind, rgb = pick(rng, _PEN_FLOORS), np.empty((camera.height, camera.width, 3), np.uint8)
            _lay_floor(rng, rgb, 0, camera, kind)
        return Backdrop(rgb, kind, kind in _OUTDOOR_FLOORS, np.array(cv2.mean(rgb[::8])[:3]) / 255)

    def _floor_and_wall(
        self, rng: np.random.Generator, camera: Camera, dog_size_m: float, floor: str, outdoors: bool
    ) -> np.ndarray:
        width, height = camera.width, camera.height
        away = camera.position_m * (-1, -1, 0)
        wall_m = away / np.linalg.norm(away) * dog_size_m * log_uniform(rng, 0.9, 9 if outdoors else 3.5)
        wall_rows = int(min(max(camera.project(wall_m)[1], 0), height))
        blended_rows = min(wall_rows, 1 + int(height * rng.uniform(0.01, 0.06) * outdoors))
        top = wall_rows - blended_rows
        rgb = np.empty((height, width, 3), np.uint8)
        _lay_floor(rng, rgb, top, camera, floor)
        if wall_rows:
            kind = pick(rng, _OUTDOOR_WALLS if outdoors else _INDOOR_WALLS)
            wall = _defocus(rng, self.picture(rng, width, wall_rows, kind))
            share = np.linspace(0, 1, blended_rows + 2, dtype=np.float32)[1:-1, None, None]
            rgb[:top], rgb[top:wall_rows] = wall[:top], share * rgb[top:wall_rows] + (1 - share) * wall[top:]
        return rgb


def _photo_paths(photos: Path | str | Sequence[Path | str]) -> list[Path]:
    if isinstance(photos, Path | str):
        if not Path(photos).is_dir():
            raise InputError(f"{photos}: not a folder. Name a folder of backdrop photos, or none at all.")
        paths, where = find_photos(Path(photos)), str(photos)
    else:
        paths, where = [Path(path) for path in photos], "The list of backdrops"
    if not paths:
        raise InputError(f"{where} holds no photos. Add some, or name no backdrops to get procedural ones.")
    return [
        paths[index]
        for index in np.linspace(0, len(paths) - 1, min(len(paths), MAX_PHOTOS)).round().astype(int)
    ]


def _crop(rng: np.random.Generator, source: np.ndarray, width: int, height: int, drop: float) -> np.ndarray:
    """`drop` runs from 0, for a crop at the top, to 1 for one at the bottom."""
    zoom = min(source.shape[0] / height, source.shape[1] / width) * rng.uniform(0.55, 1)
    rows, columns = max(1, int(height * zoom)), max(1, int(width * zoom))
    top, left = int(drop * (source.shape[0] - rows)), rng.integers(source.shape[1] - columns + 1)
    crop = cv2.resize(source[top : top + rows, left : left + columns], (width, height))
    return cv2.flip(crop, 1) if rng.random() < 0.5 else crop


def _any_texture(rng: np.random.Generator, kind: str) -> np.ndarray:
    return textures.texture(kind, int(rng.integers(textures.VARIANTS)))


def _lay_floor(rng: np.random.Generator, rgb: np.ndarray, first_row: int, camera: Camera, kind: str) -> None:
    # A texel is about a pixel wide at the dog, whatever the zoom, so that it neither blurs nor aliases.
    x, y, z = camera.position_m
    distance_m = math.hypot(x, y, z)
    texels_per_m = camera.fx / distance_m * rng.uniform(0.65, 1.25)
    if kind in ("grass", "earth", "snow", "carpet", "blanket"):
        # Rough ground has relief, which a low camera foreshortens less than it does a flat picture.
        squash = max(z / distance_m, 0.06) ** (0.85 if kind == "grass" else 0.5)
        to_texels = np.diag([1, squash, 1]) @ about(2, np.pi / 2 - np.arctan2(y, x))
    else:
        to_texels = 0.55 * about(2, rng.uniform(0, np.pi))
    to_texels *= texels_per_m
    to_texels[:, 2] = (*rng.uniform(0, textures.SIZE, 2), 1)
    tint = rng.uniform(0.75, 1.2) * rng.uniform(0.97, 1.03, 3)
    draw_floor(rgb, first_row, _any_texture(rng, kind), to_texels, tint, camera)


def _defocus(rng: np.random.Generator, rgb: np.ndarray) -> np.ndarray:
    size = pick(rng, {1: 0.55, 3: 0.25, 5: 0.12, 9: 0.08})
    return rgb if size == 1 else cv2.GaussianBlur(rgb, (size, size), size / 3.5)
