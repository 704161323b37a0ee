"""Where each moment of a night can be watched."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog.io.video_writer import LONGEST_PAUSE_S


class Reel(NamedTuple):
    """The night from `start_s` to `end_s` is in the video at `path`, from `played_s` on."""

    path: Path
    start_s: float
    end_s: float
    played_s: float = 0.0

    def relative_to(self, *folders: Path) -> "Reel":
        """Its path from the first folder that holds it, so that the folder can be moved; else in full."""
        path = self.path.resolve()
        holders = [folder.resolve() for folder in folders if path.is_relative_to(folder.resolve())]
        return self._replace(path=path.relative_to(holders[0]) if holders else path)


def overlay_footage(path: Path, times_s: np.ndarray) -> list[Reel]:
    """The reels of an overlay whose frames have these times: it cuts long pauses short. None, if absent."""
    if not (path.is_file() and len(times_s)):
        return []
    steps_s = np.diff(times_s, prepend=times_s[0])
    played_s = np.minimum(steps_s, LONGEST_PAUSE_S).cumsum()
    firsts = [0, *np.flatnonzero(steps_s > LONGEST_PAUSE_S)]
    return [
        Reel(path, float(times_s[first]), float(times_s[after - 1]), float(played_s[first]))
        for first, after in zip(firsts, [*firsts[1:], len(times_s)], strict=True)
    ]
