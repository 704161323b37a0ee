"""The floor from above: where the dog stayed, where it walked, and the route of each bout."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from mmrgbtdog.pages.data_uris import png_uri
from mmrgbtdog.welfare.measures import Measures

# Light to dark, so that they also read in grey.
SHADES = ((222, 235, 247), (158, 202, 225), (66, 146, 198), (8, 81, 156), (8, 29, 68))
_SHADE_STEPS_S = (1, 10, 60, 600, 3600)
_PATH_COLOUR = (140, 70, 0)
_PATH_PIXELS = 640
_PATH_LAYERS = 48
_ROUTE_POINTS = 120
_STRAY_SHARE = 0.003


@dataclass(frozen=True, eq=False)
class FloorMap:
    """A square of floor, `side` long from its `low` corner, drawn with y up the page."""

    measures: Measures
    low: np.ndarray
    side: float

    @classmethod
    def of(cls, measures: Measures) -> "FloorMap":
        seconds, origin, cell = measures.occupancy
        # One wild reading should not shrink the pen, nor should a sleeping dog's few squares fill the map.
        shares = (seconds.clip(max=1).sum(axis).cumsum() / seconds.clip(max=1).sum() for axis in (0, 1))
        first, last = np.transpose([share.searchsorted((_STRAY_SHARE, 1 - _STRAY_SHARE)) for share in shares])
        side = float(np.nanmax([1.2 * cell * (last + 1 - first).max(), 3 * measures.body_length]))
        return cls(measures, np.array(origin) + (cell * (first + last + 1) - side) / 2, side)

    def on_page(self, points: np.ndarray) -> np.ndarray:
        """Floor points as shares of the map's side, from its top left."""
        return (points - self.low) / self.side * (1, -1) + (0, 1)

    @property
    def scale_length(self) -> float:
        """A round length for the scale bar, in the measures' unit."""
        decade = 10 ** np.floor(np.log10(self.side / 2.5))
        return float(max(k * decade for k in (1, 2, 5) if k * decade <= self.side / 2.5 + 1e-9))

    @property
    def shade_steps_s(self) -> tuple[int, ...]:
        """The times in a square at which the shade darkens."""
        return _SHADE_STEPS_S[1:] if self.measures.occupancy.seconds.max() > 1800 else _SHADE_STEPS_S[:-1]

    def occupancy(self) -> tuple[str, tuple[float, ...]]:
        """A picture with a pixel for each square, and its left, top, width and height on the page."""
        seconds, origin, cell = self.measures.occupancy
        colours = np.array(SHADES, np.uint8)[np.digitize(seconds, self.shade_steps_s)]
        size = cell * np.array(seconds.shape[::-1])
        top_left = self.on_page(np.array(origin) + size * (0, 1))
        return png_uri(np.dstack([colours, 255 * (seconds > 0)])[::-1]), (*top_left, *size / self.side)

    def path(self) -> str:
        """A picture of the whole path, darker where it was walked more often."""
        points = self.on_page(self.measures.path[:, 1:]).clip(-1, 2)
        passes = np.zeros((_PATH_PIXELS, _PATH_PIXELS), np.float32)
        walked = np.nancumsum(np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1)])
        # A line does not darken itself, so the path is drawn in layers of equal length.
        layers = int(np.clip(walked[-1], 1, _PATH_LAYERS))
        cuts = walked.searchsorted(np.linspace(0, walked[-1], layers + 1))
        for first, last in pairwise(cuts):
            layer = np.zeros(passes.shape, np.uint8)
            lines = [(16 * _PATH_PIXELS * line).astype(np.int32) for line in _lines(points[first : last + 1])]
            cv2.polylines(layer, lines, False, (255,), 2 if walked[-1] < 100 else 1, cv2.LINE_AA, shift=4)
            passes += layer / np.float32(255)
        ink = 1 - (1 - max(0.1, (2 + walked[-1]) ** -0.25)) ** passes
        colour = np.broadcast_to(_PATH_COLOUR, (*ink.shape, 3))
        return png_uri(np.dstack([colour, 17 * np.round(15 * ink)]))

    def route(self, start_s: float, end_s: float) -> str:
        """An SVG path, in a box of 100 by 100, of the floor crossed in that time."""
        path = self.measures.path
        points = self.on_page(path[(path[:, 0] >= start_s) & (path[:, 0] <= end_s), 1:])
        words: list[str] = []
        for line in _lines(100 * points):
            corners = cv2.approxPolyDP(line.astype(np.float32), 0.7, False).reshape(-1, 2)
            words += [
                f"{'L' if i else 'M'}{x:.0f} {y:.0f}"
                for i, (x, y) in enumerate(corners[[0, *range(len(corners))]])
            ]
        return "".join(words[:_ROUTE_POINTS])


def _lines(points: np.ndarray) -> list[np.ndarray]:
    """The unbroken runs of a path, whose gaps are NaN."""
    runs = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
    return [line for run in runs if len(line := run[~np.isnan(run[:, 0])])]
