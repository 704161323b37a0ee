"""A room round an animal, or round nothing, and a camera that looks into it from anywhere."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.body.model import PosedDog
from mmrgbtdog.body.motion.mocap_split import SPLITS
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import NO_FACE
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.schema import JOINTS
from mmrgbtdog.synth.kennel.nights.night import Night
from mmrgbtdog.synth.kennel.nights.person import PERSON_SPREADS, PERSON_STANCES, Person
from mmrgbtdog.synth.kennel.nights.training_frames import training_night
from mmrgbtdog.synth.kennel.pen import square_grid
from mmrgbtdog.synth.kennel.recording import seeded
from mmrgbtdog.synth.kennel.rooms.barriers import fence, hung_thing, wall
from mmrgbtdog.synth.kennel.rooms.furniture import dog_bed, sample_thing
from mmrgbtdog.synth.kennel.rooms.livestock import stouten
from mmrgbtdog.synth.kennel.rooms.shapes import Solid, box, crumpled, log_uniform

_LAYOUTS = {"room": 0.32, "stall": 0.25, "chute": 0.18, "pen": 0.13, "wall": 0.12}
_STOUT_SHARES = {"room": 0.25, "stall": 0.5, "chute": 0.7}
_POSTURE_SHARES = {"standing": 0.27, "moving": 0.3, "sitting": 0.1, "lying": 0.29, "rearing": 0.04}
_SQUARE, _SQUARE_FACES = square_grid(30)
_ROOM_M = 9.0


class Item(NamedTuple):
    """`owner` is `floor`, `thing`, `animal` or `person`."""

    owner: str
    mesh: Solid


class Animal(NamedTuple):
    mesh: Solid
    joints_m: np.ndarray
    face_parts: np.ndarray
    posture: str
    length_m: float


@dataclass(frozen=True, eq=False)
class Room:
    """The floor is at z = 0. The `animal`, if there is one, is the first of `items`."""

    items: list[Item]
    camera: Camera
    animal: Animal | None

    def render(self, camera: Camera) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """True depth, 0 for nothing; each pixel's item, the last for nothing; and the animal's part map."""
        counts = np.array([(len(mesh.vertices_m), len(mesh.faces)) for _, mesh in self.items])
        starts = np.repeat(np.cumsum(counts[:, 0]) - counts[:, 0], counts[:, 1])
        vertices_m, faces = map(np.vstack, zip(*(mesh for _, mesh in self.items), strict=True))
        face, _, depth_m = rasterise(vertices_m, faces + starts[:, None], camera)
        parts = np.zeros(len(faces), np.uint8)
        if self.animal:
            parts[: counts[0, 1]] = self.animal.face_parts
        return depth_m * (face != NO_FACE), np.repeat(np.arange(len(counts)), counts[:, 1])[face], parts[face]


def sample_rooms(seed: int, split: str, count: int, size: tuple[int, int], **choices: Any) -> Iterator[Room]:
    """Rooms for one dog, in pictures of a width and height. `choices` go to `sample_script_builder`."""
    night, numbers = training_night(seed, split, count, _POSTURE_SHARES, **choices)
    dogs, rng = night.dogs(numbers), seeded(seed, 5, SPLITS.index(split))
    lens = Camera.centred(*size, 60)

    def posed(index: int, stout: bool) -> Animal:
        return _animal(night, numbers[index], dogs[index], stout, rng)

    for index in range(count):
        layout = str(rng.choice(list(_LAYOUTS), p=list(_LAYOUTS.values())))
        if layout == "pen":
            yield _pen(night, numbers[index], dogs[index], lens, rng)
        elif layout == "wall":
            yield _facing_a_wall(lens, rng)
        else:
            stout = rng.random() < _STOUT_SHARES[layout]
            animal = posed(index, stout)
            companion = posed(int(rng.integers(count)), stout) if rng.random() < 0.15 else None
            rooms = (_round_an_animal(layout, animal, companion, lens, rng) for _ in range(4))
            if room := next(filter(_shows_its_middle, rooms), None):
                yield room


def _shows_its_middle(room: Room) -> bool:
    """Whether the camera sees much of the first item, or else much of the room, past what is nearer."""
    camera = room.camera.cropped((0, 0, room.camera.width, room.camera.height), 48, 36)
    seen, alone = (one.render(camera) for one in (room, replace(room, items=room.items[:1])))
    if room.animal:
        return bool(np.count_nonzero(seen[1] == 0) > 0.45 * np.count_nonzero(alone[0]))
    return bool(np.mean(seen[0] > 0.5 * np.linalg.norm(camera.position_m)) > 0.35)


def _animal(night: Night, number: int, dog: PosedDog, stout: bool, rng: np.random.Generator) -> Animal:
    """At the origin, heading along X."""
    vertices_m, joints_m = dog.vertices, dog.keypoints[: len(JOINTS)]
    truth, figure, count = night.truth, night.figure, len(vertices_m)
    origin_m = (truth["x_m"][number], truth["y_m"][number], vertices_m[:, 2].min())
    whole = Solid(np.vstack([vertices_m, joints_m]) - origin_m, figure.faces)
    points_m, scale = whole.moved(turn=-truth["heading_rad"][number]).vertices_m, 1.0
    if stout and truth["posture"][number] in ("standing", "moving", "lying"):
        points_m = np.vstack(stouten(points_m[:count], points_m[count:], figure, rng))
        scale = log_uniform(rng, 0.5, 1.9) / figure.length_m
    points_m, posture = scale * points_m, str(truth["posture"][number])
    mesh = Solid(points_m[:count], figure.faces)
    return Animal(mesh, points_m[count:], figure.face_parts, posture, scale * figure.length_m)


def _person(rng: np.random.Generator) -> Solid:
    name = rng.choice([*PERSON_STANCES, "stand", "walk"])
    stance = np.add(PERSON_STANCES[name], 1.5 * rng.normal(0, PERSON_SPREADS))
    places = np.arange(-15, 1) * rng.uniform(0.02, 0.05) * (name == "walk") + 0j
    ticks = {"stance": np.tile(stance, (16, 1)), "place": places, "heading": np.zeros(16)}
    mesh = Solid(*Person(ticks, rng).mesh(15))  # type: ignore[arg-type]
    return crumpled(mesh, rng.uniform(0, 0.015), 0.25, rng).moved(scale=rng.uniform(0.75, 1.05))


def _level(distance_m: float, angle: float, height_m: float = 0.0) -> np.ndarray:
    return np.array([distance_m * np.cos(angle), distance_m * np.sin(angle), height_m])


def _beside(mesh: Solid, other: Solid, angle: float, gap_m: float, rng: np.random.Generator) -> Solid:
    """`mesh`, turned any way, at `gap_m` from `other` in the direction `angle`."""
    mesh = mesh.moved(turn=rng.uniform(0, 7))
    return mesh.moved(_level(other.reach_m(angle) + mesh.reach_m(angle + np.pi) + gap_m, angle))


def _aimed(lens: Camera, focal_px: float, target_m: np.ndarray, eye_m: np.ndarray, roll: float) -> Camera:
    camera = replace(lens, fx=focal_px, fy=focal_px).looking_at(target_m, eye_m)
    turn = np.array([[np.cos(roll), -np.sin(roll), 0], [np.sin(roll), np.cos(roll), 0], [0, 0, 1]])
    return replace(camera, rotation=turn @ camera.rotation, translation_m=turn @ camera.translation_m)


def _camera_on(animal: Animal, steep_share: float, lens: Camera, rng: np.random.Generator) -> Camera:
    """From 30 to 105 degrees wide, with the animal anywhere in the picture, or half out of it."""
    focal = log_uniform(rng, 0.38, 1.0) if rng.random() < 0.65 else rng.uniform(1, 1.9)  # in widths
    distance_m = np.clip(focal / log_uniform(rng, 0.15, 0.95), 0.8, 5 / animal.length_m) * animal.length_m
    steep = rng.random() < steep_share
    dip = np.radians(rng.uniform(68, 89.9) if steep else rng.triangular(-8, 15, 75))
    middle_m, azimuth = animal.mesh.vertices_m.mean(axis=0), rng.uniform(0, 2 * np.pi)
    eye_m = middle_m + distance_m * _level(np.cos(dip), azimuth, np.sin(dip))
    eye_m[2] = max(eye_m[2], 0.15)
    roll = rng.uniform(0, 2 * np.pi) if steep else rng.normal(0, 0.25 if rng.random() < 0.3 else 0.05)
    camera = _aimed(lens, focal * lens.width, middle_m, eye_m, roll)
    aside = rng.triangular(-0.45, 0, 0.45, 2) * (lens.width, lens.height)
    if rng.random() < 0.3:  # a cropped picture
        return replace(camera, cx=camera.cx + aside[0], cy=camera.cy + aside[1])
    target_m = camera.unproject(np.add(aside, (camera.cx, camera.cy)), distance_m)
    return camera.looking_at(target_m, eye_m, -camera.rotation[1])


def _floor(size_m: float, rng: np.random.Generator) -> Iterator[Item]:
    """Level, and at times strewn with straw or with a platform's step in it."""
    step_m = size_m * rng.uniform(0.02, 0.12) * (rng.random() < 0.15)
    if step_m:
        yield Item("floor", box((*size_m * rng.uniform((1.3, 0.6), 2.5), step_m), (0, 0, -step_m / 2)))
    elif rng.random() < 0.25:
        litter = Solid(np.dstack([4 * size_m * _SQUARE, 0 * _SQUARE[..., 0]]).reshape(-1, 3), _SQUARE_FACES)
        yield Item("floor", crumpled(litter, size_m * rng.uniform(0.002, 0.016), 0.4 * size_m, rng))
    yield Item("floor", box((30, 30, 0.1), (0, 0, -0.05 - step_m)))


