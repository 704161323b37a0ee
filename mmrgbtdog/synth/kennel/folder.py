"""The folder of a simulated recording: its frames are written once each, by one process or in shards."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.depth_folder import write_camera, write_timestamps
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.shard import Shard, share
from mmrgbtdog.synth.kennel.sensor import METRES_PER_UNIT

MAX_FRAMES = 1_000_000  # names have six digits
_TABLES = ("labels.csv", "truth.csv", "timestamps.csv", "camera.json", "events.csv", "behaviours.csv")
_SCENE = "scene.json"  # written first: it marks a folder's frames as simulated
_FRAME_NAMES = "[0-9]" * 6 + ".png"

# Gives each of some frames' depth, and what the journal should keep of its truth.
Renderer = Callable[[Sequence[int]], Iterable[tuple[np.ndarray, Any]]]


class SimulatedFolder:
    """An interrupted job with the same `description`, which becomes `scene.json`, is continued."""

    def __init__(
        self, out_dir: Path, description: dict[str, Any], overwrite: bool, shard: Shard | None
    ) -> None:
        _refuse_other_pictures(out_dir)
        self._out_dir, text = out_dir, _scene_text(description)
        self.journal = Journal(out_dir, {"scene": text}, [*_TABLES, _SCENE], overwrite, shard)
        self.path = self.journal.folder
        with atomic_path(self.path / _SCENE) as partial:
            partial.write_text(text)

    def write_frames(self, names: Sequence[str], render: Renderer) -> None:
        mine, done = share(range(len(names)), self.journal.shard), sum(1 for _ in self.journal)
        rendered = zip(mine[done:], render(mine[done:]), strict=True)
        for number, (depth, truth) in tqdm(
            rendered, self._out_dir.name, len(mine), initial=done, disable=None
        ):
            with atomic_path(self.path / names[number]) as partial:
                partial.write_bytes(cv2.imencode(".png", depth)[1].tobytes())
            self.journal.append(truth)

    def write_timing(
        self, camera: Camera, fps: float, names: Sequence[str], times_s: Iterable[float]
    ) -> None:
        write_camera(
            self.path / "camera.json", camera.fx, camera.fy, camera.cx, camera.cy, METRES_PER_UNIT, fps
        )
        write_timestamps(self.path / "timestamps.csv", names, times_s)

    def finish(self, names: Sequence[str]) -> None:
        """What an earlier simulation left, and this one does not replace, goes."""
        if not self.journal.shard and self.path != self._out_dir:
            for stale in {path.name for path in self._out_dir.glob(_FRAME_NAMES)}.difference(names):
                (self._out_dir / stale).unlink()
            for table in _TABLES:
                (self._out_dir / table).unlink(missing_ok=True)
        self.journal.finish()


def is_finished(out_dir: Path, description: dict[str, Any]) -> bool:
    """Whether this very recording has been written to its end."""
    labels, described = out_dir / "labels.csv", out_dir / _SCENE
    return labels.exists() and described.exists() and described.read_text() == _scene_text(description)


def _scene_text(description: dict[str, Any]) -> str:
    return json.dumps(description, indent=1, default=str) + "\n"


def _refuse_other_pictures(out_dir: Path) -> None:
    """A PNG that is not the simulator's would be replaced, or read as a frame with no time or label."""
    simulated = (out_dir / _SCENE).exists()
    for path in sorted(out_dir.glob("[!.]*.[pP][nN][gG]")):
        if not (simulated and path.match(_FRAME_NAMES)):
            raise InputError(f"{path} is not a simulated frame. Move it out, or choose another --out.")
