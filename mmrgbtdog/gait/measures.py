"""One dog's gait in one clip, as `gait.json` holds it. `docs/reference/outputs.md` lists the entries."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.fit.motion import Motion
from mmrgbtdog.gait import curves, reasons
from mmrgbtdog.gait.estimates import Estimate, mean_margin
from mmrgbtdog.gait.legs import LEG_NAMES, OPPOSITE, PAIRS, is_front
from mmrgbtdog.gait.passage import find_passages
from mmrgbtdog.gait.pattern import name_gait
from mmrgbtdog.gait.strides import Stride, find_strides
from mmrgbtdog.schema import KEYPOINT_INDEX

TIMINGS = ("stride_s", "stance_s", "swing_s", "duty_factor")
TRAVEL = ("stride_s", "stride_length_m", "stride_length_withers", "speed_m_s", "speed_withers_s")
LEAST_STRIDES = 2  # of a leg, and the least that has an interval
# Per cent of stance: the tracker misplaces a half-hidden far paw alike in every stride. Set on validation.
VIEW_MARGIN = 7.5
_LEAST_WALKING_DUTY = 0.45  # A walking paw is down for half of the stride or more; the rest is for error.
_LEAST_LEGS = 2  # so that one can check another
_MOST_DISAGREEMENT = 0.15  # between the legs' mean strides
_LOW_FPS = 19  # below it, a quick dog's swing is lost between frames


def measure_gait(motion: Motion | None) -> dict[str, Any]:
    """Measure one dog's strides.

    Args:
        motion: From `fit_motion` or `read_motion`; None if the clip has no dog.

    Returns:
        The clip's entry in `gait.json`. What could not be measured is None, and `reason` says why.

    Example:
        `mmrgbtdog.measure_gait(mmrgbtdog.fit_motion("walk.mp4")[0])["legs"]["front_left"]["stance_s"]`
    """
    strides = find_strides(find_passages(motion)) if motion else []
    by_leg = [[each for each in strides if each.leg == leg and not each.left_out] for leg in range(4)]
    by_leg = [its if len(its) >= LEAST_STRIDES else [] for its in by_leg]
    reason = _refusal(motion, strides, by_leg)
    by_leg = [[] if reason else its for its in by_leg]
    used = {stride: _Measured(stride, motion) for its in by_leg for stride in its if motion}
    values = [[used[stride] for stride in its] for its in by_leg]

    gait = None if reason else _gait(by_leg)
    sides = {"left" if stride.passage.left_near[stride.rows].mean() > 0.5 else "right" for stride in used}
    sides_clear = motion is None or motion.sides_clear
    rows = [_row(stride, used.get(stride)) for stride in strides]
    return {
        "dog": motion.name if motion else None,
        "slow_motion": motion.slow_motion if motion else None,
        "reason": reason,
        "gait": gait,
        "near_side": "both" if len(sides) == 2 else next(iter(sides), None),
        "sides_clear": sides_clear,
        **_means(list(used.values()), TRAVEL, max(map(len, by_leg))),
        "legs": {
            name: _leg(leg, values[leg], reason or reasons.too_few_of_leg(strides, leg))
            for leg, name in enumerate(LEG_NAMES)
        },
        "left_against_right": {
            pair: _compare(values[left], values[right], gait, sides_clear)
            for pair, (left, right) in PAIRS.items()
        },
        "strides_used": len(used),
        "strides_left_out": dict(Counter(row["left_out"] for row in rows if row["left_out"]).most_common()),
        "strides": rows,
    }


def leg_measures(leg: int) -> list[str]:
    """The names of all that is measured in each stride of a leg."""
    angles = [f"{joint}_{end}_deg" for joint in curves.joint_names(leg) for end in ("min", "max", "range")]
    heights = [f"{_carried(leg)}_{kind}_{unit}" for kind in ("range", "dip") for unit in ("m", "withers")]
    return [*TIMINGS, *TRAVEL[1:], *angles, *heights]


def _carried(leg: int) -> str:
    return "head" if is_front(leg) else "pelvis"


class _Measured:
    """One stride's numbers and curves. Lengths in metres are left out unless the scale is true."""

    def __init__(self, stride: Stride, motion: Motion) -> None:
        withers_m = float(
            load_body_model().rest_keypoints(motion.rest_vertices)[KEYPOINT_INDEX["withers"], 2]
        )
        angles, heights_m = curves.angle_curves_deg(stride), curves.height_curve_m(stride)
        speed_m_s, carried = stride.speed * stride.passage.trunk_m, _carried(stride.leg)
        self.stride = stride
        self.curves = {f"{joint}_deg": curve for joint, curve in angles.items()}
        timings = (stride.duration_s, stride.stance_s, stride.end_s - stride.lift_off_s, stride.duty_factor)
        self.numbers = dict(zip(TIMINGS, timings, strict=True))
        for joint, curve in angles.items():
            ends = {"min": curve.min(), "max": curve.max(), "range": np.ptp(curve)}
            self.numbers |= {f"{joint}_{end}_deg": float(value) for end, value in ends.items()}
        lengths_m = {"stride_length_{}": speed_m_s * stride.duration_s, "speed_{}_s": speed_m_s}
        if carried != "head" or stride.shows_head:  # The fit makes up a head that it cannot see.
            self.curves[f"{carried}_withers"] = heights_m / withers_m
            lengths_m[f"{carried}_range_{{}}"] = float(np.ptp(heights_m))
            lengths_m[f"{carried}_dip_{{}}"] = -curves.lowest_in_stance(stride, heights_m)
        for name, length_m in lengths_m.items():
            self.numbers[name.format("withers")] = length_m / withers_m
            if motion.true_scale:
                self.numbers[name.format("m")] = length_m


