"""A video's unfinished work, kept on disk in pieces, so that memory stays flat and a run can resume."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.predict.tracking.predictions import Readings
from mmrgbtdog.predict.tracking.tracklet import Stretch

PIECE_FRAMES = 300
_KIND = "unfinished work (add --overwrite to start again)"


class Pieces:
    """Piece `i` starts at frame `i * PIECE_FRAMES`. It is first read, then steadied, then drawn."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._folder, self._journal = folder, Journal(folder, settings, [])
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
        readings: Readings,
        finished: Sequence[Stretch],
        tracker_state: dict[str, Any] | None,
        damage: str | None,
    ) -> None:
        """Store the next piece as it was read. The last has no `tracker_state`."""
        state = np.frombuffer(json.dumps(tracker_state).encode(), np.uint8)
        write_arrays(self.path(self.count, "tracker.npz"), times_s=times_s, state=state)
        write_arrays(self.path(self.count, "read.npz"), **readings.arrays())
        item = {"stretches": list(map(asdict, finished)), "last": tracker_state is None, "damage": damage}
        self._journal.append(item)
        self._note(item)

    def tracker_state(self) -> dict[str, Any] | None:
        return (
            json.loads(self._arrays(self.count - 1, "tracker.npz")["state"].tobytes()) if self.count else None
        )

    def times_s(self) -> np.ndarray:
        return np.concatenate([self._arrays(index, "tracker.npz")["times_s"] for index in range(self.count)])

    def stretches(self) -> list[Stretch]:
        return [Stretch(**stretch) for item in self._journal for stretch in item["stretches"]]

    def readings(self, index: int, kind: str) -> Readings:
        """`kind` is "read" or "steady"."""
        return Readings.from_arrays(self._arrays(index, f"{kind}.npz"))

    def spans(self, frames: int) -> Iterator[tuple[int, range]]:
        """Each piece's index and frames, in a video of so many."""
        starts = range(0, frames, PIECE_FRAMES)
        return enumerate(range(start, min(start + PIECE_FRAMES, frames)) for start in starts)

    def _arrays(self, index: int, kind: str) -> dict[str, np.ndarray]:
        return read_arrays(self.path(index, kind), _KIND)