def _enclosure(layout: str, body: Solid, eye_m: np.ndarray, rng: np.random.Generator) -> Iterator[Item]:
    """Barriers on up to four sides. Those between the camera and the animal are open, or low."""
    turn = rng.normal(0, 0.05) if layout == "chute" or rng.random() < 0.4 else rng.uniform(0, 7)
    tall_m, length_m = body.vertices_m[:, 2].max(), np.ptp(body.vertices_m[:, 0])
    height_m, style = max(tall_m * rng.uniform(0.9, 2), 0.5), int(rng.integers(2**31))
    for side in range(4):
        angle, flank = turn + side * np.pi / 2, side % 2
        tight = (layout == "chute" and flank) or rng.random() < (0.12 if layout == "room" else 0.25)
        gap_m = length_m * (rng.uniform(-0.03, 0.1) if tight else log_uniform(rng, 0.1, 1.6))
        distance_m, eye_out_m = body.reach_m(angle) + gap_m, eye_m @ _level(1, angle)
        if layout == "room" and not tight:
            distance_m = max(distance_m + rng.uniform(0, 2), eye_out_m + 0.2)
        between = eye_out_m > distance_m - 0.1
        if rng.random() < (0.6 if between and layout != "chute" else 0.12) and not (
            layout == "chute" and flank
        ):
            continue
        if not between and rng.random() < (0.9 if layout == "room" else 0.3):
            mesh = wall(_ROOM_M, rng.uniform(2, 3) if layout == "room" else height_m, rng)
            for _ in range(rng.integers(3) * (rng.random() < 0.4)):
                hung = hung_thing(rng).moved((0, rng.uniform(-2, 2), rng.uniform(0.3, 1) * height_m + 0.2))
                yield Item("thing", hung.moved(_level(distance_m, angle), angle))
        else:
            shielding = between and eye_m[2] < 2 * eye_out_m
            solid_m = tall_m * rng.uniform(0.1, 0.3 if shielding else 0.9) * (rng.random() < 0.45)
            own = np.random.default_rng(style) if rng.random() < 0.7 else rng
            mesh = fence(length_m * rng.uniform(1.5, 5), height_m, solid_m, own)
            mesh = mesh.tilted(1, rng.uniform(0, 0.25) * (layout == "chute" and rng.random() < 0.4))
        yield Item("thing", mesh.moved(_level(distance_m, angle), angle))
    if layout != "room" and rng.random() < 0.4:  # beams and pipes overhead
        beams = fence(6 * length_m, 3 * length_m, 0, rng).moved((0, 0, -1.5 * length_m)).tilted(1, np.pi / 2)
        beams = beams.moved((0, 0, height_m * rng.uniform(1, 1.5)), turn, (1, 1, 0.5))
        if eye_m[2] < beams.vertices_m[:, 2].min():
            yield Item("thing", beams)


