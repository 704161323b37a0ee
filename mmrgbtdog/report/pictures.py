"""What the camera saw at given moments of the night."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
from tqdm import tqdm

from mmrgbtdog.depth.overlay import restamp
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.resizing import shrink_to_fit
from mmrgbtdog.io.video import Video
from mmrgbtdog.pages.data_uris import photo_uri
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.footage import Reel

ALL_STILLS_BYTES = 3_000_000
_STILL_PIXELS = (280, 480)  # the longer side: for many stills, and for few
_BYTES_PER_SQUARE_PIXEL = 0.07  # of a square with that side
_QUALITY = 55
_LAST_FRAME_S = 1.0  # a reel ends at its last frame, which stays on show a little longer


class Projector:
    """Finds moments in a night's `footage`. `problems` name the videos that could not be read."""

    def __init__(self, footage: Sequence[Reel], clock: Clock) -> None:
        self.footage, self.problems = sorted(footage, key=lambda reel: reel.start_s), set[str]()
        self.shows_depth = any(reel.shows_depth for reel in footage)
        self._clock, self._open = clock, lru_cache(maxsize=1)(Video)

    def show(self, times_s: Iterable[float], pixels: int) -> Iterator[tuple[float, np.ndarray]]:
        """Each of the rising times that was filmed, and its picture, at most `pixels` on a side."""
        for reel, group in groupby(times_s, self._reel):
            if reel is None:
                continue
            wanted_s = list(group)
            played_s = [min(time_s, reel.end_s) - reel.start_s + reel.played_s for time_s in wanted_s]
            try:
                for time_s, frame in zip(wanted_s, self._open(reel.shown).at(played_s), strict=False):
                    rgb = restamp(frame.rgb, self._clock.label(time_s)) if reel.shows_depth else frame.rgb
                    yield time_s, shrink_to_fit(rgb, pixels)
            except InputError:
                self.problems.add(reel.path.name)

    def _reel(self, time_s: float) -> Reel | None:
        index = bisect_right(self.footage, time_s + 1e-3, key=lambda reel: reel.start_s) - 1
        return (
            self.footage[index] if index >= 0 and time_s < self.footage[index].end_s + _LAST_FRAME_S else None
        )

    def stills(self, times_s: Iterable[float]) -> dict[float, str]:
        """A `data:` address for each time that was filmed. Together they hold about `ALL_STILLS_BYTES`."""
        wanted_s, stills = sorted(set(times_s)), {}
        each_bytes = ALL_STILLS_BYTES / max(len(wanted_s), 1)
        pixels = int(np.clip((each_bytes / _BYTES_PER_SQUARE_PIXEL) ** 0.5, *_STILL_PIXELS))
        shown, spare_bytes = self.show(wanted_s, pixels), 0.0
        for time_s, rgb in tqdm(shown, "pictures", len(wanted_s), unit="picture", disable=None, delay=2):
            owed = max(-spare_bytes / each_bytes, 0)
            stills[time_s] = photo_uri(rgb, max(round(_QUALITY - 10 * owed), 5))
            spare_bytes += each_bytes - 0.75 * len(stills[time_s])
        return stills
