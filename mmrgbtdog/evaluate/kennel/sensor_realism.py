"""The simulated depth sensor beside real structured-light frames, by the same measures of noise."""

from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel import sensor_statistics as measures
from mmrgbtdog.synth.kennel.scene import sample_scene
from mmrgbtdog.synth.kennel.sequence import MotionSequence

REAL = ("depth-pigs-in-pen/sequence", "depth-pigs-in-pen/single", "depth-room-pcl")
SCENES = 6


def measure(frames_mm: np.ndarray, fixed_camera: bool) -> dict[str, float]:
    left, right = measures.shadows(frames_mm)
    row = {
        "disparity step, 1/km": 1000 * measures.step_per_m(frames_mm),
        "roughness of a surface, steps": measures.roughness_steps(frames_mm),
        "gap left of a near object, px per 1/m": left,
        "gap right of a near object, px per 1/m": right,
        "holes in surfaces, %": measures.dropout_percent(frames_mm),
    }
    if fixed_camera:
        names = ("flicker, steps", "flicker's correlation at 1 px", "flicker's correlation at 4 px")
        row |= zip(names, measures.flicker(frames_mm), strict=True)
        # The real frames were cut off at 2 m, which is what makes their outlines.
        row["jitter of an outline, px"] = measures.edge_jitter_px(frames_mm * (frames_mm < 2000))
    return row


def simulated(seed: int) -> np.ndarray:
    """Ten frames over five seconds of a pale animal in a barred pen, like the real sequence."""
    rng = np.random.default_rng(seed)
    scene = sample_scene(rng, coat="yellow", front="gate", barred_sides=(True, True))
    sequence = MotionSequence(scene, 50, {}, rng)
    return np.stack([scene.render(sequence.dog(frame), frame)[0] for frame in range(0, 50, 5)])


def compare_sensors(data: Path) -> None:
    real = []
    for folder in REAL:
        frames = [cv2.imread(str(path), -1) for path in sorted((data / folder).glob("*.png"))]
        if not frames:
            raise InputError(f"{data / folder} holds no PNG. See data/README.md.")
        real.append(measure(np.stack(frames), fixed_camera=folder == REAL[0]))
    ours = [measure(simulated(seed), fixed_camera=True) for seed in range(SCENES)]
    print(f"| measure | {' | '.join(REAL)} | simulated: median (range) |")
    for name in ours[0]:
        cells = [f"{row[name]:.2f}" if name in row else "" for row in real]
        low, median, high = np.percentile([row[name] for row in ours], (0, 50, 100))
        print(f"| {name} | {' | '.join(cells)} | {median:.2f} ({low:.2f} to {high:.2f}) |")
