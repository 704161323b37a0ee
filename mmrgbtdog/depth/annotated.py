"""Annotated frames of recordings, with the dog already found: what training and scoring start from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmrgbtdog.depth.scene.detections import Detection, DogSegmenter, read_chunks
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth import RECORDING_READERS, open_recording
from mmrgbtdog.io.segments import read_segments

LABELS_NAME = "labels.csv"


@dataclass(frozen=True, eq=False)
class AnnotatedFrame:
    """`truth` is (7, 2, 2) working pixels, NaN for hidden parts. `detection` is None if no dog was found."""

    recording: Path
    number: int
    time_s: float
    detection: Detection | None
    truth: np.ndarray
    tags: Mapping[str, object]


def labelled_folders(root: Path) -> list[Path]:
    """Each folder at or under `root` that holds a `labels.csv`, in order."""
    if not (tables := sorted(root.rglob(LABELS_NAME))):
        raise InputError(f"{root}: no {LABELS_NAME} is in or under it. See docs/guides/kennel.md.")
    return [table.parent for table in tables]


def recording_in(folder: Path) -> Path:
    """The one `.bag`, `.db3` or `.mkv` in the folder, or else the folder itself."""
    files = [path for path in folder.iterdir() if path.suffix.lower() in RECORDING_READERS]
    if len(files) > 1:
        raise InputError(f"{folder} holds several recordings. Give each its own folder and labels.")
    return files[0] if files else folder


def read_annotated(root: Path, split: str | None = None, every: int = 1) -> list[AnnotatedFrame]:
    """Every frame with a visible part in each `labels.csv` at or under `root`, in order.

    `split` keeps the frames that have that value in their `split` column, and `every` one in so many.
    """
    frames = [frame for one in labelled_folders(root) for frame in _read_one(one / LABELS_NAME, split, every)]
    if not frames:
        raise InputError(f"{root}: no labelled frame{f' has the split {split}' if split else ''}. Add some.")
    return frames


def choose_frames(frames: Sequence[AnnotatedFrame], count: int, seed: int = 0) -> list[AnnotatedFrame]:
    """A random `count` of `frames`, in order. With one seed, a larger choice holds every smaller one."""
    if not 0 < count <= len(frames):
        raise InputError(f"{count} frames were asked for, of {len(frames)} annotated. Ask for fewer.")
    return [frames[index] for index in sorted(np.random.default_rng(seed).permutation(len(frames))[:count])]


def _read_one(table: Path, split: str | None, every: int) -> list[AnnotatedFrame]:
    source, rows = recording_in(table.parent), read_segments(table)[::every]
    if split and rows and "split" not in rows[0].tags:
        raise InputError(f"{table} has no split column. Add one, with train, validation or test in each row.")
    labels = {
        row.frame: row
        for row in rows
        if np.isfinite(row.segments).any() and (not split or str(row.tags["split"]).lower() == split.lower())
    }
    if not labels:
        return []
    # The frame before a labelled one gives its motion.
    wanted = {*labels, *(number - 1 for number in labels if number)}
    recording = open_recording(source)
    view = WorkingView(recording)
    segmenter = DogSegmenter(view.camera)
    annotated = []
    with tqdm(desc=table.parent.name, total=len(wanted), unit="frame", leave=False, disable=None) as bar:
        for chunk in read_chunks(recording, view, wanted):
            for frame, detection in zip(chunk, segmenter.find(chunk), strict=True):
                if row := labels.pop(frame.number, None):
                    truth = view.from_recording(row.segments)
                    annotated.append(
                        AnnotatedFrame(recording.path, frame.number, frame.time_s, detection, truth, row.tags)
                    )
            bar.update(len(chunk))
    if labels:
        cause = recording.problems[0] if recording.problems else "frames are counted from 0"
        raise InputError(f"{table} labels frame {min(labels)}, which the recording lacks: {cause}")
    return annotated
