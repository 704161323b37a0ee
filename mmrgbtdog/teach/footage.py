"""Random faults of real footage, to train on. Pictures are (H, W, 3) uint8 in either channel order."""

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
        image = cv2.blur(image, (int(rng.choice([3, 5, 7])), int(rng.choice([1, 1, 3]))))
    elif blur < 0.24:
        zoom = rng.uniform(0.3, 0.7)
        small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        image = cv2.resize(small, image.shape[1::-1])
    return image


def occlude(rng: np.random.Generator, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Put a post, some bars or a lump in front, textured from a corner. Also gives the hidden pixels."""
    height, width = image.shape[:2]
    cover = np.zeros((height, width), np.uint8)
    x, y, lean = rng.uniform(0, width), rng.uniform(0, height), rng.normal(0, 0.1) * width
    kind = rng.random()
    if kind < 0.4:
        axes = rng.uniform(0.06, 0.2, 2) * width
        cv2.ellipse(cover, ((x, y), (2 * axes[0], 2 * axes[1]), rng.uniform(0, 180)), (1,), -1)
    else:
        post = kind < 0.75
        thickness = round(width * (rng.uniform(0.04, 0.16) if post else rng.uniform(0.01, 0.03)))
        for left in [x] if post else np.arange(x - width, width, rng.uniform(0.12, 0.3) * width):
            cv2.line(cover, (round(left), 0), (round(left + lean), height), (1,), max(thickness, 1))
    top, left = (rng.choice([side // 8, side * 3 // 4]) for side in (height, width))
    texture = cv2.resize(image[top : top + height // 8, left : left + width // 8], (width, height))
    paint = np.full_like(image, rng.uniform(0, 220) + rng.uniform(0, 35, 3))
    share = rng.uniform(0.2, 1)
    return cv2.copyTo(cv2.addWeighted(texture, share, paint, 1 - share, 0), cover, image.copy()), cover > 0
