"""A fitted dog's measurements, standing square, and the one known length that puts them in true metres."""

import math
import re
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.written_numbers import plain_text, written_number
from mmrgbtdog.schema import KEYPOINT_INDEX

MEASURES = (
    *("withers_height", "hip_height", "elbow_height", "body_length", "back_length", "head_length"),
    *("chest_depth", "chest_girth"),
)
_UNITS_M = {
    **{"mm": 0.001, "cm": 0.01, "m": 1.0, '"': 0.0254},
    **dict.fromkeys(("in", "inch", "inches"), 0.0254),
}
_WRITTEN = re.compile(r'(?:([a-z_ -]+?) ?[=:] ?)?([\d.,]+) ?([a-z"]*)')
_WITHERS_RANGE_M = (0.08, 1.3)
_BEHIND_ELBOW = 0.1  # of the way to the hip: where a tape goes round the chest


def measure(model: BodyModel, rest_vertices: np.ndarray) -> dict[str, float]:
    """Each of `MEASURES`, in the units of the (V, 3) `rest_vertices`. They include the coat."""
    point = dict(zip(KEYPOINT_INDEX, model.rest_keypoints(rest_vertices), strict=True))
    x = point["left_forearm"][0] + _BEHIND_ELBOW * (point["left_leg"][0] - point["left_forearm"][0])
    edges = model.faces[(model.vertex_regions[model.faces] == "trunk").all(1)][:, [0, 1, 1, 2, 2, 0]]
    ends = rest_vertices[edges.reshape(-1, 2)]
    start, end = ends[(ends[:, 0, 0] < x) & (ends[:, 1, 0] >= x)].swapaxes(0, 1)
    section = (start + (end - start) * (x - start[:, :1]) / (end - start)[:, :1])[:, 1:]
    values = (
        point["withers"][2],
        point["left_leg"][2],
        point["left_forearm"][2],
        model.body_length_m(rest_vertices),
        np.linalg.norm(point["withers"] - point["tail_base"]),
        np.linalg.norm(point["nose"] - point["neck_4"]),
        np.ptp(section[:, 1]),
        ConvexHull(section).area,  # In two dimensions, its perimeter.
    )
    return dict(zip(MEASURES, map(float, values), strict=True))


@dataclass(frozen=True)
class KnownLength:
    measure: str
    length_m: float

    @classmethod
    def parse(cls, text: str, model: BodyModel) -> "KnownLength":
        """From `57cm`, which is the height at the withers, or the like of `back_length=22 in`."""
        written = _WRITTEN.fullmatch(plain_text(str(text)).lower())
        try:
            length_m = written_number(written[2]) * _UNITS_M[written[3]] if written else math.nan
        except (KeyError, ValueError):
            length_m = math.nan
        if not (written and length_m > 0):
            raise InputError(
                f"`known_length` is {text!r}. Give a number and its unit (mm, cm, m or in): "
                "57cm for the height at the withers, or the like of back_length=48cm."
            )
        name = re.sub("[ -]", "_", written[1] or "withers").replace("withers_height", "withers")
        known = cls("withers_height" if name in ("withers", "height") else name, length_m)
        if known.measure not in MEASURES:
            raise InputError(f"`known_length` names {written[1]!r}. Use one of {', '.join(MEASURES)}.")
        withers_m = known.scale(model, model.mean_vertices) * measure(model, model.mean_vertices)[MEASURES[0]]
        if not _WITHERS_RANGE_M[0] <= withers_m <= _WITHERS_RANGE_M[1]:
            raise InputError(
                f"`known_length` is {text!r}, which makes a dog {withers_m:.2f} m tall. Check its unit."
            )
        return known

    def scale(self, model: BodyModel, rest_vertices: np.ndarray) -> float:
        """The factor that gives a dog this length."""
        return self.length_m / measure(model, rest_vertices)[self.measure]
