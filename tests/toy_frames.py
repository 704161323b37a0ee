"""Videos of a bright square, and a stand-in for the model that takes each square for a dog."""

import numpy as np

from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.predict.dog import Dog, Dogs
from mmrgbtdog.predict.predictor import Predictor

SIDE = 24
DOUBTFUL_FROM = 60


def write_square_video(path, lefts, rate=10, second_dog=False):
    """A frame for each of `lefts`, the square's x; with None, an empty one."""

    def frame(left):
        rgb = np.full((96, 128, 3), 40, np.uint8)
        if left is not None:
            rgb[8 : 8 + SIDE, left : left + SIDE] = 230
            rgb[56 : 56 + SIDE, left : left + SIDE] = 230 if second_dog and left > 20 else 40
        return rgb

    write_video(path, ((number / rate, frame(left)) for number, left in enumerate(lefts)))
    return path


class SquarePredictor(Predictor):
    """The square's x decides the pose. Ear tips and eyes are hidden, and the right side is doubtful."""

    calls = 0

    def __call__(self, rgb):
        self.calls += 1
        rows = [(top, np.flatnonzero(rgb[top + SIDE // 2, :, 0] > 135)) for top in (8, 56)]
        return Dogs([self._dog(rgb, int(bright[0]), top) for top, bright in rows if len(bright)], rgb)

    def _dog(self, rgb, left, top):
        box = np.array([left, top, left + SIDE, top + SIDE], float)
        points = box[:2] + SIDE * np.random.default_rng(left).random((48, 2))
        in_view = np.where(np.isin(np.arange(48), (22, 24, 43, 44)), 0.1, 0.95)
        scores = in_view * (0.2 if left >= DOUBTFUL_FROM else 1)
        return Dog(box, 0.9, points, scores, Crop.of_box(box, (24, 24)), None, rgb.shape[:2], in_view=in_view)
