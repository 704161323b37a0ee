"""Where each moment of a night can be watched."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.io.video_writer import LONGEST_PAUSE_S


class Reel(NamedTuple):
    """The night from `start_s` to `end_s` is in the video at `path`, from `played_s` on.

    `tracks` holds what was tracked in it, if anything. `overlay` is the pen tracker's, with the same times.
    """

    path: Path
    start_s: float
    end_s: float
    played_s: float = 0.0
    tracks: Path | None = None
    overlay: Path | None = None

    @property
    def shown(self) -> Path:
        """The video to cut pictures from."""
        return self.overlay if self.overlay and self.overlay.is_file() else self.path

    @property
    def shows_depth(self) -> bool:
        return self.tracks is None and self.path.name == "overlay.mp4"

    def stored(self, *folders: Path) -> dict[str, object]:
        """For JSON. A path in one of `folders` is relative to it, so that the folder can be moved."""

        def portable(path: Path) -> str:
            holders = [folder.resolve() for folder in folders if path.is_relative_to(folder.resolve())]
            return (path.relative_to(holders[0]) if holders else path).as_posix()

        return {k: portable(v.resolve()) if isinstance(v, Path) else v for k, v in self._asdict().items()}

    @classmethod
    def restored(cls, stored: Mapping[str, Any], folder: Path) -> "Reel":
        start_s, end_s, played_s = (float(stored[key]) for key in ("start_s", "end_s", "played_s"))
        tracks, overlay = (
            folder / name if name else None for name in (stored["tracks"], stored.get("overlay"))
        )
        return cls(folder / stored["path"], start_s, end_s, played_s, tracks, overlay)


def overlay_footage(path: Path, times_s: np.ndarray) -> list[Reel]:
    """The reels of an overlay whose frames have these times: it cuts long pauses short. Empty if absent."""
    if not (path.is_file() and len(times_s)):
        return []
    steps_s = np.diff(times_s, prepend=times_s[0])
    played_s = np.minimum(steps_s, LONGEST_PAUSE_S).cumsum()
    firsts = [0, *np.flatnonzero(steps_s > LONGEST_PAUSE_S)]
    return [
        Reel(path, float(times_s[first]), float(times_s[after - 1]), float(played_s[first]))
        for first, after in zip(firsts, [*firsts[1:], len(times_s)], strict=True)
    ]
