"""A first look at the dog model and the renderer, from no input at all."""

from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.body.export import export_dog
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.pose_sampler import PoseSampler
from mmrgbtdog.body.sampling import sample_dog
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.render.drawing import draw_dog
from mmrgbtdog.render.renderer import Rendering
from mmrgbtdog.schema import PART_PALETTE
from mmrgbtdog.synth.photos.source import SynthPhotos
from mmrgbtdog.synth.seeds import check_seed

RESULTS = ("gallery.jpg", "labels.jpg", "renders", "overlays", "dog.obj", "dog.gltf")
_SIZE_PX, _TILE_PX = 512, 280
_COLUMNS, _PLAIN_ROWS, _LABELLED_ROWS = 5, 3, 2


def write_demo(out: str | Path, seed: int = 0, overwrite: bool = False) -> None:
    """`mmrgbtdog demo`: write some renders, their overlays, two sheets of them, and one dog as a mesh.

    Args:
        out: The folder for them.
        seed: Another number gives other dogs.
        overwrite: Replace earlier results, once the new ones are complete.

    Example:
        `mmrgbtdog.write_demo("demo")`
    """
    check_seed(seed)
    files, folders = [name for name in RESULTS if "." in name], ["renders/??.jpg", "overlays/??.jpg"]
    with Job(Path(out), "demo", results=files, patterns=folders, overwrite=overwrite) as job:
        _write_files(job.folder, seed)
        job.finish()


def _write_files(folder: Path, seed: int) -> None:
    plain, varied = SynthPhotos(size=_SIZE_PX, plain=True), SynthPhotos(size=_SIZE_PX)
    count = _COLUMNS * _PLAIN_ROWS
    photos = [(plain if index < count else varied).photo(seed, index) for index in range(count + _COLUMNS)]
    for index, photo in enumerate(photos):
        write_photo(folder / "renders" / f"{index:02d}.jpg", photo.rgb)
        write_photo(folder / "overlays" / f"{index:02d}.jpg", overlay(photo))
    write_photo(folder / "gallery.jpg", _sheet([photo.rgb for photo in photos]))
    write_photo(
        folder / "labels.jpg",
        _sheet([view for photo in photos[:_LABELLED_ROWS] for view in _label_views(photo)]),
    )

    model, rng = load_body_model(), np.random.default_rng(seed)
    dog, stance = sample_dog(model, rng), PoseSampler().sample(rng, "stand")
    rest_vertices = model.rest_vertices(dog.shape) * dog.scale
    for name in ("dog.obj", "dog.gltf"):
        export_dog(folder / name, model, rest_vertices, dog.texels, stance.pose, fine=True)


def overlay(photo: Rendering) -> np.ndarray:
    """The photo with each dog's parts and visible keypoints drawn on it."""
    rgb = photo.rgb
    for dog in photo.dogs:
        rgb = draw_dog(rgb, dog.keypoints, dog.visible, labels=photo.part_map * dog.silhouette)
    return rgb


def _label_views(photo: Rendering) -> list[np.ndarray]:
    """The photo, its subject's keypoints and silhouette, its part map and its depth."""
    dog, drawn = photo.dogs[0], photo.depth_m > 0
    near_m, far_m = np.percentile(photo.depth_m[dog.silhouette], (0, 100))
    nearness = np.interp(photo.depth_m, (near_m, far_m), (255, 50)) * drawn
    return [
        photo.rgb,
        draw_dog(photo.rgb, dog.keypoints, dog.visible),
        cv2.cvtColor(255 * dog.silhouette.astype(np.uint8), cv2.COLOR_GRAY2RGB),
        np.array(PART_PALETTE, np.uint8)[photo.part_map],
        cv2.cvtColor(nearness.astype(np.uint8), cv2.COLOR_GRAY2RGB),
    ]


def _sheet(pictures: list[np.ndarray]) -> np.ndarray:
    tiles = [cv2.resize(picture, (_TILE_PX, _TILE_PX), interpolation=cv2.INTER_AREA) for picture in pictures]
    return np.vstack([np.hstack(tiles[start : start + _COLUMNS]) for start in range(0, len(tiles), _COLUMNS)])
