"""Where the marks of the page's charts go, in per cent of each chart's width and height."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mmrgbtdog.gait.curves import PHASES
from mmrgbtdog.gait.legs import LEG_NAMES

MOST_STRETCHES = 6
_LEAST_MARGIN = 1.0  # degrees or per cent, so that a flat curve looks flat
_LONGEST_STRETCH_S, _LONGEST_PAUSE_S = 6.0, 0.5

Ticks = list[tuple[float, str]]


class Curve(NamedTuple):
    side: str
    line: str  # SVG points
    band: str
    lift_off: float


class CurveChart(NamedTuple):
    ticks: Ticks  # from the top
    curves: list[list[Curve]]  # for each clip


class Bar(NamedTuple):
    left: float
    width: float
    stride: dict[str, Any]


class FootfallDiagram(NamedTuple):
    ticks: Ticks
    lanes: dict[str, list[Bar]]


def _ticks(low: float, high: float, most: int) -> np.ndarray:
    """Round numbers from below `low` to above `high`."""
    rough = max(high - low, 1e-6) / most
    power = 10 ** math.floor(math.log10(rough))
    step = power * next(factor for factor in (1, 2, 5, 10) if factor * power >= rough)
    return step * np.arange(math.floor(low / step), math.floor(high / step) + 2)


def curve_chart(clips: Sequence[dict[str, Any]], pair: str, name: str, scale: float = 1) -> CurveChart | None:
    """Left and right over the stride, with one axis for all the clips. None if neither was measured."""
    legs = [{side: clip["legs"][f"{pair}_{side}"] for side in ("left", "right")} for clip in clips]
    means = [leg["curves"][name]["mean"] for sides in legs for leg in sides.values() if name in leg["curves"]]
    if not means:
        return None
    margin = max(0.15 * np.ptp(means), _LEAST_MARGIN / scale)
    ticks = _ticks(scale * (np.min(means) - margin), scale * (np.max(means) + margin), 4)

    def place(values: Any) -> np.ndarray:
        return np.clip(100 * (ticks[-1] - np.asarray(values)) / np.ptp(ticks), 0, 100)

    def points(values: Sequence[float]) -> list[str]:
        return [
            f"{x:.0f},{y:.1f}" for x, y in zip(100 * PHASES, place(scale * np.array(values)), strict=True)
        ]

    def curve(side: str, leg: dict[str, Any]) -> Curve:
        band = leg["curves"][name]
        outline = points(band["low"]) + points(band["high"])[::-1]
        return Curve(side, " ".join(points(band["mean"])), " ".join(outline), 100 * leg["duty_factor"])

    return CurveChart(
        [(float(place(tick)), f"{round(tick, 6):g}") for tick in ticks],
        [[curve(side, leg) for side, leg in sides.items() if name in leg["curves"]] for sides in legs],
    )


def footfall_diagrams(clip: dict[str, Any]) -> list[FootfallDiagram]:
    """One for each stretch with a stride that was used, up to `MOST_STRETCHES`."""
    stretches: list[list[dict[str, Any]]] = []
    for stride in clip["strides"]:
        last = stretches[-1] if stretches else None
        if (
            last
            and stride["touchdown_s"] < max(each["end_s"] for each in last) + _LONGEST_PAUSE_S
            and stride["touchdown_s"] < last[0]["touchdown_s"] + _LONGEST_STRETCH_S
        ):
            last.append(stride)
        else:
            stretches.append([stride])
    shown = [strides for strides in stretches if any(not each["left_out"] for each in strides)]
    return [_diagram(strides, clip["slow_motion"]) for strides in shown[:MOST_STRETCHES]]


def _diagram(strides: Sequence[dict[str, Any]], slow_motion: float) -> FootfallDiagram:
    start_s, end_s = strides[0]["touchdown_s"], max(each["end_s"] for each in strides)

    def place(time_s: float) -> float:
        return round(100 * (time_s - start_s) / (end_s - start_s), 2)

    lanes: dict[str, list[Bar]] = {leg: [] for leg in LEG_NAMES}
    for each in strides:
        left, right = place(each["touchdown_s"]), place(each["end_s" if each["left_out"] else "lift_off_s"])
        lanes[each["leg"]].append(Bar(left, round(right - left, 2), each))
    played_s = _ticks(start_s * slow_motion, end_s * slow_motion, 6)
    ticks = [(place(time_s / slow_motion), f"{round(time_s, 6):g} s") for time_s in played_s]
    return FootfallDiagram([tick for tick in ticks if 0 <= tick[0] <= 97], lanes)
