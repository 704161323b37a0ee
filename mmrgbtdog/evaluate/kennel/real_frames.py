"""A kennel model on the real depth frames of pigs, cattle and empty rooms, each given alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from scipy.stats import binomtest

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.observation import KennelModel, Observation
from mmrgbtdog.depth.overlay import draw_overlay
from mmrgbtdog.depth.scene.detections import read_chunks
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel.reshooting import VARIATIONS, RealFrame, RealFrameRecording
from mmrgbtdog.evaluate.kennel.tables import table
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.depth_recording import EVERY_FRAME

_KINECT = Camera(640, 480, 525, 525, 319.5, 239.5)
_D435 = Camera(848, 480, 425, 425, 423.5, 239.5)  # assumed: the cattle's source gives no intrinsics
# Model-labelled from the depth images, in the order of their paths: the middle of rump and of shoulders.
_PIG_TORSOS_PX = (
    [(200, 430), (380, 280)],
    [(230, 380), (380, 260)],
    *[[(260, 370), (400, 255)]] * 7,
    [(235, 255), (420, 265)],
    [(150, 180), (400, 250)],
    [(480, 205), (300, 225)],
    [(390, 225), (200, 225)],
    [(170, 190), (360, 170)],
)
_CATTLE_TORSOS_PX = [[(485, 188), (215, 190)]] * 6
_LUMPS_M = ((0.25, 0.25, 0.2), (0.4, 0.18, 0.2), (0.15, 0.3, 0.12))
_TILE, _TILES_A_ROW = (240, 180), 8
_PAN_DEG = np.arange(-8, 8, 0.4)


class RealShots(NamedTuple):
    pigs: list[RealFrame]
    cattle: list[RealFrame]
    rooms: list[RealFrame]
    offices: list[RealFrame]

    @property
    def walls(self) -> list[RealFrame]:
        """No floor is in these: the offices, and bare wall above the room's desk."""
        return [*self.offices, *(shot.cropped(0.55, 0.03, 0.03, 0.58) for shot in self.rooms)]


class FrameResult(NamedTuple):
    """`torso_px` is in the shot's pixels, and `picture` is the overlay."""

    shot: RealFrame
    seen: Observation
    torso_px: np.ndarray
    has_floor: bool
    picture: np.ndarray

    @property
    def along_the_body(self) -> bool:
        """Within 25 degrees of the label, over a third as long, and with its middle on it."""
        true, found = (ends[1] - ends[0] for ends in (self.shot.torso_px, self.torso_px))
        length = np.linalg.norm(true)
        along = abs(true @ found) / length
        centred = np.linalg.norm((self.torso_px - self.shot.torso_px).mean(axis=0)) < 0.4 * length
        return bool(centred and along > max(np.cos(np.radians(25)) * np.linalg.norm(found), 0.35 * length))

    @property
    def headed(self) -> bool:
        same_way = np.vdot(np.diff(self.torso_px, axis=0), np.diff(self.shot.torso_px, axis=0)) > 0
        return self.along_the_body and bool(same_way)


def read_real_shots(data_dir: Path) -> RealShots:
    def found(pattern: str) -> list[Path]:
        if not (paths := sorted(data_dir.glob(pattern))):
            raise InputError(f"{data_dir / pattern}: no such files. See data/README.md.")
        return paths

    def stills(pattern: str, camera: Camera, torsos_px: Sequence = ()) -> list[RealFrame]:
        shots = [
            RealFrame(np.asarray(Image.open(path), np.float32) * np.float32(0.001), camera)
            for path in found(pattern)
        ]
        labelled = zip(shots, torsos_px, strict=True)
        return [shot._replace(torso_px=np.array(ends)) for shot, ends in labelled] if torsos_px else shots

    offices = []
    for path in found("recording-azure-kinect-mkv/*.mkv") + found("recording-realsense-bag/*.bag"):
        view = WorkingView(recording := open_recording(path))
        offices += [RealFrame(view.depth_m(frame.depth), view.camera) for frame in recording.frames()]
    return RealShots(
        stills("depth-pigs-in-pen/*/*.png", _KINECT, _PIG_TORSOS_PX),
        stills("depth-cattle-realsense-beef/*.png", _D435, _CATTLE_TORSOS_PX),
        stills("depth-room-pcl/*.png", _KINECT),
        offices,
    )


def observe_shots(model: KennelModel, shots: Sequence[RealFrame]) -> Iterator[FrameResult]:
    """As one recording, of which the model knows nothing beforehand."""
    view = WorkingView(recording := RealFrameRecording(shots))
    estimator = model.start(view.camera, {})
    for chunk in read_chunks(recording, view, EVERY_FRAME):
        for frame, seen in zip(chunk, estimator.observe(chunk), strict=True):
            torso_px, picture = view.to_recording(seen.segments[0]), draw_overlay(frame.depth_m, seen, "")
            yield FrameResult(shots[frame.number], seen, torso_px, estimator.pen is not None, picture)


def each_alone(model: KennelModel, shots: Iterable[RealFrame]) -> list[FrameResult]:
    return [outcome for shot in shots for outcome in observe_shots(model, [shot])]


def _share(holds: Iterable[bool]) -> str:
    """Such as "19 of 20 (76-99)", with Wilson's interval in percent."""
    each = list(holds)
    low, high = binomtest(sum(each), len(each)).proportion_ci(method="wilson")
    return f"{sum(each)} of {len(each)} ({100 * low:.0f}-{100 * high:.0f})"


def score_real_frames(model: KennelModel, real: RealShots) -> tuple[str, dict[str, list[np.ndarray]]]:
    """A Markdown table, and the overlays behind each of its rows."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    pictures = {}

    def add(row: str, animals: Sequence[FrameResult], empty: Sequence[FrameResult]) -> None:
        if animals:
            columns["animal found"][row] = _share(one.seen.blob is not None for one in animals)
            columns["torso along it"][row] = _share(one.along_the_body for one in animals)
            columns["and head at the right end"][row] = _share(one.headed for one in animals)
        columns["rooms with no dog or person"][row] = _share(
            one.seen.status == "not_visible" for one in empty
        )
        pictures[row] = [one.picture for one in (*animals, *empty)]

    for name, variations in VARIATIONS.items():
        animals, empty = (
            each_alone(model, (vary(shot) for vary in variations for shot in shots))
            for shots in (real.pigs + real.cattle, real.rooms + real.offices)
        )
        add(name, animals, empty)
    pans = [real.rooms, *([shot.turned(yaw_deg=deg) for deg in _PAN_DEG] for shot in real.rooms[::2])]
    add("panned", [], [one for shots in pans for one in observe_shots(model, shots)])
    lumps = [shot.with_lump(radii_m) for shot in real.walls for radii_m in _LUMPS_M]
    add("walls, bare or with a lump", [], walls := each_alone(model, real.walls + lumps))
    floorless = f"No floor was found in {_share(not one.has_floor for one in walls)} of those walls."
    return f"{table('Real frames', columns)}\n{floorless}", pictures


def write_sheets(folder: Path, overlays: Mapping[str, Sequence[np.ndarray]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, pictures in overlays.items():
        sheet = Image.new("RGB", (_TILES_A_ROW * _TILE[0], -(-len(pictures) // _TILES_A_ROW) * _TILE[1]))
        for index, picture in enumerate(pictures):
            row, column = divmod(index, _TILES_A_ROW)
            sheet.paste(ImageOps.pad(Image.fromarray(picture), _TILE), (column * _TILE[0], row * _TILE[1]))
        sheet.save(folder / f"{name.replace(',', '').replace(' ', '_')}.png")
