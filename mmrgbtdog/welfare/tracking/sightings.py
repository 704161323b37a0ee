"""What the pen tracker saw in one video, and `tracks/NAME.npz`, which stores it."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog.io.arrays import opened_arrays, stream_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.schema import JOINTS, POSTURES, SPECIES

FORMAT_VERSION = 1
SUFFIX = ".npz"
_MEMORY = "memory_"
_MAX_CHUNK_BYTES = 64 << 20

# A frame that the tracker looked at.
LOOK = np.dtype(
    [
        ("time_s", "<f8"),
        ("camera_moved", "?"),
        ("displacement", "<f4"),  # of the view since the first frame, as a share of its size
        ("filmed", "?"),  # it is in the overlay
    ]
)
# A thing in one look. Its fields from `prediction` on are kept for as long as its pixels stay the same.
SIGHTING = np.dtype(
    [
        ("look", "<i4"),  # in its chunk
        ("motion", "<f4"),  # the share of its pixels that have changed since the look before
        ("tracklet", "<i4"),
        ("prediction", "<i4"),  # a number that rises with each run of the networks
        ("box_xyxy", "<f4", 4),
        ("detected", "<f4", len(SPECIES)),  # the detector's scores
        ("dog", "<f4"),  # log odds, from this picture alone
        ("person", "<f4"),
        ("travel", "<f4"),  # 0 to 1: how plainly it came here by moving
        ("novelty", "<f4"),  # see `BackgroundModel.novelty`
        ("examined", "?"),  # it has come to rest, and was predicted again in several views
        ("postures", "<f4", len(POSTURES)),  # NaN from a model that gives none
        ("joints_px", "<f4", (len(JOINTS), 2)),
        ("joint_scores", "<f2", len(JOINTS)),
    ]
)


class SightingsChunk(NamedTuple):
    looks: np.ndarray
    sightings: np.ndarray


def write_sightings(path: Path, chunks: Iterable[SightingsChunk], memory: Mapping[str, np.ndarray]) -> None:
    """`memory` is the tracker's at the end, from which the next video goes on."""

    def arrays() -> Iterator[tuple[str, object]]:
        yield "format_version", FORMAT_VERSION
        for number, chunk in enumerate(chunks):
            yield from ((f"{kind}_{number:06}", rows) for kind, rows in chunk._asdict().items())
        yield from ((_MEMORY + name, array) for name, array in memory.items())

    stream_arrays(path, arrays(), compressed=True)


def read_sightings(path: Path) -> Iterator[SightingsChunk]:
    """A chunk at a time."""
    with opened_arrays(path, "a pen's sightings", "`mmrgbtdog report`", _MAX_CHUNK_BYTES) as arrays:
        check_format(path, "a pen's sightings", arrays["format_version"], FORMAT_VERSION)
        for name in arrays.files:
            if name.startswith("looks_"):
                chunk = SightingsChunk(arrays[name], arrays[name.replace("looks", "sightings")])
                if (chunk.looks.dtype, chunk.sightings.dtype) != (LOOK, SIGHTING):
                    raise ValueError("not sightings")
                yield chunk


def read_memory(path: Path) -> dict[str, np.ndarray]:
    with opened_arrays(path, "a pen's sightings", "`mmrgbtdog report`", _MAX_CHUNK_BYTES) as arrays:
        return {name.removeprefix(_MEMORY): arrays[name] for name in arrays.files if name.startswith(_MEMORY)}