def _round_an_animal(
    layout: str, animal: Animal, companion: Animal | None, lens: Camera, rng: np.random.Generator
) -> Room:
    items = []
    if layout == "room" and animal.posture in ("lying", "sitting") and rng.random() < 0.5:
        bed, height_m = dog_bed(animal.length_m, rng)
        items.append(Item("thing", bed.moved(turn=rng.uniform(0, 7))))
        raised_m = (0, 0, height_m)
        animal = animal._replace(mesh=animal.mesh.moved(raised_m), joints_m=animal.joints_m + raised_m)
    camera, body = _camera_on(animal, 0.35 if layout == "chute" else 0.2, lens, rng), animal.mesh
    eye_m = camera.position_m
    away = np.arctan2(-eye_m[1], -eye_m[0])
    items += _enclosure(layout, body, eye_m, rng)

    def about_the_room(mesh: Solid, gap_m: float) -> Solid:
        return _beside(mesh, body, away + rng.normal(0, 1.1), gap_m, rng)

    for _ in range(rng.integers(11 if layout == "room" else 4)):
        thing = sample_thing(rng).moved(scale=log_uniform(rng, 0.6, 1.3))
        items.append(Item("thing", about_the_room(thing, max(rng.uniform(-0.4, 1.8), -0.03))))
    if rng.random() < 0.15:
        items.append(Item("person", about_the_room(_person(rng), rng.uniform(-0.1, 1))))
    if companion:
        other = companion.mesh.moved(scale=animal.length_m / companion.length_m * rng.uniform(0.7, 1.2))
        items.append(Item("animal", _beside(other, body, rng.uniform(0, 7), rng.uniform(-0.1, 0.8), rng)))
    items += _floor(animal.length_m, rng)

    # Something else often has the animal's place, lest being looked at should give it away.
    if (draw := rng.random()) < 0.68:
        return Room([Item("animal", body), *items], camera, animal)
    if draw < 0.75:
        items.insert(0, Item("person", _person(rng).moved(turn=rng.uniform(0, 7))))
    elif draw < 0.94:
        decoy = sample_thing(rng, soft=rng.random() < 0.4)
        scale = animal.length_m * rng.uniform(0.6, 1.4) / np.ptp(decoy.vertices_m, axis=0).max()
        items.insert(0, Item("thing", decoy.moved(turn=rng.uniform(0, 7), scale=scale)))
    return Room(items, camera, None)


