"""Legs from motion capture as a pose model would read them in a video: the data for `LegCouplings`."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.body.retarget import leg_height_m, retarget
from mmrgbtdog.body.sampling import sample_dog
from mmrgbtdog.predict.tracking.legs.body_frame import LEG_ROWS, PAWS, body_frame

_PIECE_FRAMES = 400  # each is played by a dog of its own
_SPEEDS = (0.2, 3.0)  # frames of capture for each of video: from slow motion to a small dog's trot
_DOWN_THE_LEG = np.tile([0.35, 0.7, 1], 2)[:, None]


class LegMotion:
    """Draws short clips. Lengths are in the dog's leg heights until `sample` takes the body's frame."""

    def __init__(self, performances: Sequence[Performance], rng: np.random.Generator) -> None:
        self._rng, model, legs, spans = rng, load_body_model(), list[np.ndarray](), []
        pieces = [
            each[rows]
            for each in performances
            for rows in np.array_split(np.arange(len(each)), max(len(each) // _PIECE_FRAMES, 1))
        ]
        for piece in pieces:
            rest = model.rest_joints(model.rest_vertices(sample_dog(model, rng).shape))
            motion = retarget(piece, rest)
            joints, _ = forward_kinematics(rest, motion.pose, motion.root_rotation, motion.translation_m)
            points = joints[:, LEG_ROWS[:6]] / leg_height_m(rest)
            floor = points[..., :2] @ (1, 1j)
            floor -= floor[:, ::3].mean((1, 2), keepdims=True)
            floor *= np.exp(-1j * piece.heading)[:, None, None]
            start = sum(map(len, legs))
            spans += [(start, start + len(piece) - 1)] * len(piece)
            legs.append(np.stack([floor.real, floor.imag, points[..., 2]], -1))
        self._legs, self._headings = (
            np.concatenate(legs, dtype=np.float32),
            np.concatenate([piece.heading for piece in pieces]),
        )
        # The capture is mostly rest and slow walking.
        weights = 0.25 + np.concatenate([piece.speed for piece in pieces]).clip(0, 4)
        self._spans, self._shares = np.array(spans), weights.cumsum() / weights.sum()

    def sample(self, clips: int, frames: int) -> tuple[np.ndarray, np.ndarray]:
        """Legs (clips, frames, 6, 2, 2) in the body's frame, and for each joint 1 if the left is first."""
        true = self._filmed(*self._moving(clips, frames))
        read = self._misread(true)
        kept, exchanged = (np.abs(read - each).sum(-1) for each in (true, true[..., ::-1]))
        legs = np.stack([read.real, read.imag], -1)
        origin, unit = body_frame(legs)
        return ((legs - origin) / unit).astype(np.float32), np.where(kept <= exchanged, 1, -1)

    def _moving(self, clips: int, frames: int) -> tuple[np.ndarray, np.ndarray]:
        """(clips, frames, 6, 2, 3) joints, at any speed and often lame, and the turn since the start."""
        rng = self._rng
        speeds = np.exp(rng.triangular(np.log(_SPEEDS[0]), 0.2, np.log(_SPEEDS[1]), (clips, 1)))
        steps = speeds * np.exp(0.1 * self._drift((clips, frames), 15))
        times = steps.cumsum(1)
        # Video whose rate was converted repeats frames.
        held = np.maximum.accumulate(np.arange(frames) * ~self._chance(0.2, 0.15, (clips, frames)), 1)
        times = np.take_along_axis(times, held, 1) - times[:, frames // 2, None]
        middles = self._shares.searchsorted(rng.random(clips))
        low, high = self._spans[middles].T[..., None]
        margin = np.minimum(np.abs(times).max(1, keepdims=True), (high - low) / 2)
        times += middles[:, None].clip(low + margin, high - margin)

        def for_each_leg(spread: float) -> np.ndarray:
            lameness = rng.choice([0.5, 1, 2], (clips, 1, 1, 1))
            return (spread * lameness * rng.normal(size=(clips, 1, 2, 2))).repeat(3, 2)

        delays = for_each_leg(0.5) + rng.normal(0, 0.7, (clips, 1, 2, 1)).repeat(3, 2)
        at = (times[..., None, None] + delays).clip(low[..., None, None], high[..., None, None] - 1e-3)
        whole, joints, sides = at.astype(int), np.arange(6)[:, None], np.arange(2)
        before, after = self._legs[whole, joints, sides], self._legs[whole + 1, joints, sides]
        legs = before + (after - before) * (at - whole)[..., None].astype(np.float32)
        forward, up = legs[..., 0], legs[..., 2]
        forward += (forward - forward.mean(1, keepdims=True)) * np.expm1(for_each_leg(0.15))
        forward += for_each_leg(0.05) * _DOWN_THE_LEG
        up += (up - up.min(1, keepdims=True)) * rng.uniform(-0.6, 0.4, (clips, 1, 2, 1)).repeat(3, 2)
        # A leg that is carried hangs folded, and swings little.
        carried = (rng.random((clips, 1, 2, 2)) < 0.015).repeat(3, 2) * _DOWN_THE_LEG
        forward -= 0.8 * carried * (forward - forward.mean(1, keepdims=True))
        up += 0.15 * carried
        self._vary_gait(legs)
        headings = self._headings[whole[:, :, 0, 0]]
        return legs, headings - headings[:, frames // 2, None]

    def _vary_gait(self, legs: np.ndarray) -> None:
        """The captured dog often paces where most trot, and has habits at rest. Mirror its hind legs then."""
        fore, hind = (np.diff(legs[:, :, paw, :, 0])[..., 0] for paw in PAWS)
        fore, hind = fore - fore.mean(1, keepdims=True), hind - hind.mean(1, keepdims=True)
        pacing = (fore * hind).mean(1) > 0.8 * fore.std(1) * hind.std(1)
        chosen = (pacing | (fore.std(1) < 0.12)) & (self._rng.random(len(legs)) < 0.5)
        legs[chosen, :, 3:] = legs[chosen, :, 3:, ::-1] * np.array([1, -1, 1])

    def _filmed(self, legs: np.ndarray, turns: np.ndarray) -> np.ndarray:
        """(clips, frames, 6, 2) complex places in the picture, mostly from the side."""
        rng, shape = self._rng, (len(legs), 1)

        def mostly(usual: np.ndarray, share: float, low: float, high: float) -> np.ndarray:
            return np.where(rng.random(shape) < share, usual, rng.uniform(low, high, shape))

        azimuth = mostly(rng.normal(0, 0.35, shape) + np.pi * rng.integers(2, size=shape), 0.6, 0, 2 * np.pi)
        azimuth = azimuth + turns * rng.random(shape) + 0.2 * self._drift(turns.shape, 25)
        elevation = mostly(np.abs(rng.normal(0, 0.35, shape)), 0.88, 0, np.pi / 2)[..., None, None]
        roll = mostly(rng.normal(0, 0.12, shape), 0.93, 0, 2 * np.pi)[..., None, None]
        floor = (legs[..., 0] + 1j * legs[..., 1]) * np.exp(1j * azimuth)[..., None, None]
        up = legs[..., 2] * np.cos(elevation) + floor.imag * np.sin(elevation)
        return (floor.real - 1j * up) * np.exp(1j * roll)

    def _misread(self, true: np.ndarray) -> np.ndarray:
        """With a pose model's faults: noise, near legs merged, a leg lost, a paw on another leg."""
        rng, clips = self._rng, len(true)
        level = np.exp(rng.normal(-0.2, 0.5, (clips, 1, 1, 1)))
        noise = 0.012 * rng.normal(size=(2, *true.shape)) + 0.016 * self._drift((2, *true.shape), 2, axis=2)
        noise += 0.04 * rng.normal(size=(2, clips, 1, 6, 1))
        read = true + level * (noise[0] + 1j * noise[1])
        stray = self._chance(0.025, 0.7, true.shape, 2)
        elsewhere = (np.roll(read, 3, 2)[..., ::-1], np.roll(read, 1, 2), read + 6 * noise[1] + 6j * noise[0])
        read = np.where(
            stray & (_DOWN_THE_LEG > 0.5), np.choose(rng.integers(3, size=true.shape), elsewhere), read
        )
        # The lifted leg is the one most often lost.
        lost = self._chance(0.12, 0.6, (*true.shape[:2], 2, 1), 3).repeat(3, 2)
        lost &= rng.random(lost.shape) < 0.8
        lowest = np.take_along_axis(read, (read + 0.5 * noise[1] * 1j).imag.argmax(3)[..., None], 3)
        middle, half = read.mean(3, keepdims=True), np.diff(read, axis=3) / 2
        merged = np.abs(half) < rng.uniform(0.01, 0.11, (clips, 1, 1, 1)) * rng.uniform(0.6, 1.3, half.shape)
        kept = rng.random((clips, 1, 1, 1)) ** 2 * rng.uniform(-0.4, 1, half.shape)
        read = middle + half * np.where(merged, kept, 1) * (-1, 1)
        return np.where(lost, lowest + 0.3 * (noise[0] + 1j * noise[1]), read)

    def _drift(self, shape: tuple[int, ...], frames: float, axis: int = 1) -> np.ndarray:
        """Noise of unit size that changes over so many frames."""
        smooth = gaussian_filter1d(self._rng.standard_normal(shape, np.float32), frames, axis, truncate=2.5)
        return smooth * np.sqrt(3.5 * frames)

    def _chance(self, most: float, share: float, shape: tuple[int, ...], run: int = 1) -> np.ndarray:
        """Runs of frames. A `share` of the clips have them, in up to `most` of their frames."""
        each = (shape[0], *[1] * (len(shape) - 1))
        rates = most * self._rng.random(each) * (self._rng.random(each) < share) / run
        return maximum_filter1d(self._rng.random(shape) < rates, run, 1)
