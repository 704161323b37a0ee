"""What is known of the dog in each frame, whatever the camera, and `track.npz`, which stores it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from mmrgbtdog.io.arrays import opened_arrays, stream_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.schema import POSTURES
from mmrgbtdog.welfare.measures import Unit
from mmrgbtdog.welfare.smoothing import CUTOFF_HZ

TRACK_NAME = "track.npz"
FORMAT_VERSION = 2
MAX_BLOCK_FRAMES = 20_000

FRAME = np.dtype(
    [
        ("time_s", "<f8"),
        ("position", "<f4", 2),  # the floor beneath the middle of the torso; NaN with no dog
        ("facing", "<f4", 2),  # the torso's direction seen from above, shorter than 1 when it is upright
        ("shapes", "<f4", len(POSTURES)),  # probabilities
        ("flag", "u1"),  # 0, or 1 plus an index of `measures.FLAGS`
        ("cut", "?"),  # a new recording or floor frame starts, so no path leads here
        ("motion", "<f4"),  # the share of the dog's pixels that are changing; NaN if that is not known
        ("zones", "<u2"),  # bit i is set while the dog is in zone i of `Track.zone_names`
        ("camera_moved", "?"),  # so `position` and `motion` tell nothing
    ]
)
_FRAME_1 = np.dtype(FRAME.descr[:6])
REST_WITHOUT_PIXELS = (
    "These tracks do not hold the movement of the dog's pixels, so all the time in which it stayed in one "
    "place counts as rest. For a stricter figure, make the report from the recording."
)


def empty_frames(times_s: np.ndarray) -> np.ndarray:
    """`FRAME`s with no dog in them."""
    frames = np.zeros(len(times_s), FRAME)
    frames["time_s"] = times_s
    frames["position"] = frames["facing"] = frames["shapes"] = frames["motion"] = np.nan
    return frames


@dataclass(frozen=True)
class Track:
    """Each call of `blocks` streams arrays of `FRAME` in time order.

    `left_out_s` holds the start and end of each spell that is not scored. Quicker changes of place than
    `cutoff_hz` are taken for noise. The other fields are `Measures`'.
    """

    blocks: Callable[[], Iterable[np.ndarray]]
    unit: Unit
    body_length: float
    clock_s: float | None = None
    cautions: tuple[str, ...] = ()
    zone_names: tuple[str, ...] = ()
    left_out_s: tuple[tuple[float, float], ...] = ()
    cutoff_hz: float = CUTOFF_HZ

    def times_s(self) -> np.ndarray:
        """The time of every frame."""
        return np.concatenate([np.zeros(0), *(block["time_s"].copy() for block in self.blocks())])


def write_track(path: Path, track: Track) -> None:
    head = {
        "format_version": FORMAT_VERSION,
        "unit": track.unit,
        "body_length": track.body_length,
        "clock_s": np.nan if track.clock_s is None else track.clock_s,
        "cautions": np.array(track.cautions, str),
        "zone_names": np.array(track.zone_names, str),
        "left_out_s": np.array(track.left_out_s, float).reshape(-1, 2),
        "cutoff_hz": track.cutoff_hz,
    }
    starts = ((block, first) for block in track.blocks() for first in range(0, len(block), MAX_BLOCK_FRAMES))
    frames = ((f"frames_{n:06}", block[at : at + MAX_BLOCK_FRAMES]) for n, (block, at) in enumerate(starts))
    stream_arrays(path, chain(head.items(), frames))


def read_track(path: Path) -> Track:
    """Open a stored track. Its frames are read a block at a time, when they are asked for."""
    with _opened(path) as arrays:
        check_format(path, "a track", arrays["format_version"], FORMAT_VERSION)
        unit: Unit = "m" if arrays["unit"] == "m" else "body lengths"
        body_length, clock_s = float(arrays["body_length"]), float(arrays["clock_s"])
        first_format = bool(arrays["format_version"] == 1)
        cautions = (*arrays["cautions"].tolist(), *[REST_WITHOUT_PIXELS] * first_format)
        zone_names = () if first_format else tuple(arrays["zone_names"].tolist())
        left_out_s = () if first_format else tuple(map(tuple, arrays["left_out_s"].tolist()))
        cutoff_hz = float(arrays.get("cutoff_hz", CUTOFF_HZ))

    def blocks() -> Iterator[np.ndarray]:
        with _opened(path) as arrays:
            for name in arrays.files:
                if name.startswith("frames_"):
                    block = arrays[name]
                    if block.dtype != (_FRAME_1 if first_format else FRAME) or block.ndim != 1:
                        raise ValueError("not a block of frames")
                    yield _migrated(block) if first_format else block

    known_s = None if np.isnan(clock_s) else clock_s
    return Track(blocks, unit, body_length, known_s, cautions, zone_names, left_out_s, cutoff_hz)


def _migrated(block: np.ndarray) -> np.ndarray:
    frames = empty_frames(block["time_s"])
    frames[list(_FRAME_1.names or ())] = block
    return frames


def _opened(path: Path) -> AbstractContextManager[np.lib.npyio.NpzFile]:
    return opened_arrays(
        path, "a track", "`mmrgbtdog kennel` or `report`", 2 * MAX_BLOCK_FRAMES * FRAME.itemsize
    )
