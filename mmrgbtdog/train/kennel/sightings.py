"""Simulated working images with their truth, from which `best`'s clouds and its classifier's rows are cut."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.best.grid import DOG, OTHER, PERSON, TWO_DOGS
from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.depth.scene.detections import update_background
from mmrgbtdog.depth.scene.pen import KINECT_NOISE_PER_M, Pen
from mmrgbtdog.depth.scene.view import MAX_DEPTH_M
from mmrgbtdog.schema import JOINTS, POSTURES
from mmrgbtdog.synth.kennel.nights.figure import Figure
from mmrgbtdog.synth.kennel.nights.night import Night
from mmrgbtdog.synth.kennel.nights.stage import OWNERS
from mmrgbtdog.synth.kennel.nights.training_frames import training_frames
from mmrgbtdog.synth.kennel.rooms.artefacts import misread
from mmrgbtdog.synth.kennel.rooms.room import sample_rooms
from mmrgbtdog.synth.kennel.sensor import METRES_PER_UNIT
from mmrgbtdog.synth.kennel.truth import true_segments

_POSTURES = {name: index for index, name in enumerate(POSTURES)} | {"moving": POSTURES.index("standing")}
_ROOM_OWNERS = {"floor": "pen", "thing": "prop", "animal": "second_dog", "person": "person"}
_WORKING_SIZE = (320, 240)


class TrueDog(NamedTuple):
    """As in `Example`. `visible_share` is what is neither hidden nor out of the picture."""

    joints_m: np.ndarray
    seen: np.ndarray
    posture: int
    view: str
    visible_share: float


class Sighting(NamedTuple):
    """`owners` index `OWNERS`, and `items` tell one thing from another.

    `last_place_m` is where the dog was last to be seen, before this frame.
    """

    depth_m: np.ndarray
    pen: Pen
    owners: np.ndarray
    items: np.ndarray
    dog: TrueDog | None
    last_place_m: np.ndarray | None = None

    def owned_by(self, *owners: str) -> np.ndarray:
        return np.isin(self.owners, [OWNERS.index(owner) for owner in owners])

    def counts(self, blob: Blob) -> dict[str, int]:
        """How many of the blob's pixels each of `OWNERS` has."""
        owners = self.owners[tuple(blob.pixels.T[::-1])]
        return dict(zip(OWNERS, np.bincount(owners, minlength=len(OWNERS)).tolist(), strict=True))

    def kind(self, blob: Blob) -> int | None:
        """What a blob is, from whose its pixels are; None for a scrap of a dog."""
        counts, size = self.counts(blob), len(blob.pixels)
        if counts["person"] > 0.3 * size:
            return PERSON
        if counts["second_dog"] > 0.1 * size:
            return TWO_DOGS if 0.3 < counts["second_dog"] / (counts["dog"] + 1) < 3 else None
        if self.dog and self.dog.visible_share > 0.2 and counts["dog"] > 0.35 * self.owned_by("dog").sum():
            return DOG
        return OTHER if counts["dog"] + counts["person"] < 0.03 * size else None

    def first_seen(self, cut_out: np.ndarray) -> Pen:
        """The pen as this frame alone gives it, if the (H, W) mask `cut_out` is taken to be alive."""
        return replace(self.pen, background_m=self.depth_m, answers=self.depth_m > 0).without(cut_out)


def pen_sightings(
    seed: int, split: str, clips: Mapping[str, Performance], figure: Figure | None, count: int
) -> Iterator[Sighting]:
    """Frames of a night, whose empty pen is known."""
    night, rendered = training_frames(seed, split, count, clips=clips, figure=figure)
    pen, truth = _learn_pen(night, np.random.default_rng(seed)), night.truth
    origin_m = night.pen.camera.position_m * (1, 1, 0)
    in_sight = np.flatnonzero(~truth["away"] & ~truth["covered"])
    for number, frame in rendered:
        tags, last = night.tags(number), in_sight[max(np.searchsorted(in_sight, number) - 1, 0)]
        dog = TrueDog(
            (frame.keypoints_m[: len(JOINTS)] - origin_m).astype(np.float32),
            np.isfinite(frame.segments[:, 0, 0]),
            _POSTURES[tags["posture"]],
            tags["view"],
            frame.view.visible_share,
        )
        owners, place_m = frame.view.owners[::2, ::2], (truth["x_m"][last], truth["y_m"][last]) - origin_m[:2]
        yield Sighting(_working(frame.depth), pen, owners, owners, dog, place_m)


def room_sightings(
    seed: int, split: str, clips: Mapping[str, Performance], figure: Figure | None, count: int
) -> Iterator[Sighting]:
    """Lone frames of rooms, of which only the floor is known."""
    rng = np.random.default_rng(seed)
    for room in sample_rooms(seed, split, count, _WORKING_SIZE, clips=clips, figure=figure):
        depth_m, items, parts = room.render(camera := room.camera)
        owners, dog = np.array([OWNERS.index(_ROOM_OWNERS[item.owner]) for item in room.items]), None
        if animal := room.animal:
            owners[0] = OWNERS.index("dog")
            dog = TrueDog(
                animal.joints_m.astype(np.float32),
                np.isfinite(true_segments(animal.joints_m, camera, parts)[:, 0, 0]),
                _POSTURES[animal.posture],
                "room",
                0.6 * float(camera.contains(camera.project(animal.joints_m)).mean()),
            )
        depth_m = misread(depth_m, parts > 0, rng)
        depth_m[depth_m > MAX_DEPTH_M] = 0
        yield Sighting(depth_m, _bare_pen(camera, rng.uniform(1, 3)), owners[items], items, dog)


def _working(depth: np.ndarray) -> np.ndarray:
    return depth[::2, ::2] * np.float32(METRES_PER_UNIT)


def _bare_pen(camera: Camera, noisiness: float) -> Pen:
    unknown = np.zeros((camera.height, camera.width), np.float32)
    return Pen(camera, KINECT_NOISE_PER_M * noisiness, np.zeros((0, 6)), unknown, unknown > 0)


def _learn_pen(night: Night, rng: np.random.Generator) -> Pen:
    """From the empty pen and the true floor. As in a recording, the origin is beneath the lens."""
    full = night.pen.camera
    half = full.cropped((-0.5, -0.5, full.width, full.height), full.width // 2, full.height // 2)
    camera = replace(half, translation_m=-full.position_m[2] * full.rotation[:, 2])
    samples_m = np.array([_working(night.empty_frame(number)) for number in (1, 2, 3)])
    pen = _bare_pen(camera, rng.uniform(1, 1.5))
    return update_background(pen, samples_m, np.zeros(samples_m.shape, bool))
