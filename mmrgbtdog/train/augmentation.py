"""Augmentation with the faults of real footage. Pictures are (H, W, 3) uint8 in either channel order."""

import cv2
import numpy as np


def degrade(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Change exposure and colour cast; now and then lose colour, or blur by motion or distance."""
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.25))
    gains = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.04, 3))
    haze = max(rng.normal(0, 0.07), 0)
    image = cv2.LUT(image, ((levels * gains * (1 - haze) + haze).clip(0, 1) * 255).astype(np.uint8)[None])
    if rng.random() < 0.1:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    blur = rng.random()
    if blur < 0.12:
        image = cv2.blur(image, (int(rng.choice([3, 5, 7, 9])), int(rng.choice([1, 1, 3]))))
    elif blur < 0.24:
        zoom = rng.uniform(0.3, 0.7)
        small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        image = cv2.resize(small, image.shape[1::-1])
    return image


def infrared(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """As by a night camera: grey, with dyes faded, a bright middle, and at times a violet cast."""
    height, width = image.shape[:2]
    grey = cv2.transform(image, rng.dirichlet((1, 1, 1))[None])
    channels = cv2.split(image)
    faded = rng.random()
    grey = cv2.addWeighted(grey, 1 - faded, cv2.max(cv2.max(*channels[:2]), channels[2]), faded, 0)
    offsets = np.mgrid[-1:1:8j, -1:1:8j] - rng.normal(0, 0.4, (2, 1, 1))
    lamp = np.exp(-rng.uniform(0, 0.6) * np.square(offsets).sum(0))
    floor = 0.25 * rng.random() ** 2
    levels = floor + (1 - floor) * np.linspace(0, 1, 256) ** rng.uniform(0.6, 1.3)
    lit = cv2.LUT(grey, (255 * levels).astype(np.float32)) * cv2.resize(
        lamp.astype(np.float32), (width, height)
    )
    cast = (1, rng.uniform(0.5, 0.9), 1) if rng.random() < 0.1 else (1, 1, 1)
    exposure = min(rng.uniform(50, 140) / (cv2.mean(lit)[0] + 1), 2)
    return cv2.merge([cv2.convertScaleAbs(lit, alpha=exposure * gain) for gain in cast])


def sensor_noise(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Grain, which a recorder's compression then smears."""
    height, width = image.shape[:2]
    grain = rng.integers(-128, 128, (height, width), np.int16) * np.float32(rng.uniform(0, 0.16))
    noisy = cv2.add(image, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    encoded = cv2.imencode(".jpg", noisy, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(20, 90))))[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def blur_motion(rng: np.random.Generator, image: np.ndarray, moving: np.ndarray) -> np.ndarray:
    """Smear the pixels of the mask `moving` sideways, as a swinging leg is."""
    size = (2 * round(image.shape[1] * rng.uniform(0.01, 0.035)) + 1, int(rng.choice([1, 3])))
    alpha = np.minimum(3 * cv2.blur(moving.astype(np.float32), size), 1)
    return cv2.blendLinear(cv2.blur(image, size), image, alpha, 1 - alpha)


def occlude(
    rng: np.random.Generator, image: np.ndarray, scenery: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Put posts, bars, leaves, a lump or a whole edge in front. Also gives the hidden pixels.

    They are cut from a piece of the photo `scenery`, or else from a corner of the picture.
    """
    height, width = image.shape[:2]
    if scenery is None:
        top, left = (rng.choice([side // 8, side * 3 // 4]) for side in (height, width))
        piece, share = image[top : top + height // 8, left : left + width // 8], rng.uniform(0.2, 1)
    else:
        piece, share = random_window(rng, scenery, 0.1, 1), min(rng.uniform(0.6, 1.4), 1)
    paint = np.full_like(image, rng.uniform(0, 220) + rng.uniform(0, 35, 3))
    texture = cv2.addWeighted(cv2.resize(piece, (width, height)), share, paint, 1 - share, 0)
    cover = _cover(rng, height, width)
    # What is near the lens is out of focus.
    alpha = cv2.blur(cover.astype(np.float32), (int(rng.choice([1, 3, 5])),) * 2)
    return cv2.blendLinear(texture, image, alpha, 1 - alpha), cover > 0


def random_window(rng: np.random.Generator, image: np.ndarray, least: float, most: float = 1) -> np.ndarray:
    """A part of the picture, each of whose sides is between those shares of the whole's."""
    size = np.array(image.shape[:2])
    part = np.ceil(size * rng.uniform(least, most, 2)).astype(int)
    top, left = rng.integers(size - part + 1)
    return image[top : top + part[0], left : left + part[1]]


def _cover(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    cover = np.zeros((height, width), np.uint8)
    kind, x, lean = rng.random(), rng.uniform(0.1, 0.9) * width, rng.normal(0, 0.1) * width
    if kind < 0.35:
        # From below more often than from any other side: a sofa, a wall or long grass.
        depth, slope = rng.uniform(0.2, 0.5), rng.normal(0, 0.1) * (rng.random() < 0.5)
        cover[:] = np.linspace(1, 0, height)[:, None] < depth + slope * np.linspace(-1, 1, width)
        if height == width:
            cover = np.ascontiguousarray(np.rot90(cover, rng.choice(4, p=(0.6, 0.16, 0.08, 0.16))))
    elif kind < 0.47:
        axes = rng.uniform(0.12, 0.4, 2) * width
        cv2.ellipse(cover, ((x, rng.uniform(0, height)), axes.tolist(), rng.uniform(0, 180)), (1,), -1)
    elif kind < 0.57:
        cells = rng.integers(5, 16)
        leaves = cv2.resize(rng.random((cells, cells)), (width, height), interpolation=cv2.INTER_CUBIC)
        cover[leaves > rng.uniform(0.7, 0.9)] = 1
    else:
        if kind < 0.8:
            lefts, thickness = [x, rng.uniform(-width, 2 * width)], rng.uniform(0.04, 0.25)
        else:
            lefts = np.arange(x - width, width, rng.uniform(0.06, 0.3) * width).tolist()
            thickness = rng.uniform(0.005, 0.03)
            if rng.random() < 0.3:
                cover[:: round(height * rng.uniform(0.06, 0.3)) + 2] = 1
        for left in lefts:
            cv2.line(
                cover, (round(left), 0), (round(left + lean), height), (1,), max(round(thickness * width), 1)
            )
    return cover
