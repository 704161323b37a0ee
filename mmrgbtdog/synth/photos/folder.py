"""Writes labelled photos as a COCO data set."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from mmrgbtdog import __version__
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.annotations import FILE_NAME, dog_annotation, write_annotations
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.masks import write_part_map
from mmrgbtdog.jobs.digest import fingerprint
from mmrgbtdog.jobs.photo_job import annotations_job
from mmrgbtdog.jobs.step import Values
from mmrgbtdog.render.renderer import RenderedDog, Rendering
from mmrgbtdog.schema import KEYPOINT_SETS
from mmrgbtdog.shard import Shard, share
from mmrgbtdog.synth.photos.source import SynthPhotos
from mmrgbtdog.synth.seeds import check_seed

MAX_COUNT = 1_000_000
_SUFFIXES = {"images": "jpg", "parts": "png", "depth": "png"}


def write_synth_photos(
    out: str | Path,
    count: int,
    seed: int = 0,
    backgrounds: str | Path | Sequence[str | Path] | None = None,
    size: int = 256,
    overwrite: bool = False,
    shard: Shard | None = None,
) -> list[str]:
    """`mmrgbtdog synth photos`: render dogs with exact keypoints, silhouettes, part maps and depth.

    Args:
        out: The folder for the COCO data set.
        count: How many photos.
        seed: The same seed gives the same files.
        backgrounds: Photos with no dog in them, or their folder. By default, procedural places.
        size: The width and height in pixels.
        overwrite: Replace earlier results, once the new ones are complete.
        shard: Do only this share. A last call with none merges the shares.

    Returns:
        A line for each background that could not be read.

    Example:
        `mmrgbtdog.write_synth_photos("renders", count=100)`
    """
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"Cannot write {count:,} photos. Give a count from 1 to {MAX_COUNT:,}.")
    check_seed(seed)
    out_dir = Path(out)
    if isinstance(backgrounds, str | Path):
        _check_apart(out_dir, Path(backgrounds))
    source = SynthPhotos(backgrounds, size)
    names = "\0".join(path.name for path in source.backdrops.paths).encode(errors="replace")
    settings = {"synthetic": True, "version": __version__, "seed": seed, "size": size}
    info = settings | {"backdrops": hashlib.sha256(names).hexdigest()[:16]}
    backdrops, settings["count"] = fingerprint(source.backdrops.paths), count
    with annotations_job(
        out_dir, list(_SUFFIXES), settings=settings, overwrite=overwrite, shard=shard
    ) as job:
        steps = {index: job.step(str(index), backdrops) for index in share(range(count), shard)}
        waiting = [index for index, step in steps.items() if not step.done]
        done = len(steps) - len(waiting)
        for index in tqdm(waiting, "Rendering", len(steps), initial=done, unit="photo", delay=1):
            steps[index].finish(_write_photo(steps[index].folder, index, source.photo(seed, index)))
        if not shard:
            write_annotations(job.folder / FILE_NAME, Values(job.steps), KEYPOINT_SETS["rgbt"], info)
        job.finish()
    return source.backdrops.skipped


def _check_apart(out_dir: Path, backgrounds: Path) -> None:
    backdrops = backgrounds.resolve()
    for folder in ((out_dir / name).resolve() for name in _SUFFIXES):
        if folder.is_relative_to(backdrops) or backdrops.is_relative_to(folder):
            raise InputError(
                f"Renders in {folder} would mix with the backdrops in {backgrounds}. Choose another `out`."
            )


def _write_photo(out_dir: Path, index: int, photo: Rendering) -> dict[str, Any]:
    names = {folder: f"{folder}/{index:06d}.{suffix}" for folder, suffix in _SUFFIXES.items()}
    write_photo(out_dir / names["images"], photo.rgb)
    write_part_map(out_dir / names["parts"], photo.part_map)
    with atomic_path(out_dir / names["depth"]) as partial:
        Image.fromarray((photo.depth_m * 1000).round().astype(np.uint16)).save(partial, compress_level=1)
    camera = photo.camera
    return {
        "file_name": names["images"],
        "width": camera.width,
        "height": camera.height,
        "part_map": names["parts"],
        "depth_map": names["depth"],
        "camera": {name: round(float(getattr(camera, name)), 3) for name in ("fx", "fy", "cx", "cy")},
        "dogs": [_annotation(dog) for dog in photo.dogs if dog.silhouette.any()],
    }


def _annotation(dog: RenderedDog) -> dict[str, Any]:
    flags = dog.in_frame.astype(int) + dog.visible
    entry = dog_annotation(dog.box_xywh, dog.keypoints, flags, dog.silhouette)
    return entry | {"keypoints_3d": dog.keypoints_3d_m.round(5).tolist()}
