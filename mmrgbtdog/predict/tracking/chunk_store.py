"""A video's unfinished work, kept on disk in chunks, so that memory stays flat and a run can resume."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.predict.tracking.predictions import FramePredictions
from mmrgbtdog.predict.tracking.tracklet import Tracklet

CHUNK_FRAMES = 300


class VideoChunkStore:
    """Chunk `i` starts at frame `i * CHUNK_FRAMES`. It is predicted, post-processed, then drawn."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._journal = folder, Journal(folder / "chunks.jsonl")
        self.count, self.complete, self.damage = 0, False, None
        for item in self._journal:
            self._note(item)

    def _note(self, item: dict[str, Any]) -> None:
        self.count, self.complete, self.damage = self.count + 1, item["last"], item["damage"]

    def path(self, index: int, kind: str) -> Path:
        return self._folder / f"{index}.{kind}"

    def add(
        self,
        times_s: Sequence[float],
        predictions: FramePredictions,
        finished: Sequence[Tracklet],
        tracker_state: dict[str, Any] | None,
        damage: str | None,
    ) -> None:
        """Store the next chunk as it was predicted. The last has no `tracker_state`."""
        state = np.frombuffer(json.dumps(tracker_state).encode(), np.uint8)
        write_arrays(self.path(self.count, "tracker.npz"), times_s=times_s, state=state)
        write_arrays(self.path(self.count, "raw.npz"), **predictions.arrays())
        item = {"tracklets": list(map(asdict, finished)), "last": tracker_state is None, "damage": damage}
        self._journal.append(item)
        self._note(item)

    def tracker_state(self) -> dict[str, Any] | None:
        return (
            json.loads(self._arrays(self.count - 1, "tracker.npz")["state"].tobytes()) if self.count else None
        )

    def times_s(self) -> np.ndarray:
        return np.concatenate([self._arrays(index, "tracker.npz")["times_s"] for index in range(self.count)])

    def tracklets(self) -> list[Tracklet]:
        return [Tracklet(**tracklet) for item in self._journal for tracklet in item["tracklets"]]

    def predictions(self, index: int, kind: str) -> FramePredictions:
        """`kind` is "raw" or "postprocessed"."""
        return FramePredictions.from_arrays(self._arrays(index, f"{kind}.npz"))

    def spans(self, frames: int) -> Iterator[tuple[int, range]]:
        """Each chunk's index and frames, in a video of so many."""
        starts = range(0, frames, CHUNK_FRAMES)
        return enumerate(range(start, min(start + CHUNK_FRAMES, frames)) for start in starts)

    def _arrays(self, index: int, kind: str) -> dict[str, np.ndarray]:
        return read_arrays(self.path(index, kind), f"unfinished work (to start again, delete {self._folder})")
