"""One world for all the spans and dogs of a video: they share the floor and the camera."""

import numpy as np

from mmrgbtdog.fit.clip import parameters as slots
from mmrgbtdog.fit.clip.background import Flow

_SIZE_RANGE = (0.2, 5.0)  # of one dog against another


class World:
    """Its origin lies under the start of the first span that is placed, where that dog heads along +X."""

    def __init__(self, flow: Flow) -> None:
        self._pan, self._shots = np.cumsum(flow.shift[:, 0]), np.cumsum(flow.cut)
        self._cameras = np.full((len(flow.cut), slots.CAMERA.stop), np.nan)

    def size_of(self, spans: list[tuple[slice, np.ndarray]]) -> float:
        """The scale at which a dog's camera is as high above the floor as that of the dogs before it."""
        ratios = []
        for rows, frames in spans:
            if (pair := self._nearest(rows)) and self._shots[pair[1]] == self._shots[rows.start]:
                ratios.append(self._cameras[pair[1], -1] / max(frames[pair[0], slots.CAMERA][-1], 1e-3))
        return float(np.clip(np.median(ratios), *_SIZE_RANGE)) if ratios else 1.0

    def place(self, rows: slice, frames: np.ndarray, focal: float) -> np.ndarray:
        """A span's parameters in this world. While no dog is seen, the camera is taken only to pan."""
        if pair := self._nearest(rows):
            own, known = frames[pair[0]], self._cameras[pair[1]]
            azimuth = known[slots.AZIMUTH] - (self._pan[rows.start + pair[0]] - self._pan[pair[1]]) / focal
            frames = slots.moved(
                frames, own[slots.AZIMUTH] - azimuth, own[slots.CAMERA_M], known[slots.CAMERA_M]
            )
        else:
            frames = slots.moved(frames, -frames[0, slots.HEADING], frames[0, slots.PLACE_M], np.zeros(3))
        np.copyto(self._cameras[rows], frames[:, slots.CAMERA], where=np.isnan(self._cameras[rows]))
        return frames

    def _nearest(self, rows: slice) -> tuple[int, int] | None:
        """A frame of the span, and the row of a known camera, that are nearest to the span's middle."""
        known = np.flatnonzero(np.isfinite(self._cameras[:, 0]))
        if not known.size:
            return None
        row = int(known[np.abs(known - (rows.start + rows.stop - 1) / 2).argmin()])
        return int(np.clip(row, rows.start, rows.stop - 1)) - rows.start, row
