"""From a place in the files that BORIS played, end to end, to the night's own time."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from mmrgbtdog.io.boris import BorisObservation, MediaFile, Span
from mmrgbtdog.report.footage import Reel

_JOINED_S = 2.0  # a shorter break between two files does not end a spell


class _Played(NamedTuple):
    """A file that is played from `from_s` until `to_s`. With no `reels`, it is not one of the night's."""

    from_s: float
    to_s: float
    reels: Sequence[Reel]

    def time_s(self, played_s: float) -> float:
        """An overlay cuts long pauses short, and has a reel for each part."""
        inside_s = played_s - self.from_s
        cuts_s = (reel.start_s - reel.played_s for reel in self.reels if reel.played_s <= max(inside_s, 0))
        return inside_s + max(cuts_s, default=self.reels[0].start_s)


class Playlist:
    """The first player that shows any of the night's videos. It is false if none does."""

    def __init__(self, observation: BorisObservation, footage: Sequence[Reel]) -> None:
        videos: dict[object, list[Reel]] = {}
        for reel in footage:
            videos.setdefault(reel.path, []).append(reel)
        self._videos, self._played = list(videos.values()), list[_Played]()
        self._starts_s = sorted(reels[0].start_s for reels in self._videos)
        self._by_stem = defaultdict(list)
        for reels in self._videos:
            for stem in {
                path.stem.lower() for path in (reels[0].path, reels[0].tracks, reels[0].overlay) if path
            }:
                self._by_stem[stem].append(reels)
        for files in observation.players:
            found = [self._find(file) for file in files]
            if any(found):
                if not observation.listed and len(files) > 1:
                    files, found = self._with_those_between(files, found)
                self._line_up(files, found)
                return

    def __bool__(self) -> bool:
        return bool(self._played)

    def _find(self, file: MediaFile) -> list[Reel]:
        """The video of this name. Some recorders repeat names, and then the folders decide."""
        theirs, best, most = PurePosixPath(file.path.lower()), [], 0
        for reels in self._by_stem[theirs.stem]:
            first = reels[0]
            if first.path.name.lower() == theirs.name:
                ours, shown = first.path, reels
            elif first.overlay and first.overlay.name.lower() == theirs.name:
                ours, shown = first.overlay, reels
            elif first.tracks and first.tracks.stem.lower() == theirs.stem:
                # The original of one of `predict`'s overlays has no cuts.
                ours, shown = first.tracks, [first._replace(end_s=reels[-1].end_s)]
            else:
                continue
            pairs = zip(reversed(ours.parent.parts), reversed(theirs.parent.parts), strict=False)
            shared = 1 + [*(a.lower() == b for a, b in pairs), False].index(False)
            if shared > most:
                best, most = shown, shared
        return best

    def _with_those_between(
        self, files: Sequence[MediaFile], found: list[list[Reel]]
    ) -> tuple[list[MediaFile], list[list[Reel]]]:
        """Old exports name only the files in which events start, so the night's later videos are assumed."""
        named = {reels[0].path: reels for reels in found if reels}
        first_s = min(reels[0].start_s for reels in named.values())
        later = [named.get(reels[0].path, reels) for reels in self._videos if reels[0].start_s >= first_s]
        return [files[0]] * len(later), later

    def _line_up(self, files: Sequence[MediaFile], found: Sequence[Sequence[Reel]]) -> None:
        from_s = 0.0
        for file, reels in zip(files, found, strict=True):
            length_s = file.length_s
            if math.isnan(length_s):
                length_s = self._length_s(reels, file.fps) if reels else 0.0
            self._played.append(_Played(from_s, from_s + length_s, reels))
            from_s += length_s

    def _length_s(self, reels: Sequence[Reel], fps: float) -> float:
        last = reels[-1]
        following = bisect_right(self._starts_s, last.end_s)
        gaps_s = [start_s - last.end_s for start_s in self._starts_s[following : following + 1]]
        frame_s = 1 / fps if fps > 0 else min([*gaps_s, 1.0])
        return last.played_s + last.end_s - last.start_s + frame_s

    def spans(self, start_s: float, stop_s: float) -> list[Span]:
        """The parts of the night that were shown between two places in the list, which may skip videos."""
        spans: list[Span] = []
        for span in self._shown(start_s, stop_s):
            if spans and abs(span[0] - spans[-1][1]) < _JOINED_S:
                span = spans.pop()[0], span[1]
            spans.append(span)
        return spans

    def _shown(self, start_s: float, stop_s: float) -> Iterator[Span]:
        first, last = (
            bisect_right(self._played, s, key=lambda played: played.from_s) for s in (start_s, stop_s)
        )
        for played in self._played[max(first - 1, 0) : max(last, 1)]:
            low_s = -math.inf if played is self._played[0] else played.from_s
            high_s = math.inf if played is self._played[-1] else played.to_s
            first_s, last_s = max(start_s, low_s), min(stop_s, high_s)
            if played.reels and (first_s < last_s or low_s <= start_s == stop_s < high_s):
                yield played.time_s(first_s), played.time_s(last_s)