def _refusal(motion: Motion | None, strides: Sequence[Stride], by_leg: Sequence[list[Stride]]) -> str | None:
    if motion is None:
        return reasons.NO_DOG
    means_s = [np.mean([stride.duration_s for stride in its]) for its in by_leg if its]
    if len(means_s) < _LEAST_LEGS:
        fps = float(1 / np.median(np.diff(motion.time_s)))
        return reasons.too_few_frames(fps) if fps < _LOW_FPS else reasons.too_few(strides)
    return reasons.LEGS_DISAGREE if np.ptp(means_s) > _MOST_DISAGREEMENT * np.mean(means_s) else None


def _with_intervals(estimates: Mapping[str, Estimate | None]) -> dict[str, Any]:
    means = {name: each and round(each.mean, 4) for name, each in estimates.items()}
    intervals = {name: [round(each.low, 4), round(each.high, 4)] for name, each in estimates.items() if each}
    return means | {"intervals": intervals}


def _sample(strides: Sequence[_Measured], name: str) -> list[float]:
    return [each.numbers[name] for each in strides if name in each.numbers]


def _means(strides: Sequence[_Measured], names: Iterable[str], independent: int) -> dict[str, Any]:
    def estimate(name: str) -> Estimate | None:
        if len(sample := _sample(strides, name)) < LEAST_STRIDES:
            return None
        # The interval of two strides can reach past what is possible.
        least, most = -np.inf if "_dip_" in name else 0, 1 if name == "duty_factor" else np.inf
        return Estimate(*np.clip(Estimate.of(sample, min(independent, len(sample))), least, most).tolist())

    return _with_intervals({name: estimate(name) for name in names})


def _leg(leg: int, strides: Sequence[_Measured], reason_if_none: str) -> dict[str, Any]:
    bands = {}
    counts = Counter(name for each in strides for name in each.curves)
    for name in (name for name, count in counts.items() if count >= LEAST_STRIDES):
        sample = np.array([each.curves[name] for each in strides if name in each.curves])
        mean, margin = sample.mean(axis=0), mean_margin(sample)
        band = {"mean": mean, "low": mean - margin, "high": mean + margin}
        bands[name] = {key: curve.round(4).tolist() for key, curve in band.items()}
    means = _means(strides, leg_measures(leg), len(strides))
    return means | {"strides": len(strides), "reason": None if strides else reason_if_none, "curves": bands}


