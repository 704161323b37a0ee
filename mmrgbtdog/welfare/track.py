"""What is known of the dog in each frame, whatever the camera, and `track.npz`, which stores it."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.schema import POSTURES
from mmrgbtdog.welfare.measures import Unit

TRACK_NAME = "track.npz"
FORMAT_VERSION = 1
MAX_BLOCK_FRAMES = 20_000

FRAME = np.dtype(
    [
        ("time_s", "<f8"),
        ("position", "<f4", 2),  # the floor beneath the middle of the torso; NaN with no dog
        ("facing", "<f4", 2),  # the torso's direction seen from above, shorter than 1 when it is upright
        ("shapes", "<f4", len(POSTURES)),  # probabilities
        ("flag", "u1"),  # 0, or 1 plus an index of `measures.FLAGS`
        ("cut", "?"),  # a new recording or floor frame starts, so no path leads here
    ]
)


def empty_frames(times_s: np.ndarray) -> np.ndarray:
    """`FRAME`s with no dog in them."""
    frames = np.zeros(len(times_s), FRAME)
    frames["time_s"] = times_s
    frames["position"] = frames["facing"] = frames["shapes"] = np.nan
    return frames


@dataclass(frozen=True)
class Track:
    """Each call of `blocks` streams arrays of `FRAME` in time order. The other fields are `Measures`'."""

    blocks: Callable[[], Iterable[np.ndarray]]
    unit: Unit
    body_length: float
    clock_s: float | None = None
    cautions: tuple[str, ...] = ()

    def times_s(self) -> np.ndarray:
        """The time of every frame."""
        return np.concatenate([np.zeros(0), *(block["time_s"].copy() for block in self.blocks())])


def write_track(path: Path, track: Track) -> None:
    with atomic_path(path) as partial, zipfile.ZipFile(partial, "w") as archive:

        def add(name: str, array: object) -> None:
            # A ZipInfo carries no date, so equal tracks make equal files.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)

        add("format_version", FORMAT_VERSION)
        add("unit", track.unit)
        add("body_length", track.body_length)
        add("clock_s", np.nan if track.clock_s is None else track.clock_s)
        add("cautions", np.array(track.cautions, str))
        for block in track.blocks():
            for first in range(0, len(block), MAX_BLOCK_FRAMES):
                add(f"frames_{len(archive.filelist):06}", block[first : first + MAX_BLOCK_FRAMES])


def read_track(path: Path) -> Track:
    """Open a stored track. Its frames are read a block at a time, when they are asked for."""
    with _opened(path) as arrays:
        check_format(path, "a track", arrays["format_version"], FORMAT_VERSION)
        unit: Unit = "m" if arrays["unit"] == "m" else "body lengths"
        body_length, clock_s = float(arrays["body_length"]), float(arrays["clock_s"])
        cautions = tuple(arrays["cautions"].tolist())

    def blocks() -> Iterator[np.ndarray]:
        with _opened(path) as arrays:
            for name in arrays.files:
                if name.startswith("frames_"):
                    block = arrays[name]
                    if block.dtype != FRAME or block.ndim != 1:
                        raise ValueError("not a block of frames")
                    yield block

    return Track(blocks, unit, body_length, None if np.isnan(clock_s) else clock_s, cautions)


@contextmanager
def _opened(path: Path) -> Iterator[np.lib.npyio.NpzFile]:
    if not path.is_file():
        raise InputError(f"{path}: no such file. `mmrgbtdog kennel` writes it.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:  # type: ignore[arg-type]
            if any(part.file_size > 2 * MAX_BLOCK_FRAMES * FRAME.itemsize for part in arrays.zip.filelist):
                raise ValueError("a block is too large")
            yield arrays
    except InputError:
        raise
    except Exception as error:  # Damage fails in zipfile, zlib or numpy's header parser, with any type.
        check_memory(error, path)
        raise InputError(f"{path}: damaged, or not a track. Run `mmrgbtdog kennel` again.") from error
