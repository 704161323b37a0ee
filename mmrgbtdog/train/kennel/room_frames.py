"""The labelled depth images that the scene network is trained on, and their files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.best.scene_network import ANIMAL, CLASSES, WINDOW, depth_features
from mmrgbtdog.io.arrays import write_arrays
from mmrgbtdog.synth.kennel.nights.figure import Figure
from mmrgbtdog.synth.kennel.rooms.artefacts import misread
from mmrgbtdog.synth.kennel.rooms.room import Room, sample_rooms
from mmrgbtdog.train.kennel.sets import read_set, write_set

FORMAT_VERSION = 1
_VERSION_KEY, _KIND = "kennel_rooms_format", "a file of simulated rooms"
_ROOMS_A_DOG = 60
NO_READING = 255


class RoomFrame(NamedTuple):
    """True depth, each pixel's index in `CLASSES`, and the focal length and principal point."""

    depth_mm: np.ndarray
    classes: np.ndarray
    lens_px: np.ndarray


def class_map(room: Room, items: np.ndarray) -> np.ndarray:
    return np.array([CLASSES.index(item.owner) for item in room.items], np.uint8)[items]


def make_rooms(
    out_dir: Path, name: str, dogs: int, mocap_dir: Path | None = None, meshes: Sequence[Path] = ()
) -> None:
    """Write the set `name`, one of `SETS`, into that folder of `out_dir`. Finished files are kept."""
    write_set(out_dir, name, dogs, mocap_dir, meshes, room_frames, write_room_frames)


def room_frames(
    seed: int,
    split: str,
    clips: Mapping[str, Performance],
    figure: Figure | None = None,
    count: int = _ROOMS_A_DOG,
) -> Iterator[RoomFrame]:
    for room in sample_rooms(seed, split, count, WINDOW, clips=clips, figure=figure):
        depth_m, items, _ = room.render(camera := room.camera)
        depth_mm = np.rint(1000 * depth_m).astype(np.uint16)
        yield RoomFrame(depth_mm, class_map(room, items), np.array([camera.fx, camera.cx, camera.cy]))


def make_scene_sample(frame: RoomFrame, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The network's input and target, perhaps mirrored, through a new sensor."""
    depth_mm, classes, (focal_px, cx, cy) = frame
    height, width = classes.shape
    if rng.random() < 0.5:
        depth_mm, classes, cx = depth_mm[:, ::-1], classes[:, ::-1], width - 1 - cx
    depth_m = misread(depth_mm * np.float32(0.001), classes == ANIMAL, rng)
    focal_px *= np.exp(rng.normal(0, 0.05))  # intrinsics are often a driver's defaults
    return {
        "features": depth_features(depth_m, Camera(width, height, focal_px, focal_px, cx, cy)),
        "classes": np.where(depth_m > 0, classes, np.uint8(NO_READING)),
    }


def write_room_frames(path: Path, frames: Sequence[RoomFrame]) -> None:
    columns = dict(zip(RoomFrame._fields, zip(*frames, strict=True), strict=True))
    write_arrays(path, **{_VERSION_KEY: FORMAT_VERSION}, **columns)


def read_room_frames(folder: Path) -> list[RoomFrame]:
    frames: list[RoomFrame] = []
    for arrays in read_set(folder, "rooms", _KIND, _VERSION_KEY, FORMAT_VERSION):
        frames += map(RoomFrame, *(arrays[name] for name in RoomFrame._fields))
    return frames
