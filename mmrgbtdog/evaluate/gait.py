"""`gait` against rendered truth, against footfalls read from real frames, and against its mirror image."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.gait.curves import PHASES, joint_angles_deg, joint_names
from mmrgbtdog.gait.legs import LEG_NAMES, OPPOSITE
from mmrgbtdog.gait.reach import heading, steadied, trunk_middle
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.metrics.bootstrap import interval, with_interval
from mmrgbtdog.report.gait.make import analyse_gait
from mmrgbtdog.report.gait.summary import SUMMARY_NAME, read_gait
from mmrgbtdog.synth.walks.truth import WalkTruth, read_truth

FOOTFALLS = Path(__file__).with_name("footfalls.csv")
_FPS = 30
_NEAREST_FRAMES = 6  # a footfall further than this from all that are reported was not reported

Clip = dict[str, Any]


def measured(videos: Sequence[Path], out: Path, model: str) -> list[Clip]:
    """Each video's first dog. Results that are in `out` already are scored as they are."""
    if not (out / SUMMARY_NAME).exists():
        analyse_gait(videos, out, model=model)
    return list({clip["video"]: clip for clip in reversed(read_gait(out)["clips"])}.values())[::-1]


def footfalls_s(clip: Clip, leg: int) -> dict[str, np.ndarray]:
    """The times of the touchdowns and lift-offs in a leg's used strides."""
    used = [each for each in clip["strides"] if each["leg"] == LEG_NAMES[leg] and not each["left_out"]]
    return {
        "touchdown": np.unique([(each["touchdown_s"], each["end_s"]) for each in used]),
        "lift-off": np.array([each["lift_off_s"] for each in used]),
    }


def stride_spread(clip: Clip) -> float | None:
    """The most that a leg's stride differs from the legs' mean, in per cent. None without all four."""
    strides_s = [leg["stride_s"] for leg in clip["legs"].values()]
    return None if None in strides_s else float(100 * np.abs(strides_s / np.mean(strides_s) - 1).max())


def score_rendered(clips: Sequence[Clip]) -> Iterator[str]:
    figures: dict[str, list[Any]] = defaultdict(list)
    errors: list[list[float]] = []
    for clip in clips:
        truth = read_truth(Path(clip["video"]))
        short = [LEG_NAMES[leg] for leg in np.flatnonzero(truth.stance_shares < 1)]
        named = [leg for pair in clip["left_against_right"].values() if (leg := pair["shorter_stance"])]
        if short:
            figures["short stance found on its leg, % of such clips"].append(100 * (short[0] in named))
            figures["another leg named, % of those clips"].append(100 * bool(set(named) - set(short)))
        else:
            figures["asymmetry claimed, % of sound clips"].append(100 * bool(named))
        figures["clips measured, %"].append(100 * (not clip["reason"]))
        if not clip["reason"]:
            errors.append([error for leg in range(4) for error in _footfall_errors(clip, truth, leg)])
            for name, value in _measured_figures(clip, truth):
                figures[name].append(value)

    def pooled_median(rows: np.ndarray) -> float:
        return float(np.median(np.abs(np.concatenate([errors[int(row)] for row in rows]))))

    yield f"{len(clips)} synthetic clips. Intervals are over clips."
    if errors:
        low, high = interval(range(len(errors)), pooled_median)
        median = pooled_median(np.arange(len(errors)))
        yield f"median footfall error, frames: {median:.2f} ({low:.2f} to {high:.2f})"
    yield from (f"{name}: {with_interval(values)}, of {len(values)}" for name, values in figures.items())


def _footfall_errors(clip: Clip, truth: WalkTruth, leg: int) -> Iterator[float]:
    """In frames. A leg under the wrong name is half a stride out."""
    true_s = {"touchdown": truth.touchdown_s[leg], "lift-off": truth.lift_off_s[leg]}
    for event, times_s in footfalls_s(clip, leg).items():
        yield from (_FPS * min(time_s - true_s[event], key=abs) for time_s in times_s)


