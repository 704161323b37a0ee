"""Biovision Hierarchy (BVH) motion capture, plain or gzipped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.gzipped import read_unzipped

MAX_BVH_BYTES = 500_000_000
MAX_JOINTS = 1000
END_SITE = "/end"  # an end site is named for its parent, followed by this
_LARGEST_VALUE = 1e9
_CHANNEL = re.compile(r"[xyz](position|rotation)")


@dataclass(frozen=True)
class Capture:
    """A skeleton and its motion, in the file's own axes and units. Parents come before children."""

    path: Path
    names: tuple[str, ...]
    parents: tuple[int, ...]
    offsets: np.ndarray  # (joints, 3)
    channels: tuple[tuple[str, ...], ...]  # each joint's, in lower case
    values: np.ndarray  # (frames, channels)
    frame_time_s: float

    def world(self, frames: slice | np.ndarray = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """Positions (frames, joints, 3) and rotations (frames, joints, 3, 3) of some frames."""
        values = self.values[frames]
        positions = np.tile(self.offsets, (len(values), 1, 1))
        rotations = np.tile(np.eye(3), (len(values), len(self.names), 1, 1))
        columns = iter(values.T)
        for joint, parent in enumerate(self.parents):
            axes, angles = "", []
            for channel in self.channels[joint]:
                if channel.endswith("position"):
                    # A position channel replaces the offset.
                    positions[:, joint, "xyz".index(channel[0])] = next(columns)
                else:
                    axes += channel[0].upper()
                    angles.append(next(columns))
            if axes:
                rotations[:, joint] = Rotation.from_euler(axes, np.stack(angles, 1), degrees=True).as_matrix()
            if parent >= 0:
                step = np.einsum("fij,fj->fi", rotations[:, parent], positions[:, joint])
                positions[:, joint] = positions[:, parent] + step
                rotations[:, joint] = rotations[:, parent] @ rotations[:, joint]
        return positions, rotations


def read_bvh(path: Path) -> Capture:
    """Read a `.bvh` or `.bvh.gz` file."""
    text = read_unzipped(path, MAX_BVH_BYTES, "Cut it into clips.").decode("utf-8-sig", errors="replace")
    try:
        return _parse(path, text)
    except ValueError as error:
        raise InputError(f"{path} is not a readable BVH file: {error}. Export it again.") from error


def _parse(path: Path, text: str) -> Capture:
    start = re.search(r"\bHIERARCHY\s+(?=ROOT\b)", text, re.IGNORECASE)
    motion = re.search(r"\bMOTION\s+Frames\s*:\s*(\d+)\s+Frame\s+Time\s*:\s*(\S+)", text, re.IGNORECASE)
    if not start:
        raise ValueError("it has no HIERARCHY in UTF-8 text")
    if not motion:
        raise ValueError("it has no MOTION section with Frames and Frame Time")
    names, parents, offsets, channels = _parse_hierarchy(text[start.end() : motion.start()])
    frames, frame_time_s = int(motion[1]), float(motion[2])
    if not 1e-6 < frame_time_s < _LARGEST_VALUE:
        raise ValueError(f"its Frame Time is {motion[2]}")
    rows = [row for row in text[motion.end() :].splitlines() if row.strip()]
    if len(rows) != frames or not rows:
        raise ValueError(f"it announces {frames} frames and holds {len(rows)}")
    width = sum(map(len, channels))
    for number, row in enumerate(rows, 1):
        if len(row.split()) != width:
            raise ValueError(f"frame {number} has {len(row.split())} values for {width} channels")
    values = np.loadtxt(rows, ndmin=2, comments=None)
    if not ((np.abs(values) < _LARGEST_VALUE).all() and (np.abs(offsets) < _LARGEST_VALUE).all()):
        raise ValueError("it holds NaN or values too large for a position or an angle")
    return Capture(
        path, tuple(names), tuple(parents), np.array(offsets), tuple(channels), values, frame_time_s
    )


def _take(words: Iterator[str], count: int) -> list[str]:
    return [next(words, "") for _ in range(count)]


def _parse_hierarchy(text: str) -> tuple[list[str], list[int], list[list[float]], list[tuple[str, ...]]]:
    names: list[str] = []
    parents: list[int] = []
    offsets: list[list[float]] = []
    channels: list[tuple[str, ...]] = []
    # Each piece is the text up to a brace: a joint's own fields, then the next joint's heading.
    open_joints = [-1]
    if text.count("{") > MAX_JOINTS:
        raise ValueError(f"it has over {MAX_JOINTS} joints")
    pieces = re.split(r"([{}])", text, maxsplit=2 * MAX_JOINTS + 1)
    for piece, brace in zip(pieces[::2], pieces[1::2], strict=False):
        words = iter(piece.split())
        heading = None
        for word in words:
            keyword = word.upper()
            if keyword in ("ROOT", "JOINT"):
                heading = " ".join(words)
            elif len(open_joints) == 1:
                raise ValueError(f"'{word}' stands outside every joint")
            elif keyword == "END":
                heading = names[open_joints[-1]] + END_SITE
                break
            elif keyword == "OFFSET":
                offsets[open_joints[-1]] = [float(number) for number in _take(words, 3)]
            elif keyword == "CHANNELS":
                count = min(int(next(words, "")), 7)
                listed = tuple(channel.lower() for channel in _take(words, count))
                if len(set(listed)) < count or not all(map(_CHANNEL.fullmatch, listed)):
                    raise ValueError(f"joint {names[open_joints[-1]]} has unknown or repeated channels")
                channels[open_joints[-1]] = listed
            else:
                raise ValueError(f"'{word}' is not a BVH keyword")
        if brace == "{" and heading is not None:
            parents.append(open_joints[-1])
            open_joints.append(len(names))
            names.append(heading)
            offsets.append([])
            channels.append(())
        elif brace == "}" and heading is None and len(open_joints) > 1:
            if not offsets[closed := open_joints.pop()]:
                raise ValueError(f"joint {names[closed]} has no OFFSET")
        else:
            raise ValueError("its braces do not match its joints")
    if len(open_joints) > 1 or not names:
        raise ValueError("its braces do not match its joints")
    return names, parents, offsets, channels
