"""A scripted night: its truth costs next to nothing, and its frames are rendered on demand."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.body.looks.breeds import BREEDS
from mmrgbtdog.body.model import PosedDog, load_body_model
from mmrgbtdog.body.motion.mocap_split import SPLITS
from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.body.sampling import SampledDog, sample_dog
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.segments import SEGMENT_PARTS
from mmrgbtdog.synth.kennel.nights.animation import Animator
from mmrgbtdog.synth.kennel.nights.figure import Figure, model_figure
from mmrgbtdog.synth.kennel.nights.mounts import sample_night_pen
from mmrgbtdog.synth.kennel.nights.person import Person
from mmrgbtdog.synth.kennel.nights.props import Blanket, prop_mesh
from mmrgbtdog.synth.kennel.nights.script import ACTS, Script, write_script
from mmrgbtdog.synth.kennel.nights.script_builder import Notes, ScriptBuilder
from mmrgbtdog.synth.kennel.nights.stage import Body, Stage, View
from mmrgbtdog.synth.kennel.nights.stances import POSE_POSTURES
from mmrgbtdog.synth.kennel.pen import CLOTH
from mmrgbtdog.synth.kennel.recording import seeded
from mmrgbtdog.synth.kennel.sensor import Sensor
from mmrgbtdog.synth.kennel.truth import true_segments, view_name

MAX_NIGHT_SECONDS = 12 * 3600
_HELD_OUT_BREEDS = {"validation": ("boxer", "spaniel", "spitz"), "test": ("pointer", "beagle", "pit_bull")}
_SENSORS = 4  # in each split: making one's noise costs as much as ten frames
_DRAG_TICKS = 1.5 * FPS  # to pull the blanket over, or to shake it off
_POSED_TOGETHER = 50
_BACKDROPS = 40
_STEEP = np.sin(np.radians(60))  # a line of sight that counts as overhead


@dataclass(frozen=True)
class NightFrame:
    depth: np.ndarray  # (480, 640) uint16 millimetres, with the sensor's noise
    view: View  # the truth of each pixel
    keypoints_m: np.ndarray  # (48, 3) the dog's, seen or not
    segments: np.ndarray  # (7, 2, 2) pixels, NaN for a hidden part


class Night:
    """`fps` frames a second of a script. Frames are numbered from 0."""

    def __init__(self, builder: ScriptBuilder, script: Script, fps: float, split: str) -> None:
        self.figure, self.pen, self.script, self.fps = builder.figure, builder.pen, script, fps
        self._ticks = np.arange(0, len(script.ticks) - 0.5, FPS / fps).round().astype(int)
        self.times_s, self.duration_s = self._ticks / FPS, len(script.ticks) / FPS
        rng, self._second_dog = builder.rng, builder.second_dog
        self._animation = Animator(self.figure, script, self.pen, rng)
        self._visitors = [
            Person(visit.ticks, rng)
            if visit.kind == "person"
            else Animator(self._second_dog, Script(visit.ticks, Notes(), None), self.pen, rng)
            for visit in script.notes.visits
        ]
        self._props = [prop_mesh(prop.kind, prop.place, rng) for prop in script.notes.props]
        self._blanket = Blanket(self.pen, rng.uniform(0.75, 0.95) * self.figure.length_m, rng)
        camera, unit = self.pen.camera, _SENSORS * SPLITS.index(split) + int(rng.integers(_SENSORS))
        ambient = float(np.exp(rng.uniform(-0.4, 0.5)))
        self.stage = Stage(self.pen, Sensor((camera.height, camera.width), camera.fx, unit, ambient))
        self._noise = int(rng.integers(2**40))
        self._still: tuple[tuple[complex | None, int], View, dict[int, np.ndarray]] | None = None

    def __len__(self) -> int:
        return len(self._ticks)

    @cached_property
    def truth(self) -> dict[str, np.ndarray]:
        """The columns of `truth.csv` that need no picture."""
        places, notes = self._animation.places, self.script.notes
        poses = self.script.ticks["pose"][self._ticks]
        activity, visitor = np.full((2, len(self)), "", object)
        for event in notes.events:
            activity[slice(*np.searchsorted(self.times_s, (event.start_s, event.stop_s)))] = event.kind
        for visit in notes.visits:
            inside = np.flatnonzero(self._in_pen(visit.ticks["place"])) + visit.start
            visitor[slice(*np.searchsorted(self._ticks, inside[[0, -1]]))] = visit.kind
        return {
            "time_s": self.times_s,
            "x_m": places.real[self._ticks],
            "y_m": places.imag[self._ticks],
            "heading_rad": np.angle(np.exp(1j * self._animation.headings[self._ticks])),
            "posture": np.array(list(POSE_POSTURES.values()))[poses],
            "pose": np.array(list(POSE_POSTURES))[poses],
            "distance_m": np.cumsum(np.abs(np.diff(places, prepend=places[0])) * self._in_pen(places))[
                self._ticks
            ],
            "activity": activity,
            "away": ~self._in_pen(places[self._ticks]),
            "covered": self._blanket_state(self._ticks)[1] > 0.5,
            "visitor": visitor,
        }

    def tags(self, frame: int) -> dict[str, str]:
        """The further columns of `labels.csv`."""
        truth, camera = self.truth, self.pen.camera
        place_m = np.array([truth["x_m"][frame], truth["y_m"][frame]])
        sight = camera.position_m - (*place_m, self.figure.leg_m)
        steep = sight[2] > _STEEP * np.linalg.norm(sight)
        view = "overhead" if steep else view_name(place_m, truth["heading_rad"][frame], camera)
        return {
            "view": view,
            **{name: str(truth[name][frame]) for name in ("posture", "pose", "activity", "visitor")},
        }

    def joints_m(self, frames: Sequence[int] | np.ndarray) -> np.ndarray:
        """(N, 43, 3) in the pen."""
        return self._animation.joints(self._ticks[frames])[0]

    def dogs(self, frames: Sequence[int] | np.ndarray) -> list[PosedDog]:
        """The dog's surface and its 48 keypoints, in each of `frames`."""
        ticks = self._ticks[frames]
        posed = zip(*self._animation.joints(ticks), map(self._animation.breath, ticks), strict=True)
        return [self.figure.posed(*arguments) for arguments in posed]

    def frames(self, numbers: Iterable[int]) -> Iterator[NightFrame]:
        """Quickest in rising order. Each is the same whichever others are asked for."""
        for batch, wanted in groupby(numbers, lambda number: number // _POSED_TOGETHER):
            first = batch * _POSED_TOGETHER
            dogs = self.dogs(np.arange(first, min(first + _POSED_TOGETHER, len(self))))
            for number in wanted:
                yield self.render(number, dogs[number - first])

    def render(self, frame: int, dog: PosedDog, backdrops: int = _BACKDROPS) -> NightFrame:
        """`dog` is this frame's, from `dogs`.

        To save time, only what moves gets fresh noise. The rest is one of `backdrops` readings of the pen.
        """
        tick, sensor = int(self._ticks[frame]), self.stage.sensor
        (centre,), (cover,) = self._blanket_state(np.array([tick]))
        still, readings = self._still_life(
            None if cover else centre, sum(p.start <= tick for p in self.script.notes.props)
        )
        backdrop = random.Random(self._noise + tick).randrange(backdrops)
        if backdrop not in readings:
            readings[backdrop] = self._read_still(still, backdrop)
        bodies = self._animals(tick, dog)
        if cover:
            bodies.append(Body("blanket", *self._blanket.mesh(centre, cover, dog.vertices), CLOTH))
        view, depth = self.stage.view(bodies, still), readings[backdrop].copy()
        for window in view.windows:
            depth[window] = sensor.read(view.depth_m, view.reflectance, self._noise + tick, window)
        hidden = np.full((len(SEGMENT_PARTS), 2, 2), np.nan)
        segments = true_segments(dog.keypoints, self.pen.camera, view.parts) if view.visible_share else hidden
        return NightFrame(depth, view, dog.keypoints, segments)

    def bodies(self, frame: int, dog: PosedDog) -> list[Body]:
        """The dog, and then all else that is in the pen in this frame."""
        tick, notes = int(self._ticks[frame]), self.script.notes
        (centre,), (cover,) = self._blanket_state(np.array([tick]))
        left = self._props[: sum(prop.start <= tick for prop in notes.props)]
        bodies = [*self._animals(tick, dog), *(Body("prop", *mesh, CLOTH) for mesh in left[-1:])]
        if notes.covers:
            bodies.append(Body("blanket", *self._blanket.mesh(centre, cover, dog.vertices), CLOTH))
        return bodies

    def empty_frame(self, number: int = 0) -> np.ndarray:
        """The sensor's reading of the pen with no dog, blanket or prop. Each `number` has its own noise."""
        return self._read_still(self.stage.view([]), _BACKDROPS + number)

    def describe(self) -> dict[str, Any]:
        """What `scene.json` holds."""
        return {
            "version": 1,
            "breed": self.figure.name,
            "body_length_m": self.figure.length_m,
            **self.pen.describe(),
        }

    def _in_pen(self, places: np.ndarray) -> np.ndarray:
        return (places.imag > 0) & (places.imag < self.pen.depth_m)

    def _blanket_state(self, ticks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its centre, which starts on the bed, and how far it is over the dog."""
        centres, cover = np.full(len(ticks), complex(*self.pen.bed_centre_m)), np.zeros(len(ticks))
        for spell in self.script.notes.covers:
            drawn = np.clip((ticks - spell.start) / _DRAG_TICKS, 0, 1)
            centres += drawn * (spell.centre - centres)
            cover += np.minimum(drawn, np.clip((spell.stop - ticks) / _DRAG_TICKS, 0, 1))
        return centres, cover

    def _read_still(self, view: View, number: int) -> np.ndarray:
        return self.stage.sensor.read(
            view.depth_m, view.reflectance, self._noise + len(self.script.ticks) + number
        )

    def _still_life(
        self, blanket_centre: complex | None, props_left: int
    ) -> tuple[View, dict[int, np.ndarray]]:
        """The pen with what lies still in it, and the sensor's readings of that so far."""
        if self._still and self._still[0] == (blanket_centre, props_left):
            return self._still[1:]
        # Whoever leaves a thing takes the last one away.
        bodies = [Body("prop", *mesh, CLOTH) for mesh in self._props[:props_left][-1:]]
        if self.script.notes.covers and blanket_centre is not None:
            bodies.append(Body("blanket", *self._blanket.mesh(blanket_centre, 0, None), CLOTH))
        self._still = (blanket_centre, props_left), self.stage.view(bodies), {}
        return self._still[1:]

    def _animals(self, tick: int, dog: PosedDog) -> list[Body]:
        figure, notes = self.figure, self.script.notes
        bodies = [Body("dog", dog.vertices, figure.faces, figure.reflectance, figure.face_parts)]
        for visit, visitor in zip(notes.visits, self._visitors, strict=True):
            if not 0 <= tick - visit.start < len(visit.ticks):
                continue
            if isinstance(visitor, Person):
                bodies.append(Body("person", *visitor.mesh(tick - visit.start), visitor.reflectance))
            else:
                (joints,), (rotations,) = visitor.joints(np.array([tick - visit.start]))
                second_dog = self._second_dog
                bodies.append(
                    Body(
                        "second_dog",
                        second_dog.posed(joints, rotations).vertices,
                        second_dog.faces,
                        second_dog.reflectance,
                        rotations=rotations,
                    )
                )
        return bodies


def split_breeds(split: str) -> tuple[str, ...]:
    """No breed is in two splits."""
    if split not in SPLITS:
        raise InputError(f"Unknown split {split!r}. Choose from: {', '.join(SPLITS)}.")
    held_out = {breed for breeds in _HELD_OUT_BREEDS.values() for breed in breeds}
    return _HELD_OUT_BREEDS.get(split) or tuple(breed for breed in BREEDS if breed not in held_out)


def sample_looks(
    seed: int, split: str = "train", breed: str | None = None, coat: str | None = None
) -> SampledDog:
    """The dog of `sample_night` with these arguments, for a colour render."""
    breeds, rng = split_breeds(split), seeded(seed, 4, SPLITS.index(split))
    return sample_dog(load_body_model(), rng, breed or str(rng.choice(breeds)), coat)


def sample_script_builder(
    seed: int,
    split: str = "train",
    clips: Mapping[str, Performance] | None = None,
    sleep_s: float = 20.0,
    breed: str | None = None,
    coat: str | None = None,
    mesh: Path | None = None,
    figure: Figure | None = None,
    mount: str | None = None,
    front: str | None = None,
) -> ScriptBuilder:
    """The dogs and the pen, before any act. A rigged `mesh`, or any `figure`, replaces our model."""
    if not 1 <= sleep_s <= MAX_NIGHT_SECONDS:
        raise InputError(f"`sleep_s` is {sleep_s:g}. Give 1 to {MAX_NIGHT_SECONDS}.")
    breeds = split_breeds(split)
    rng = seeded(seed, 3, SPLITS.index(split))
    if mesh:
        from mmrgbtdog.synth.kennel.nights.external_mesh import external_mesh_figure  # loads torch

        figure = external_mesh_figure(mesh)
    figure = figure or model_figure(sample_looks(seed, split, breed, coat))
    second_dog = model_figure(sample_dog(load_body_model(), rng, str(rng.choice(breeds))))
    return ScriptBuilder(
        figure, second_dog, sample_night_pen(rng, figure.length_m, mount, front), clips or {}, sleep_s, rng
    )


def sample_night(
    seed: int = 0,
    seconds: float | None = None,
    split: str = "train",
    fps: float = 10,
    acts: Sequence[str] = tuple(ACTS),
    **choices: Any,
) -> Night:
    """A night of `seconds`, or as long as it takes to play each of `acts` once.

    `choices` go to `sample_script_builder`.
    """
    if seconds is not None and not 0.1 <= seconds <= MAX_NIGHT_SECONDS:
        raise InputError(f"`seconds` is {seconds:g}. Give 0.1 to {MAX_NIGHT_SECONDS} for a night.")
    if not 1 <= fps <= FPS:
        raise InputError(f"`fps` is {fps:g}. Give 1 to {FPS}.")
    builder = sample_script_builder(seed, split, **choices)
    return Night(builder, write_script(builder, acts, seconds), fps, split)