def _measured_figures(clip: Clip, truth: WalkTruth) -> Iterator[tuple[str, float]]:
    yield "gait named rightly, % of measured clips", 100 * (clip["gait"] == truth.gait)
    yield "gait named wrongly, % of measured clips", 100 * (clip["gait"] not in (truth.gait, None))
    path_m = steadied(truth.time_s, trunk_middle(truth.joints_m)[:, :2])
    speed = np.linalg.norm(np.diff(path_m, axis=0), axis=1).mean() * _FPS / truth.withers_m
    yield "speed error, %", 100 * abs(clip["speed_withers_s"] / speed - 1)
    forward = heading(truth.time_s, truth.joints_m)
    errors_deg = []
    for leg, name in enumerate(LEG_NAMES):
        used = [each for each in clip["strides"] if each["leg"] == name and not each["left_out"]]
        times_s = [each["touchdown_s"] + PHASES * each["stride_s"] for each in used]
        angles = zip(joint_names(leg), joint_angles_deg(truth.joints_m, forward, leg).T, strict=True)
        for joint, true_deg in angles if used else ():
            curve = np.interp(times_s, truth.time_s, true_deg).mean(axis=0)
            errors_deg.append(np.abs(clip["legs"][name]["curves"][f"{joint}_deg"]["mean"] - curve).mean())
    yield "error of the joint angles' curves, degrees", float(np.mean(errors_deg))


def write_mirrored(videos: Sequence[Path], folder: Path) -> list[Path]:
    for video in videos:
        if not (folder / video.name).exists():
            frames = ((frame.time_s, frame.rgb[:, ::-1].copy()) for frame in Video(video).frames())
            write_video(folder / video.name, frames, {"crf": "12"})
    return [folder / video.name for video in videos]


def read_footfalls() -> Mapping[str, list[tuple[int, str, float]]]:
    """By a video's folder and name: leg, event and time, which is half a frame before the labelled one."""
    footfalls: dict[str, list[tuple[int, str, float]]] = defaultdict(list)
    with FOOTFALLS.open(encoding="utf-8") as file:
        for row in csv.DictReader(line for line in file if not line.startswith("#")):
            for event in ("touchdown", "lift-off"):
                times_s = [(int(frame) - 0.5) / _FPS for frame in row[event].split()]
                footfalls[row["video"]] += [(LEG_NAMES.index(row["leg"]), event, each) for each in times_s]
    return footfalls


def score_real(clips: Sequence[Clip], mirrored: Sequence[Clip]) -> Iterator[str]:
    footfalls, pooled = read_footfalls(), []
    for clip, mirror in zip_longest(clips, mirrored):
        name = "/".join(Path(clip["video"]).parts[-2:])
        if clip["reason"]:
            yield f"{name}: {len(clip['strides'])} strides found, no figures. {clip['reason']}"
        else:
            strides_s = " ".join(f"{leg['stride_s'] or np.nan:.3f}" for leg in clip["legs"].values())
            spread = (
                "" if (percent := stride_spread(clip)) is None else f", within {percent:.1f}% of their mean"
            )
            yield f"{name}: {clip['gait']}, {clip['strides_used']} strides of {strides_s} s{spread}"
        if labels := footfalls.get(name):
            errors = [
                min(np.abs(footfalls_s(clip, leg)[event] - time_s), default=np.inf)
                for leg, event, time_s in labels
            ]
            frames = [_FPS * error for error in errors if _FPS * error <= _NEAREST_FRAMES]
            pooled += frames
            yield f"  {len(frames)} of {len(labels)} model-labelled footfalls reported; {_agreement(frames)}"
        if mirror:
            yield f"  mirrored: {_against_mirror(clip, mirror)}"
    yield f"All model-labelled footfalls: {_agreement(pooled)}"


def _agreement(frames: Sequence[float]) -> str:
    within = with_interval(100 * (np.array(frames) <= 2), form=".0f")
    return f"median error {with_interval(frames, np.median)} frames, {within}% within 2"


def _against_mirror(clip: Clip, mirror: Clip) -> str:
    legs = [
        (clip["legs"][name], mirror["legs"][LEG_NAMES[OPPOSITE[leg]]]) for leg, name in enumerate(LEG_NAMES)
    ]
    both = [pair for pair in legs if pair[0]["strides"] and pair[1]["strides"]]
    one = sum(bool(own["strides"]) != bool(other["strides"]) for own, other in legs)
    differences = [
        f"{name} by {max(abs(own[name] - other[name]) for own, other in both):.3f}"
        for name in ("stride_s", "stance_s")
        if both
    ]
    named = [
        [pair["shorter_stance"] for pair in each["left_against_right"].values()] for each in (clip, mirror)
    ]
    at_most = f"; exchanged legs differ at most in {' and '.join(differences)}" if both else ""
    shorter = f"shorter stance {named[0]} and {named[1]}"
    return f"{mirror['gait']}; {one} legs measured in only one{at_most}; {shorter}"