def _facing_a_wall(lens: Camera, rng: np.random.Generator) -> Room:
    """No animal, and seldom any floor: a wall with lumps on it looks much like a floor from above."""
    distance_m, height_m = rng.uniform(0.8, 3.2), rng.uniform(0.8, 2.0)
    items = [Item("thing", wall(_ROOM_M, 4, rng) if rng.random() < 0.6 else box((0.01, 12, 12)))]
    for _ in range(rng.integers(4)):
        y_m, z_m = rng.normal(0, 0.2 * distance_m, 2)
        items.append(Item("thing", hung_thing(rng).moved((0, y_m, height_m + z_m))))
    for _ in range(rng.integers(4) * (rng.random() < 0.5)):
        place_m = (-rng.uniform(0.2, 0.6) * distance_m, rng.normal(0, 0.7), 0)
        items.append(Item("thing", sample_thing(rng).moved(place_m, rng.uniform(0, 7))))
    if rng.random() < 0.12:
        place_m = (-rng.uniform(0.15, 0.5) * distance_m, rng.normal(0, 0.4), 0)
        items.append(Item("person", _person(rng).moved(place_m, rng.uniform(0, 7))))
    eye_m = np.array([-distance_m, rng.normal(0, 0.3) * distance_m, height_m])
    if rng.random() < 0.45:
        side = rng.choice((-1, 1))
        corner_m = (0, side * (max(side * eye_m[1], 0) + rng.uniform(0.2, 1.5)), 0)
        items.append(Item("thing", wall(_ROOM_M, 4, rng).moved(corner_m, side * np.pi / 2)))
    if rng.random() < 0.4:
        items.append(Item("thing", box((30, 30, 0.1), (0, 0, height_m + rng.uniform(0.6, 1.5)))))
    target_m = np.array([0, 0, height_m + rng.normal(0, 0.25) * distance_m])
    camera = _aimed(lens, lens.width * log_uniform(rng, 0.45, 1.5), target_m, eye_m, rng.normal(0, 0.08))
    return Room([*items, *_floor(1, rng)], camera, None)


def _pen(night: Night, number: int, dog: PosedDog, lens: Camera, rng: np.random.Generator) -> Room:
    """The night's own pen, seen from near its own camera, with things left in it."""
    pen, figure, joints_m = night.pen, night.figure, dog.keypoints[: len(JOINTS)]
    pen_m, faces, _ = pen.mesh()
    on_floor = (pen_m[faces, 2] <= 0).all(axis=1)
    items = [Item("thing", Solid(pen_m, faces[~on_floor])), Item("floor", Solid(pen_m, faces[on_floor]))]
    for _ in range(rng.integers(3)):
        place_m = (rng.uniform(-0.4, 0.4) * pen.width_m, rng.uniform(0.2, 0.9) * pen.depth_m, 0)
        owner, mesh = ("person", _person(rng)) if rng.random() < 0.25 else ("thing", sample_thing(rng, True))
        items.insert(0, Item(owner, mesh.moved(place_m, rng.uniform(0, 7))))
    zoom = 1 if rng.random() < 0.4 else rng.uniform(1.2, 2.4)
    size_px = np.array([pen.camera.width, pen.camera.height]) / zoom
    middle_px = np.nan_to_num(pen.camera.project(joints_m[1])) + rng.uniform(-0.3, 0.3, 2) * size_px
    corner_px = np.clip(middle_px - size_px / 2, 0, size_px * (zoom - 1))
    camera = pen.camera.cropped((*corner_px, *size_px), lens.width, lens.height)
    if rng.random() < 0.25:
        return Room(items, camera, None)
    mesh, posture = Solid(dog.vertices, figure.faces), str(night.truth["posture"][number])
    animal = Animal(mesh, joints_m, figure.face_parts, posture, figure.length_m)
    return Room([Item("animal", mesh), *items], camera, animal)
