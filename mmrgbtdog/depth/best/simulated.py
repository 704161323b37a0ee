"""Labelled clouds from simulated pens, found by the same steps that find them in a recording."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.depth.best.candidate_blobs import find_candidate_blobs
from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.grid import DOG, OTHER, PERSON, TWO_DOGS
from mmrgbtdog.depth.scene.detections import update_background
from mmrgbtdog.depth.scene.pen import KINECT_NOISE_PER_M, Pen
from mmrgbtdog.depth.scene.walls import find_walls
from mmrgbtdog.schema import POSTURES
from mmrgbtdog.synth.kennel.nights.external_mesh import external_mesh_figure
from mmrgbtdog.synth.kennel.nights.figure import Figure
from mmrgbtdog.synth.kennel.nights.night import Night
from mmrgbtdog.synth.kennel.nights.stage import OWNERS, Body
from mmrgbtdog.synth.kennel.nights.training_frames import training_frames
from mmrgbtdog.synth.kennel.sensor import METRES_PER_UNIT
from mmrgbtdog.train.kennel.examples import Example, write_examples

# Each set's split and first seed. The SSVM learns from dogs that the hourglass did not.
SETS = {"train": ("train", 0), "ranking": ("train", 500_000), "validation": ("validation", 500_000)}
PENS_A_FILE, _FRAMES_A_PEN, _CLUTTER_A_PEN = 10, 100, 4
_EXTERNAL_MESH_EVERY = 8
_POSTURES = {name: index for index, name in enumerate(POSTURES)} | {"moving": POSTURES.index("standing")}
_NO_BACKGROUND_SHARE = 0.13  # as at the start of a night, when a dog and its bed are one blob
_SHAPES = (trimesh.creation.box((1, 1, 1)), trimesh.creation.cylinder(0.5, 1, sections=12))


def make_clouds(
    out_dir: Path, name: str, pens: int, mocap_dir: Path | None = None, meshes: Sequence[Path] = ()
) -> None:
    """Write the set `name`, one of `SETS`, into that folder of `out_dir`. Finished files are kept.

    With `meshes`, other artists' dogs take turns in every eighth pen.
    """
    split, first_seed = SETS[name]
    clips = {
        path.name: read_performance(path) for path in (find_clips(mocap_dir, split) if mocap_dir else ())
    }
    (out_dir / name).mkdir(parents=True, exist_ok=True)
    figure_of = cache(external_mesh_figure)

    def examples(seed: int) -> Iterator[Example]:
        turn, place = divmod(seed, _EXTERNAL_MESH_EVERY)
        figure = (
            figure_of(meshes[turn % len(meshes)]) if meshes and place == _EXTERNAL_MESH_EVERY - 1 else None
        )
        return pen_examples(seed, split, clips, figure)

    for start in tqdm(range(0, pens, PENS_A_FILE), name, unit="file", disable=None):
        if not (path := out_dir / name / f"{start:06d}.npz").exists():
            seeds = range(first_seed + start, first_seed + min(start + PENS_A_FILE, pens))
            write_examples(path, [one for seed in seeds for one in examples(seed)])


def pen_examples(
    seed: int,
    split: str,
    clips: Mapping[str, Performance],
    figure: Figure | None = None,
    frames: int = _FRAMES_A_PEN,
) -> Iterator[Example]:
    """The candidate blobs in `frames` frames of one dog in one pen, and some clutter."""
    night, rendered = training_frames(seed, split, frames, clips=clips, figure=figure)
    rng = np.random.default_rng(seed)
    pen = _learn_pen(night, rng)
    origin_m = night.pen.camera.position_m * (1, 1, 0)
    for number, frame in rendered:
        known = pen.bare() if rng.random() < _NO_BACKGROUND_SHARE else pen
        depth_m = _working(frame.depth)
        dog_px = np.count_nonzero(frame.view.parts[::2, ::2])
        for blob in islice(find_candidate_blobs(depth_m, known), 2):
            kind = _kind(
                frame.view.owners[::2, ::2][tuple(blob.pixels.T[::-1])], dog_px, frame.view.visible_share
            )
            if kind == DOG:
                tags, seen = night.tags(number), np.isfinite(frame.segments[:, 0, 0])
                joints_m = (frame.keypoints_m[:43] - origin_m).astype(np.float32)
                yield Example(
                    Cloud.of(blob, depth_m, known),
                    DOG,
                    joints_m,
                    seen,
                    _POSTURES[tags["posture"]],
                    tags["view"],
                )
            elif kind is not None and (kind != OTHER or not dog_px or rng.random() < 0.3):
                yield _no_dog(Cloud.of(blob, depth_m, known), kind)
    for _ in range(_CLUTTER_A_PEN):
        view = night.stage.view(list(_clutter(night, rng)))
        if view.window:
            depth = np.zeros(view.depth_m.shape, np.uint16)
            depth[view.window] = night.stage.sensor.read(view.depth_m, view.reflectance, seed, view.window)
            depth_m = _working(depth)
            for blob in islice(find_candidate_blobs(depth_m, replace(pen, answers=pen.bare().answers)), 1):
                yield _no_dog(Cloud.of(blob, depth_m, pen), OTHER)


def _working(depth: np.ndarray) -> np.ndarray:
    return depth[::2, ::2] * np.float32(METRES_PER_UNIT)


def _learn_pen(night: Night, rng: np.random.Generator) -> Pen:
    """From the empty pen and the true floor. As in a recording, the origin is beneath the lens."""
    full = night.pen.camera
    half = full.cropped((-0.5, -0.5, full.width, full.height), full.width // 2, full.height // 2)
    camera = replace(half, translation_m=-full.position_m[2] * full.rotation[:, 2])
    samples_m = np.array([_working(night.empty_frame(number)) for number in (1, 2, 3)])
    unknown = np.zeros_like(samples_m[0])
    pen = Pen(camera, KINECT_NOISE_PER_M * rng.uniform(1, 1.5), np.zeros((0, 6)), unknown, unknown > 0)
    walls = find_walls(samples_m[0], pen.tolerance_m(samples_m[0]), camera, rng)
    return update_background(replace(pen, walls=walls), samples_m, np.zeros(samples_m.shape, bool))


def _kind(owners: np.ndarray, dog_px: int, visible_share: float) -> int | None:
    """What a blob is, from whose its pixels are; None for a scrap of a dog."""
    counts = dict(zip(OWNERS, np.bincount(owners, minlength=len(OWNERS)), strict=True))
    if counts["person"] > 0.3 * len(owners):
        return PERSON
    if counts["second_dog"] > 0.1 * len(owners):
        return TWO_DOGS if 0.3 < counts["second_dog"] / (counts["dog"] + 1) < 3 else None
    if counts["dog"] > 0.35 * dog_px and visible_share > 0.2:
        return DOG
    return OTHER if counts["dog"] + counts["person"] < 0.03 * len(owners) else None


def _no_dog(cloud: Cloud, kind: int) -> Example:
    return Example(cloud, kind, np.zeros((43, 3), np.float32), np.zeros(7, bool), 0, "")


def _clutter(night: Night, rng: np.random.Generator) -> Iterator[Body]:
    """A pile of boards, boxes, posts and drums, as furniture is."""
    middle_m = np.array(
        [rng.uniform(-0.3, 0.3) * night.pen.width_m, rng.uniform(0.3, 0.8) * night.pen.depth_m, 0]
    )
    size_m, turn = rng.uniform(0.25, 1.0), Rotation.from_euler("z", rng.uniform(0, np.pi))
    for _ in range(rng.integers(1, 8)):
        shape, sides_m = _SHAPES[int(rng.random() < 0.3)], size_m * np.exp(rng.uniform(-2.5, 0.2, 3))
        tilt = Rotation.from_rotvec(rng.normal(size=3) * (rng.random() < 0.3))
        place_m = size_m * rng.uniform((-0.4, -0.3, 0), (0.4, 0.3, 0.8))
        yield Body(
            "prop", turn.apply(tilt.apply(shape.vertices * sides_m) + place_m) + middle_m, shape.faces, 0.45
        )
