"""A scripted dog, for when there is no motion capture: it walks, stands, sits and lies down."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.body.motion.performance import FPS, Performance

# Heights of shoulders and hips; front and rear paws' reach; front and rear pasterns' lean in radians;
# pitch of pelvis, loin, chest, neck and head in radians, nose up; the tail's droop.
_KEYS = {
    "stand": (1.0, 1.0, -0.07, -0.1, 0.3, 0.1, 0, 0, 0, -0.1, -0.1, 0.6),
    "walk": (0.97, 0.98, -0.04, -0.05, 0.3, 0.1, 0, 0, 0, -0.35, -0.2, 0.3),
    "sit": (0.97, 0.15, 0.05, 0.33, 0.35, 1.5, 1.3, 0.85, 0.8, 0.3, 0.0, 0.5),
    "lie": (0.36, 0.2, 0.65, 0.3, 1.5, 1.5, 0.2, 0, 0.2, 0.1, 0.0, 0.5),
}
_FOLLOWERS = {
    "stand": ("walk",),
    "walk": ("stand", "stand", "sit", "lie"),
    "sit": ("walk", "lie"),
    "lie": ("stand",),
}
_FOOTFALLS = np.array([0.25, 0.75, 0, 0.5])  # a lateral-sequence walk: each front paw follows its rear
_STANCE = 0.62  # the share of a stride that a paw is down
_STRIDE_HZ = 1.5
_STEP_HEIGHT = 0.12


def scripted_performance(frames: int, rng: np.random.Generator) -> Performance:
    """`frames` of a dog that goes straight ahead whenever it walks."""
    script: list[tuple[float, ...]] = []
    posture = "walk"
    while len(script) < frames:
        pace = rng.uniform(0.9, 1.5) if posture == "walk" else 0
        script += [(pace, *_KEYS[posture])] * round(FPS * rng.uniform(3, 8))
        posture = rng.choice(_FOLLOWERS[posture])
    eased = gaussian_filter1d(np.array(script[:frames], float), 0.25 * FPS, axis=0, mode="nearest")
    speed, heights, reach, lean, pitches, droop = np.split(eased, [1, 3, 5, 7, 12], axis=1)

    def wander(spread: float, seconds: float) -> np.ndarray:
        width = seconds * FPS
        return spread * gaussian_filter1d(rng.normal(0, np.sqrt(3.5 * width), (frames, 1)), width, axis=0)

    time_s = np.arange(frames)[:, None] / FPS
    phase = (time_s * _STRIDE_HZ - _FOOTFALLS) % 1
    swing = np.clip((phase - _STANCE) / (1 - _STANCE), 0, 1)
    stroke = np.where(swing > 0, -np.cos(np.pi * swing) / 2, 0.5 - phase / _STANCE)
    stroke = stroke * speed * _STANCE / _STRIDE_HZ
    # A dog also shuffles its paws as it sits, lies down and gets up.
    stepping = np.clip(2 * speed + 2 * FPS * np.abs(np.gradient(heights, axis=0)).sum(1, keepdims=True), 0, 1)
    lift = np.sin(np.pi * swing) * stepping
    leans = lean.repeat(2, axis=1) + 1.3 * stroke - lift * (1.2, 1.2, 0.4, 0.4) * np.minimum(speed, 1)

    looks = wander(0.5, 0.8) * (0, 0, 0.1, 0.6, 1)
    segments = about(2, looks) @ about(1, wander(0.2, 1.0) * (0, 0, 0, 1, 1) - pitches)
    wag = np.sin(2 * np.pi * 1.7 * time_s - (0, 1)) * wander(0.3, 2.0)
    return Performance(
        position=np.cumsum(speed, axis=0) / FPS * (1, 0),
        heading=np.zeros(frames),
        heights=heights,
        segments=segments[..., :2].swapaxes(-1, -2),
        tail=-(about(2, wag) @ about(1, -droop - wander(0.3, 2.0)))[..., 0],
        paws=np.stack([reach.repeat(2, axis=1) + stroke, 0 * stroke, _STEP_HEIGHT * lift], axis=-1),
        pasterns=np.stack([np.sin(leans), 0 * leans, -np.cos(leans)], axis=-1),
        hinges=np.tile([0.0, 1, 0], (frames, 4, 1)),
        planted=((swing == 0) | (stepping < 0.02)).astype(float),
    )
