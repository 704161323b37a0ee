"""Tracks of a dog one metre long, drawn from formulas."""

import numpy as np

from mmrgbtdog.schema import POSTURES
from mmrgbtdog.welfare.track import Track, empty_frames


def still(shape, seconds, place=0j):
    return seconds, lambda t: (place + 0 * t, 0 * t, np.full(len(t), POSTURES.index(shape)))


def oval(laps, lap_s, half_length, half_width):
    """From the origin and back to it."""

    def motion(t):
        turn = 2 * np.pi * t / lap_s
        place = half_length * np.sin(turn) + 1j * half_width * (1 - np.cos(turn))
        heading = np.angle(half_length * np.cos(turn) + 1j * half_width * np.sin(turn))
        return place, heading, np.zeros(len(t), int)

    return laps * lap_s, motion


def pacing(trips):
    return oval(trips, 6, 1.2, 0.2)


def circling(laps):
    return oval(laps, 5, 0.7, 0.7)


def spinning(turns):
    return oval(turns, 1.4, 0.1, 0.1)


def wall_bouncing(jumps):
    return 1.6 * jumps, lambda t: (0j * t, 0 * t, np.where(t % 1.6 < 0.8, POSTURES.index("rearing"), 0))


def walk(seconds, speed=0.5):
    return seconds, lambda t: (speed * t + 0j, 0 * t, np.zeros(len(t), int))


def toy_frames(acts, fps=10, noise=0.0, dropped=0.0, flips=0.0, seed=0):
    """`dropped` frames are missing and the rest are then unevenly timed; `flips` swap head and tail."""
    rng = np.random.default_rng(seed)
    edges_s = np.cumsum([0, *(seconds for seconds, _ in acts)])
    times_s = np.arange(round(edges_s[-1] * fps)) / fps
    if dropped:
        times_s = times_s + rng.uniform(0, 0.4 / fps, len(times_s))
        times_s = times_s[(rng.random(len(times_s)) > 2 * dropped) | (np.arange(len(times_s)) % 2 == 0)]
    frames = empty_frames(times_s)
    for start_s, (_, motion) in zip(edges_s, acts, strict=False):
        later = times_s >= start_s
        place, heading, shape = motion(times_s[later] - start_s)
        frames["position"][later] = np.stack([place.real, place.imag], axis=1)
        frames["facing"][later] = np.stack([np.cos(heading), np.sin(heading)], axis=1)
        frames["shapes"][later] = np.eye(len(POSTURES))[shape]
    frames["position"] += rng.normal(0, noise, (len(frames), 2))
    frames["facing"] += rng.normal(0, 4 * noise, (len(frames), 2))
    frames["facing"][rng.random(len(frames)) < flips] *= -1
    return frames


def toy_track(frames, block=150):
    return Track(lambda: np.split(frames, range(block, len(frames), block)), "m", 1.0)