def _phases(strides: Iterable[Stride], others: Sequence[Stride]) -> list[float]:
    """When in each stride another leg lands."""
    landings_s = np.unique([(other.touchdown_s, other.end_s) for other in others])
    phases = []
    for stride in strides:
        first, last = np.searchsorted(landings_s, (stride.touchdown_s, stride.end_s))
        phases += ((landings_s[first:last] - stride.touchdown_s) / stride.duration_s).tolist()
    return phases


def _gait(by_leg: Sequence[list[Stride]]) -> str | None:
    limb_phases = _phases(by_leg[2], by_leg[0]) + _phases(by_leg[3], by_leg[1])
    name = name_gait(limb_phases, *(_phases(by_leg[left], by_leg[right]) for left, right in PAIRS.values()))
    if name == "walk" and np.mean([each.duty_factor for its in by_leg for each in its]) < _LEAST_WALKING_DUTY:
        return None
    return name


def _alongside(own: list[_Measured], opposite: list[_Measured]) -> list[_Measured]:
    """Only strides that overlap one of the opposite leg's are compared, since all change with speed."""
    starts_s, ends_s = (
        [each.stride.touchdown_s for each in opposite],
        [each.stride.end_s for each in opposite],
    )
    return [
        each for each in own if bisect(starts_s, each.stride.end_s) > bisect(ends_s, each.stride.touchdown_s)
    ]


def _view_margin(strides: Sequence[_Measured]) -> float:
    """In per cent of the stance. It is never under a frame, of which a trot's stance may have only four."""
    frame_s = np.median(np.diff(strides[0].stride.passage.time_s))
    return max(VIEW_MARGIN, float(100 * frame_s / np.mean([each.stride.stance_s for each in strides])))


def _compare(
    left: list[_Measured], right: list[_Measured], gait: str | None, sides_clear: bool
) -> dict[str, Any]:
    left, right = _alongside(left, right), _alongside(right, left)
    names = ("stance_percent", "dip_percent")
    faults = {
        reasons.UNPAIRED: min(len(left), len(right)) < LEAST_STRIDES,
        reasons.UNCLEAR_GAIT: gait is None,
        reasons.GALLOP: gait == "gallop",
        reasons.UNCLEAR_SIDES: not sides_clear,
    }
    if reason := next(filter(faults.get, faults), None):
        return _with_intervals(dict.fromkeys(names)) | {"shorter_stance": None, "reason": reason}

    def percents(name: str, unit: float) -> tuple[list[float], list[float]]:
        lefts, rights = ([100 * value / unit for value in _sample(side, name)] for side in (left, right))
        return lefts, rights

    leg = left[0].stride.leg
    duty_factor = np.mean([np.mean([each.stride.duty_factor for each in side]) for side in (left, right)])
    stance = Estimate.of_difference(
        *percents("duty_factor", duty_factor), view_margin=_view_margin(left + right)
    )
    dips = percents(f"{_carried(leg)}_dip_withers", 1)
    dip = Estimate.of_difference(*dips) if min(map(len, dips)) >= LEAST_STRIDES else None
    clear = not stance.low <= 0 <= stance.high
    shorter = LEG_NAMES[leg if stance.mean < 0 else OPPOSITE[leg]] if clear else None
    estimates = dict(zip(names, (stance, dip), strict=True))
    return _with_intervals(estimates) | {"shorter_stance": shorter, "reason": None}


def _row(stride: Stride, measured: _Measured | None) -> dict[str, Any]:
    """A stride that is left out has its place in time, and no measures."""
    times_s = {"touchdown_s": stride.touchdown_s, "lift_off_s": stride.lift_off_s, "end_s": stride.end_s}
    numbers = {
        name: round(value, 4) for name, value in (times_s | (measured.numbers if measured else {})).items()
    }
    left_out = None if measured else stride.left_out or reasons.ALONE
    return {"leg": LEG_NAMES[stride.leg], "left_out": left_out, **numbers}
