"""Labelled clouds from simulated pens and rooms, found by the same steps that find them in a recording."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.depth.best.candidate_blobs import find_candidate_blobs
from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.first_sight import with_rails
from mmrgbtdog.depth.best.grid import DOG, OTHER
from mmrgbtdog.depth.scene.pen import Pen
from mmrgbtdog.synth.kennel.nights.figure import Figure
from mmrgbtdog.train.kennel.examples import Example, write_examples
from mmrgbtdog.train.kennel.sets import write_set
from mmrgbtdog.train.kennel.sightings import Sighting, pen_sightings, room_sightings

_FRAMES_A_PEN, _ROOMS_A_FRAME = 100, 0.6
_FIRST_SIGHT_SHARE = 0.07  # of a pen's frames: as at the start of a night, with no background behind the dog
_LIVING = ("dog", "second_dog", "person")


def make_clouds(
    out_dir: Path, name: str, pens: int, mocap_dir: Path | None = None, meshes: Sequence[Path] = ()
) -> None:
    """Write the set `name`, one of `SETS`, into that folder of `out_dir`. Finished files are kept.

    With `meshes`, other artists' dogs take turns in every eighth pen.
    """
    write_set(out_dir, name, pens, mocap_dir, meshes, pen_examples, write_examples)


def pen_examples(
    seed: int,
    split: str,
    clips: Mapping[str, Performance],
    figure: Figure | None = None,
    frames: int = _FRAMES_A_PEN,
) -> Iterator[Example]:
    """The candidate blobs in `frames` frames of one dog in its pen, and in some rooms with their clutter."""
    rng = np.random.default_rng(seed)
    for sighting in pen_sightings(seed, split, clips, figure, frames):
        alone = rng.random() < _FIRST_SIGHT_SHARE
        pen = _cut_out(sighting, sighting.owned_by(*_LIVING), rng) if alone else sighting.pen
        dog_shows = sighting.owned_by("dog").any()
        for example in _examples(sighting, pen, 2):
            if example.kind != OTHER or not dog_shows or rng.random() < 0.3:
                yield example
    for sighting in room_sightings(seed, split, clips, figure, round(_ROOMS_A_FRAME * frames)):
        if (living := sighting.owned_by(*_LIVING)).any():
            yield from _examples(sighting, _cut_out(sighting, living, rng), 2)
        if (thing := _some_thing(sighting, rng)).any():
            yield from _examples(sighting, _cut_out(sighting, thing, rng), 1)


def _examples(sighting: Sighting, pen: Pen, most: int) -> Iterator[Example]:
    for blob in islice(find_candidate_blobs(sighting.depth_m, pen), most):
        if (kind := sighting.kind(blob)) is None:
            continue
        cloud = Cloud.of(blob, sighting.depth_m, pen)
        if kind == DOG and (dog := sighting.dog):
            yield Example(cloud, DOG, dog.joints_m, dog.seen, dog.posture, dog.view)
        else:
            yield Example(cloud, kind, np.zeros((43, 3), np.float32), np.zeros(7, bool), 0, "")


def _cut_out(sighting: Sighting, mask: np.ndarray, rng: np.random.Generator) -> Pen:
    """As the scene network would: without what is thin, and with some of what is near."""
    blurred = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), rng.uniform(0.7, 2.5))
    rough = (blurred > rng.uniform(0.12, 0.5)) & (sighting.depth_m > 0)
    return sighting.first_seen(with_rails(rough, sighting.depth_m, sighting.pen.camera.fx))


def _some_thing(sighting: Sighting, rng: np.random.Generator) -> np.ndarray:
    """(H, W) one thing, or as much of it as a dog would cover. Walls are drawn no oftener than sacks."""
    things = sighting.owned_by("prop") & (sighting.depth_m > 0)
    shown = np.flatnonzero(np.bincount(sighting.items[things]) > 150)
    if not shown.size:
        return np.zeros_like(things)
    thing = things & (sighting.items == rng.choice(shown))
    y, x = rng.choice(np.argwhere(thing))
    radii_px = rng.uniform((0.25, 0.15), (0.9, 0.6)) * sighting.pen.camera.fx / sighting.depth_m[y, x]
    outline = (float(x), float(y)), (2 * radii_px).tolist(), rng.uniform(0, 180)
    return thing & (cv2.ellipse(np.zeros(thing.shape, np.uint8), outline, (1,), cv2.FILLED) > 0)
