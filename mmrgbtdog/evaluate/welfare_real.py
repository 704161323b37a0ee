"""`mmrgbtdog report` on real pens: clips, and photos held as video with a sensor's noise."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from mmrgbtdog.evaluate.welfare_films import CCTV_ENCODING, FPS
from mmrgbtdog.io.images import find_photos, read_photo
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.metrics.bootstrap import pooled_percent, with_interval
from mmrgbtdog.report.make import make_report
from mmrgbtdog.train.splits import three_way_split
from mmrgbtdog.welfare.measures import Measures

_RESTING_S, _EMPTY_S, _NOISE_LEVELS = 12, 2, 3  # A still picture is searched in its first frame.
_DOG_FREE_PHOTOS = 100  # of each kind


def reported(video: Path) -> Measures:
    with TemporaryDirectory() as folder:
        return make_report([video], folder).measures


def held(photo: Path, seconds: int) -> Measures:
    """The report on a video of nothing but this photo."""
    rgb, count = read_photo(photo), seconds * FPS
    noise = np.random.default_rng(0).normal(0, _NOISE_LEVELS, 2 * rgb.size).round().astype(np.int16)
    grains = (noise[n * (rgb.size // count + 1) :][: rgb.size].reshape(rgb.shape) for n in range(count))
    with TemporaryDirectory() as folder:
        frames = ((n / FPS, cv2.add(rgb, grain, dtype=cv2.CV_8U)) for n, grain in enumerate(grains))
        write_video(video := Path(folder, "held.mp4"), frames, CCTV_ENCODING | {"preset": "ultrafast"})
        return reported(video)


def score_pen_cameras(data: Path) -> None:
    """Print the figures of the clips and stills of `pen-cameras`."""
    folder = data / "pen-cameras"
    for clip in sorted((folder / "clips").glob("*.mp4")):
        night = reported(clip)
        shares = (f"{state} {100 * s / night.duration_s:.0f}%" for state, s in night.states_s.items() if s)
        print(
            f"{clip.name}: seen {100 * night.visible_s / night.duration_s:.0f}%;",
            ", ".join(shares),
            flush=True,
        )
    labels = json.loads((folder / "boxes.json").read_text())
    occupied = {box["image_id"] for box in labels["annotations"]}
    photos = {
        folder / "images" / Path(one["file_name"]).name: one["id"] in occupied for one in labels["images"]
    }
    _print_share("stills with a dog at rest", [photo for photo in photos if photos[photo]], True)
    _print_share("empty pens with a dog seen", [photo for photo in photos if not photos[photo]], False)
    _print_share("crops of an empty yard with a dog seen", sorted(folder.glob("unlabelled/*no-dog*")), False)


def score_dog_free(data: Path, split: str) -> None:
    """Print how often a dog is seen in photos of rooms and streets, cats, people and other animals."""
    for kind in "backgrounds", "cats":
        photos = [photo for photo in find_photos(data / kind) if three_way_split(photo) == split]
        _print_share(f"{kind} with a dog seen", photos[:_DOG_FREE_PHOTOS], False)
    folder = data / "voc-people-and-animals"
    images = json.loads((folder / f"{split}.json").read_text())["images"]
    photos = [folder / "images" / Path(image["file_name"]).name for image in images]
    _print_share("people and other animals with a dog seen", photos[:_DOG_FREE_PHOTOS], False)


def _print_share(name: str, photos: Sequence[Path], has_dog: bool) -> None:
    nights = (held(photo, _RESTING_S if has_dog else _EMPTY_S) for photo in photos)
    hits = [night.rest_s > 0 if has_dog else night.visible_s > 0 for night in nights]
    counts = np.c_[hits, np.ones(len(hits), int)]
    wrong = [photo.name for photo, hit in zip(photos, hits, strict=True) if hit != has_dog]
    print(f"{name}: {with_interval(counts, pooled_percent)}, {sum(hits)} of {len(hits)}.", *wrong, flush=True)
